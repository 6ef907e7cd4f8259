//! The tables and views of a file.

use rusqlite::{Connection, Row};

use crate::sql::schema::{Column, Table};

// `table_list` also connects each virtual table, some of which then prepare writes that the
// authorizer would refuse.
const TABLES: &str = r"SELECT name, type = 'virtual' FROM pragma_table_list
    WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
    ORDER BY name";
const COLUMNS: &str = "SELECT name, type FROM pragma_table_xinfo(?, 'main') WHERE hidden != 1";

pub(super) fn tables(db: &Connection) -> rusqlite::Result<Vec<Table>> {
    let (mut names, mut columns) = (db.prepare(TABLES)?, db.prepare(COLUMNS)?);
    let column = |row: &Row<'_>| {
        let name: String = row.get(0)?;
        Ok(Column { quoted: quote(&name), name, kind: row.get(1)? })
    };
    let mut tables = Vec::new();
    for row in names.query_map([], |row| <(String, bool)>::try_from(row))? {
        let (name, is_virtual) = row?;
        // A view of a dropped table, or a virtual table without its module, cannot be read.
        let (columns, fault) = match columns.query_map([&name], column)?.collect() {
            Ok(columns) => (columns, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let (schema, quoted) = ("main".to_owned(), quote(&name));
        tables.push(Table {
            schema,
            name,
            is_on_path: true,
            quoted,
            columns,
            is_virtual,
            fault,
            ..Table::default()
        });
    }
    Ok(tables)
}

/// Every name gets quotes, since any may be a keyword.
pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
