//! One statement, and its values as JSON.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, ErrorCode, Statement};
use serde_json::Value;

use crate::sql::job::{Failure, ONLY_QUERIES};
use crate::sql::options::Options;
use crate::sql::rows::Rows;

pub(super) fn prepare<'a>(db: &'a Connection, sql: &str) -> Result<Statement<'a>, Failure> {
    let statement = db.prepare(sql).map_err(mistake)?;
    // The authorizer hears of a `VACUUM` only as it runs.
    match statement.readonly() && statement.column_count() > 0 {
        true => Ok(statement),
        false => Err(Failure::Query(ONLY_QUERIES.into())),
    }
}

pub(super) fn run(db: &Connection, sql: &str, options: &Options) -> Result<String, Failure> {
    let mut statement = prepare(db, sql)?;
    let (mut rows, width) =
        (Rows::new(statement.column_names(), options), statement.column_count());
    let mut found = statement.query([]).map_err(mistake)?;
    while let Some(row) = found.next().map_err(mistake)? {
        let values = (0..width).map(|at| Ok(json(row.get_ref(at)?, options.max_bytes).to_string()));
        if rows.push(values.collect::<Result<_, _>>().map_err(mistake)?).is_break() {
            break;
        }
    }
    Ok(rows.finish())
}

fn json(value: ValueRef<'_>, max_bytes: usize) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(f64::INFINITY) => "Infinity".into(),
        ValueRef::Real(f64::NEG_INFINITY) => "-Infinity".into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(&text[..text.len().min(max_bytes)]).into(),
        ValueRef::Blob(bytes) => {
            let hex = bytes.iter().take(max_bytes).map(|byte| format!("{byte:02x}"));
            format!("\\x{}", String::from_iter(hex)).into()
        }
    }
}

fn mistake(error: Error) -> Failure {
    let (code, words) = match error {
        Error::SqlInputError { error, msg, .. } | Error::SqliteFailure(error, Some(msg)) => {
            (error.code, msg)
        }
        Error::Empty | Error::MultipleStatement => return Failure::Query(ONLY_QUERIES.into()),
        Error::InvalidParameterCount(..) => {
            return Failure::Query("a query takes no parameters; write the values in it".into());
        }
        other => return Failure::Query(other.to_string()),
    };
    Failure::Query(match code {
        ErrorCode::AuthorizationForStatementDenied => {
            format!("{words}: {ONLY_QUERIES}, on the tables that list_tables shows")
        }
        ErrorCode::TooBig => format!("{words}: leave that value out, or select its octet_length()"),
        _ => words,
    })
}
