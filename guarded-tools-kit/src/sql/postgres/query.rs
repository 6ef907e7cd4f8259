//! One statement, inside a query that turns its values into JSON and cuts them on the server.

use futures_util::TryStreamExt;
use sqlx::postgres::{PgDatabaseError, PgErrorPosition};
use sqlx::{AssertSqlSafe, Column, Executor, PgConnection, Row, SqlSafeStr, Statement};

use super::error::{host, mistake, said};
use crate::sql::job::{Failure, ONLY_QUERIES};
use crate::sql::options::Options;
use crate::sql::rows::Rows;

const SYNTAX_ERROR: &str = "42601";
/// How many bytes of a statement the role's other connections can read in `pg_stat_activity`, and
/// whether the server takes each byte for a character.
const SETTINGS: &str = "SELECT pg_size_bytes(current_setting('track_activity_query_size')),
    current_setting('server_encoding') = 'SQL_ASCII'";

pub(super) async fn run(
    db: &mut PgConnection,
    sql: &str,
    options: &Options,
) -> Result<String, Failure> {
    let (shown, counts_bytes): (i64, bool) =
        sqlx::query_as(SETTINGS).fetch_one(&mut *db).await.map_err(host)?;
    // Other conversations query as the same role, so spaces fill all that they could read of this one.
    let sql = &*(" ".repeat(shown as usize) + sql);
    // The server prepares only one whole statement, so this one cannot close the parentheses around it.
    let statement = db.prepare(AssertSqlSafe(sql).into_sql_str()).await.map_err(mistake)?;
    let columns = statement.columns();
    if columns.is_empty() {
        return Err(Failure::Query(ONLY_QUERIES.into()));
    }
    let sql = subquery(db, sql, counts_bytes).await?;

    let names = Vec::from_iter((0..columns.len()).map(|at| format!("c{at}")));
    let values = names.iter().map(|name| cut_json(name, options.max_bytes, counts_bytes));
    let (values, names) = (Vec::from_iter(values).join(", "), names.join(", "));
    let limit = options.max_rows.min(i32::MAX as usize) + 1;
    let whole = format!("SELECT {values} FROM (\n{sql}\n) AS result ({names}) LIMIT {limit}");

    let mut rows = Rows::new(columns.iter().map(Column::name), options);
    let mut found = sqlx::query(AssertSqlSafe(whole)).fetch(db);
    while let Some(row) = found.try_next().await.map_err(mistake)? {
        // A `json` value keeps the line breaks that it was written with.
        let value = |at| {
            Ok(row.try_get::<Option<&str>, _>(at)?.unwrap_or("null").replace(['\r', '\n'], " "))
        };
        let values = (0..columns.len()).map(value).collect::<sqlx::Result<_>>().map_err(host)?;
        if rows.push(values).is_break() {
            break;
        }
    }
    Ok(rows.finish())
}

/// A value that is cut keeps at least `max_bytes`, so that [`Rows`] sees that it is too long.
fn cut_json(column: &str, max_bytes: usize, counts_bytes: bool) -> String {
    let chars = max_bytes.saturating_add(char::MAX.len_utf8()).min(i32::MAX as usize);
    let text = format!("left(to_json({column})::text, {chars})");
    match counts_bytes {
        // The last character may be cut in two. Whole JSON ends in ASCII, and so loses nothing.
        true => format!(r"regexp_replace({text}, $$[\xC0-\xFF][\x80-\xBF]*\Z$$, '')"),
        false => text,
    }
}

/// The statement without its semicolon, which the server's own parser finds among strings and comments.
async fn subquery<'a>(
    db: &mut PgConnection,
    sql: &'a str,
    counts_bytes: bool,
) -> Result<&'a str, Failure> {
    const START: &str = "SELECT FROM (\n";
    let trial = AssertSqlSafe(format!("{START}{sql}\n) AS result")).into_sql_str();
    let Err(error) = db.prepare(trial).await else { return Ok(sql) };
    let said = said(&error).filter(|said| said.code() == SYNTAX_ERROR);
    let Some(PgErrorPosition::Original(position)) = said.and_then(PgDatabaseError::position) else {
        return Err(mistake(error));
    };
    let find = |count| match counts_bytes {
        true => sql.char_indices().find(|&(at, _)| at == count),
        false => sql.char_indices().nth(count),
    };
    match position.checked_sub(START.len() + 1).and_then(find) {
        Some((at, ';')) if !sql[..at].trim().is_empty() => {
            db.execute("ROLLBACK TO start").await.map_err(host)?;
            Ok(&sql[..at])
        }
        _ => Err(Failure::Query(ONLY_QUERIES.into())),
    }
}
