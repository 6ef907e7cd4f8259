//! Holds a query to the listed tables and columns.
//!
//! The authorizer cannot do that: it never hears of the columns of `JOIN … USING` and `NATURAL JOIN`,
//! with which a query can test any hidden value. So SQLite first compiles the query on an outline of
//! the database, which proves that it names only listed tables, and none through `main`. In the real
//! database those names then find views that lack the hidden columns.

use rusqlite::Connection;
use rusqlite::hooks::AuthAction;

use super::catalog::quote;
use super::maths;
use crate::sql::schema::Table;

/// An empty database with only these tables, all in `temp`.
pub(super) fn outline(db: &Connection, tables: &[Table]) -> rusqlite::Result<Connection> {
    let outline = Connection::open_in_memory()?;
    maths::register(&outline)?;
    // A full-text table is searched through columns that `*` leaves out.
    let mut all = db.prepare("SELECT name FROM pragma_table_xinfo(?, 'main') WHERE hidden = 1")?;
    for table in tables {
        let mut columns = table.column_list();
        if !table.is_narrowed {
            for name in all.query_map([&table.name], |row| row.get::<_, String>(0))? {
                columns += &format!(", {}", quote(&name?));
            }
        }
        outline.execute(&format!("CREATE TEMP TABLE {} ({columns})", table.quoted), [])?;
    }
    Ok(outline)
}

/// SQLite looks a name up in `temp` first.
pub(super) fn shadow(db: &Connection, tables: &[Table]) -> rusqlite::Result<()> {
    tables.iter().filter(|table| table.is_narrowed).try_for_each(|table| {
        let (name, columns) = (&table.quoted, table.column_list());
        db.execute_batch(&format!("CREATE TEMP VIEW {name} AS SELECT {columns} FROM main.{name}"))
    })
}

/// The outline has no views, so there this finds a `MATCH` of the query's own.
pub(super) fn is_search(action: AuthAction<'_>) -> bool {
    matches!(action, AuthAction::Function { function_name } if function_name.eq_ignore_ascii_case("match"))
}

/// The tables that a query with `MATCH` must not read. SQLite hands a search of a view's column to
/// the virtual table behind it, where `title MATCH 'private:a*'` tests a column that the view lacks.
pub(super) fn unsearchable(all: &[Table], listed: &[Table]) -> Vec<String> {
    let is_closed =
        |table: &&Table| table.is_virtual && listed.iter().all(|it| it.name != table.name);
    all.iter().filter(is_closed).map(|table| table.name.clone()).collect()
}
