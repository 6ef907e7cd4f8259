//! A server's tools, page by page. No model sees them at run time.

use std::collections::HashSet;

use serde_json::Value;

use super::connection::Connection;
use super::failure::{Failure, unavailable};
use super::limits::PATIENCE;
use super::wire::Expected;
use crate::Error;

/// The limit on all pages of a listing together.
pub const MAX_LISTING_BYTES: usize = 16 << 20;
const MAX_PAGES: usize = 1000;

pub(super) async fn read(connection: &Connection, shown: Expected) -> Result<Vec<Value>, Error> {
    tokio::time::timeout(PATIENCE, all_pages(connection, shown)).await.map_err(|_| {
        let seconds = PATIENCE.as_secs();
        unavailable(format_args!("the MCP server did not list its tools in {seconds} seconds"))
    })?
}

/// An empty cursor is a cursor. A server that means "no more" by it then refuses it, or starts over.
async fn all_pages(connection: &Connection, shown: Expected) -> Result<Vec<Value>, Error> {
    let (mut tools, mut cursor, mut bytes) = (Vec::new(), None::<String>, 0);
    let (mut cursors, mut earlier) = (HashSet::new(), HashSet::new());
    for _ in 0..MAX_PAGES {
        let mut page = match connection.list(cursor.clone(), shown).await {
            Ok(page) => page,
            Err(failure) if cursor.as_deref() == Some("") && is_bad_request(&failure) => {
                return Ok(tools);
            }
            Err(failure) => return Err(connection.explain(&failure).await),
        };
        let Some(Value::Array(entries)) = page.get_mut("tools").map(Value::take) else {
            return Err(unavailable("the MCP server's listing has no `tools` array"));
        };
        let entries = entries.into_iter().map(|entry| (entry.to_string(), entry));
        let new: Vec<_> = entries.filter(|(text, _)| !earlier.contains(text)).collect();
        bytes += page.to_string().len() + new.iter().map(|(text, _)| text.len()).sum::<usize>();
        if bytes > MAX_LISTING_BYTES {
            let limit = MAX_LISTING_BYTES >> 20;
            return Err(unavailable(format_args!("the listing is larger than {limit} MiB")));
        }
        for (text, entry) in new {
            earlier.insert(text);
            tools.push(entry);
        }
        cursor = match &page["nextCursor"] {
            Value::String(next) if cursors.insert(next.clone()) => Some(next.clone()),
            Value::String(_) | Value::Null => return Ok(tools),
            _ => return Err(unavailable("the listing's `nextCursor` is not a string")),
        };
    }
    Err(unavailable(format_args!("the listing has more than {MAX_PAGES} pages")))
}

fn is_bad_request(failure: &Failure) -> bool {
    matches!(
        failure,
        Failure::Answered { code: -32600 | -32602, .. } | Failure::Refused { status: 400, .. }
    )
}
