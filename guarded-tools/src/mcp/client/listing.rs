//! A server's tools, for `cargo guarded-tools import`. Nothing reads them at run time.

use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use serde_json::{Value, json};

use super::Client;
use super::connection::{PATIENCE, unavailable};
use crate::Error;

/// The limit on all pages of a listing together.
pub const MAX_LISTING_BYTES: usize = 16 << 20;
const MAX_PAGES: usize = 1000;

/// The entries of every page of `tools/list`.
pub async fn list_tools(client: &Client) -> Result<Vec<Value>, Error> {
    tokio::time::timeout(PATIENCE, all_pages(client)).await.map_err(|_| {
        let seconds = PATIENCE.as_secs();
        unavailable(format_args!("the MCP server did not list its tools in {seconds} seconds"))
    })?
}

async fn all_pages(client: &Client) -> Result<Vec<Value>, Error> {
    let (mut tools, mut cursor, mut bytes) = (Vec::new(), None, 0);
    for _ in 0..MAX_PAGES {
        let mut page = page(client, cursor).await?;
        bytes += page.to_string().len();
        if bytes > MAX_LISTING_BYTES {
            let limit = MAX_LISTING_BYTES >> 20;
            return Err(unavailable(format_args!("the listing is larger than {limit} MiB")));
        }
        let Some(Value::Array(entries)) = page.get_mut("tools") else {
            return Err(unavailable("the MCP server's listing has no `tools` array"));
        };
        tools.append(entries);
        cursor = page["nextCursor"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(unavailable(format_args!("the listing has more than {MAX_PAGES} pages")))
}

/// As JSON, since one odd entry would make rmcp's typed listing refuse the page.
async fn page(client: &Client, cursor: Option<String>) -> Result<Value, Error> {
    let params = PaginatedRequestParams::default().with_cursor(cursor);
    let request = ClientRequest::ListToolsRequest(ListToolsRequest::with_param(params));
    match client.0.peer().await?.send_request(request).await {
        Ok(result) => Ok(json!(result)),
        Err(error) => Err(client.0.failed(&error).await),
    }
}
