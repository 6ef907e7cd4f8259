use guarded_tools::{Content, tool};

use super::handle::Client;
use super::location::MAX_LENGTH;
use crate::error::Result;

/// Fetch a web page with GET, without cookies or a login. HTML comes as Markdown, JSON and text as
/// they are, up to 50,000 characters at a time, and an image or a PDF as an attachment. A last line
/// in brackets says how to get more. If only some hosts are allowed, a refusal lists them.
#[tool(permissions = "read:web", irreversible = false, external_data = true, authorize = is_allowed)]
pub async fn fetch(
    #[context] client: &Client,
    /// Such as https://example.com/page.
    #[arg(destination, trim, min_len = 1, max_len = MAX_LENGTH)]
    url: &str,
    /// How many characters of the text to skip. The default is 0.
    offset: Option<u32>,
) -> Result<Content> {
    client.fetch(url, offset.unwrap_or(0) as usize).await
}

/// No human is asked about a URL that would be refused anyway.
fn is_allowed(client: &Client, input: &FetchInput) -> Result<bool> {
    client.check(&input.url).map(|()| true)
}
