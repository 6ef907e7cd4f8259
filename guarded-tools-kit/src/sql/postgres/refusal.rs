//! Why a role is refused, and the statements that make a proper one.

use std::collections::BTreeSet;
use std::{error, fmt, io};

use sqlx::PgConnection;

use crate::sql::options::Options;
use crate::sql::schema::Table;

const FAULTS_SHOWN: usize = 5;
/// The role, the database, and a name that no role has.
const NAMES: &str = "SELECT session_user::text, quote_ident(current_database()), name
    FROM generate_series(1, 1000) AS n, concat('sql_reader', '_' || nullif(n, 1)) AS name
    ORDER BY to_regrole(name) IS NOT NULL, n LIMIT 1";

pub(super) async fn explain(
    db: &mut PgConnection,
    faults: &[String],
    revokes: BTreeSet<String>,
    tables: &[Table],
    options: &Options,
) -> sqlx::Result<io::Error> {
    let (role, database, new): (String, String, String) =
        sqlx::query_as(NAMES).fetch_one(db).await?;
    let mut lines = vec![format!("the PostgreSQL role {role:?} is refused, because it")];
    lines.extend(faults.iter().take(FAULTS_SHOWN).map(|fault| format!("- {fault}")));
    if faults.len() > FAULTS_SHOWN {
        lines.push(format!("- and {} more", faults.len() - FAULTS_SHOWN));
    }
    lines.push(format!(
        "As an administrator of this database, make a role that only reads, and give it a password \
         (in psql: \\password {new}):\n"
    ));
    lines.push(format!("CREATE ROLE {new} LOGIN;"));
    lines.push(format!("GRANT CONNECT ON DATABASE {database} TO {new};"));
    for schema in BTreeSet::from_iter(tables.iter().map(|table| quote(&table.schema))) {
        lines.push(format!("GRANT USAGE ON SCHEMA {schema} TO {new};"));
        if !options.scope.is_narrowed() {
            lines.push(format!("GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {new};"));
        }
    }
    for table in tables.iter().filter(|_| options.scope.is_narrowed()) {
        let columns = table.is_narrowed.then(|| format!(" ({})", table.column_list()));
        let (columns, table) = (columns.unwrap_or_default(), full_name(table));
        lines.push(format!("GRANT SELECT{columns} ON {table} TO {new};"));
    }
    if !revokes.is_empty() {
        lines.push(
            "-- Every role has these rights. First grant them to those that need them.".into(),
        );
        lines.extend(revokes);
    }
    Ok(io::Error::new(io::ErrorKind::PermissionDenied, Refusal(lines.join("\n") + "\n")))
}

/// The administrator's search path may differ from the role's.
pub(super) fn full_name(table: &Table) -> String {
    match table.is_on_path {
        true => format!("{}.{}", quote(&table.schema), table.quoted),
        false => table.quoted.clone(),
    }
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Its `Debug` keeps the lines, since that is what `main` and `unwrap` print.
struct Refusal(String);

impl fmt::Debug for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for Refusal {}
