//! The tables and views of a file.

use rusqlite::{Connection, Error, Row};

use crate::sql::schema::{Column, Table};

// `table_list` also connects each virtual table, some of which then prepare writes that the
// authorizer would refuse.
const TABLES: &str = r"SELECT name, type = 'virtual' FROM pragma_table_list
    WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
    ORDER BY name";
const COLUMNS: &str = "SELECT name, type FROM pragma_table_xinfo(?, 'main') WHERE hidden != 1";
const NOT_UTF8: &str = "its name or that of a column is not UTF-8";

pub(super) fn tables(db: &Connection) -> rusqlite::Result<Vec<Table>> {
    let (mut names, mut columns) = (db.prepare(TABLES)?, db.prepare(COLUMNS)?);
    let column = |row: &Row<'_>| {
        let name: String = row.get(0)?;
        Ok(Column { quoted: quote(&name), name, kind: lossy(row, 1)? })
    };
    let mut tables = Vec::new();
    let mut rows = names.query([])?;
    while let Some(row) = rows.next()? {
        let (name, is_virtual) = (lossy(row, 0)?, row.get(1)?);
        let found =
            row.get(0).and_then(|name: String| columns.query_map([name], column)?.collect());
        // A view of a dropped table, or a virtual table without its module, cannot be read.
        let (columns, fault) = match found {
            Ok(columns) => (columns, None),
            Err(Error::Utf8Error(..)) => (Vec::new(), Some(NOT_UTF8.to_owned())),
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

fn lossy(row: &Row<'_>, at: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(at)?.as_bytes()?).into_owned())
}

/// Every name gets quotes, since any may be a keyword.
pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
