//! The driver's errors, for the host or for the model.

use std::io;

use sqlx::postgres::PgDatabaseError;

use crate::sql::job::Failure;

pub(super) fn host(error: sqlx::Error) -> io::Error {
    match error.as_database_error() {
        Some(error) => io::Error::other(format!("PostgreSQL says: {}", error.message())),
        None => io::Error::other(format!("cannot reach PostgreSQL: {error}")),
    }
}

pub(super) fn unconnected(error: sqlx::Error) -> Failure {
    match said(&error).map(PgDatabaseError::code) {
        // It has too many connections, or is starting or stopping.
        Some("53300" | "57P03") => Failure::Busy(host(error)),
        _ => host(error).into(),
    }
}

pub(super) fn said(error: &sqlx::Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

pub(super) fn mistake(error: sqlx::Error) -> Failure {
    // sqlx cannot describe these types.
    if let sqlx::Error::ColumnDecode { .. } = error {
        return Failure::Query(
            "a column is a multirange or has an internal type; cast it with ::text".into(),
        );
    }
    let Some(said) = said(&error) else { return host(error).into() };
    let advice = match said.code() {
        "42501" => Some("Name only the tables and columns that list_tables shows."),
        _ => said.hint(),
    };
    let lines = [Some(said.message()), said.detail(), advice];
    Failure::Query(Vec::from_iter(lines.into_iter().flatten()).join("\n"))
}
