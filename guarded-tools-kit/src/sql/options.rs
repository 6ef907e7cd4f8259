use std::time::Duration;

use super::schema::Scope;

/// What a [`Reader`](super::Reader) may read, and how much.
///
/// ```no_run
/// # #[cfg(feature = "sqlite")]
/// # async fn open() -> std::io::Result<()> {
/// # use guarded_tools_kit::sql::Options;
/// let reader = Options::new()
///     .tables(["orders", "refunds"])
///     .columns("contacts", ["id", "display_name", "note"])
///     .sqlite("crm.db")
///     .await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) scope: Scope,
    pub(super) max_rows: usize,
    pub(super) max_bytes: usize,
    pub(super) timeout: Duration,
    #[cfg(feature = "postgres")]
    pub(super) trusted_functions: Vec<String>,
}

impl Options {
    /// Every table, with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Narrows the reader to these tables and views. Calls of this method and of
    /// [`columns`](Self::columns) add up. After only an empty list, the reader can read no table.
    ///
    /// A name is `orders` or `sales.orders`, without quotes. One that is not in the database is an
    /// error. A listed view shows all that it selects, so a view can narrow rows too.
    ///
    /// What is left out cannot be read, filtered, joined or sorted by. Its names and size are no
    /// secret: PostgreSQL's catalog shows them, and SQLite confirms a guess.
    pub fn tables(mut self, tables: impl IntoIterator<Item: Into<String>>) -> Self {
        let listed = self.scope.0.get_or_insert_default();
        listed.extend(tables.into_iter().map(|table| (table.into(), None)));
        self
    }

    /// Like [`tables`](Self::tables), for only these columns of one table, even if that method lists
    /// it too. On SQLite `SELECT *` gives these columns, and on PostgreSQL it is refused.
    ///
    /// It is an error to leave out a column of a virtual table of SQLite, such as a full-text table.
    /// List a view of it instead. A query with `MATCH` can read only virtual tables that are listed.
    pub fn columns(mut self, table: &str, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        self.scope.0.get_or_insert_default().push((table.to_owned(), Some(columns)));
        self
    }

    /// The most rows in a result. The default is 1,000.
    pub fn max_rows(self, max_rows: usize) -> Self {
        Self { max_rows, ..self }
    }

    /// The most bytes in a result's rows, and in the list of tables. The default is 50,000.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// The time for a call, with its connection. The default is 30 seconds. A session's own time-out,
    /// by default 60 seconds, applies too, and so does a lower `statement_timeout` of PostgreSQL.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Accepts a PostgreSQL role that can call the functions of this name, such as `public.tenant_id`,
    /// though they run with other rights than the role's, or show other readers' queries as
    /// `pg_stat_statements` does. The model can call them with any arguments.
    #[cfg(feature = "postgres")]
    pub fn trust_function(mut self, name: &str) -> Self {
        self.trusted_functions.push(name.to_owned());
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            scope: Scope::default(),
            max_rows: 1000,
            max_bytes: 50_000,
            timeout: Duration::from_secs(30),
            #[cfg(feature = "postgres")]
            trusted_functions: Vec::new(),
        }
    }
}
