//! A server's URL and headers, and the settings of reqwest and rmcp for it.

use std::collections::HashMap;
use std::error::Error as StdError;
use std::sync::Arc;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
};

use super::exchange::Exchange;
use crate::Error;
use crate::mcp::client::failure::{causes, unavailable};
use crate::sys::http;

/// How often a stream that broke is asked for again. Without a limit, a call would outwait a
/// server that has died.
const RESUMPTIONS: usize = 3;
const RESERVED_HEADERS: [&str; 3] = ["accept", "last-event-id", "mcp-session-id"];

pub struct Endpoint {
    http: reqwest::Client,
    url: Url,
    headers: HashMap<HeaderName, HeaderValue>,
}

impl Endpoint {
    pub fn new(
        url: &str,
        headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        let url = http::url(url).ok_or_else(|| {
            unavailable("the MCP server's URL is not valid; write one like https://example.com/mcp")
        })?;
        let headers =
            headers.into_iter().map(|(name, value)| header(name.as_ref(), value.as_ref()));
        let headers = headers.collect::<Result<_, _>>()?;
        let http = http_client(&url).map_err(|error| {
            unavailable(format_args!("cannot set up HTTP: {}", causes(&*error)))
        })?;
        Ok(Self { http, url, headers })
    }

    pub fn transport(&self) -> impl Transport<RoleClient> + use<> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .custom_headers(self.headers.clone())
            // The host decides how many calls run at once.
            .max_concurrent_requests(usize::MAX)
            // rmcp would send the call that met the expiry a second time.
            .reinit_on_expired_session(false);
        let mut resumption = ExponentialBackoff::default();
        resumption.max_times = Some(RESUMPTIONS);
        config.retry_config = Arc::new(resumption);
        StreamableHttpClientTransport::with_client(Exchange(self.http.clone()), config)
    }
}

/// Neither part is repeated in an error, since a token is easily put in the wrong one.
fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), Error> {
    let name =
        HeaderName::try_from(name).map_err(|_| unavailable("a header's name is not valid"))?;
    if RESERVED_HEADERS.contains(&name.as_str()) {
        return Err(unavailable(format_args!("the header `{name}` is the protocol's own")));
    }
    let mut value = HeaderValue::try_from(value.trim())
        .map_err(|_| unavailable(format_args!("the value of the header `{name}` is not valid")))?;
    value.set_sensitive(true);
    Ok((name, value))
}

fn http_client(url: &Url) -> Result<reqwest::Client, Box<dyn StdError + Send + Sync>> {
    // A call on a pooled connection that the server has just closed would be lost.
    Ok(http::client(url)?.pool_max_idle_per_host(0).build()?)
}
