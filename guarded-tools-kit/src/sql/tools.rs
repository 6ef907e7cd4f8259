use guarded_tools::tool;

use super::handle::{MAX_SQL_CHARS, Reader};
use crate::error::Result;

/// List the tables and views that `query` can read, with their columns, and name the SQL dialect.
#[tool(permissions = "read:sql", irreversible = false, external_data = true)]
pub async fn list_tables(#[context] reader: &Reader) -> Result<String> {
    reader.list_tables().await
}

/// Run one read-only SQL query. The result has a JSON array on each line: the columns' names, and
/// then each row. Blobs are hex after `\x`. Rows, bytes and time are limited, and a last line says
/// if the result was cut.
#[tool(permissions = "read:sql", irreversible = false, external_data = true)]
pub async fn query(
    #[context] reader: &Reader,
    /// One SELECT, which may start with WITH. It takes no parameters.
    #[arg(trim, min_len = 1, max_len = MAX_SQL_CHARS)]
    sql: &str,
) -> Result<String> {
    reader.query(sql).await
}
