//! A server that is reached over Streamable HTTP.

use std::collections::HashMap;
use std::error::Error as StdError;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientRequest, PingRequest};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rustls::crypto::CryptoProvider;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::connection::{self, Connection, GRACE, MAX_MESSAGE_BYTES, Opening, PATIENCE, Peer};
use super::connection::{Unopened, unavailable};
use crate::Error;

/// After this long without a request, the server may have forgotten the session.
const IDLE: Duration = Duration::from_secs(5);

pub(super) struct Endpoint {
    http: reqwest::Client,
    url: Url,
    headers: HashMap<HeaderName, HeaderValue>,
}

impl Endpoint {
    pub fn new(
        url: &str,
        headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            unavailable("the MCP server's URL is not valid; write one like https://example.com/mcp")
        })?;
        let headers =
            headers.into_iter().map(|(name, value)| header(name.as_ref(), value.as_ref()));
        let headers = headers.collect::<Result<_, _>>()?;
        let http = http_client(&url).map_err(|error| {
            unavailable(format_args!("cannot set up HTTP: {}", connection::causes(&*error)))
        })?;
        Ok(Self { http, url, headers })
    }

    async fn open(&self, opening: Opening) -> Result<Connection, Unopened> {
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .custom_headers(self.headers.clone())
            .max_sse_event_size(MAX_MESSAGE_BYTES)
            .max_json_response_size(MAX_MESSAGE_BYTES)
            // rmcp would send the call that met the expiry a second time.
            .reinit_on_expired_session(false);
        let transport = StreamableHttpClientTransport::with_client(self.http.clone(), config);
        connection::open(transport, opening).await
    }
}

/// Neither part is repeated in an error, since a token is easily put in the wrong one.
fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), Error> {
    let name =
        HeaderName::try_from(name).map_err(|_| unavailable("a header's name is not valid"))?;
    let mut value = HeaderValue::try_from(value.trim())
        .map_err(|_| unavailable(format_args!("the value of the header `{name}` is not valid")))?;
    value.set_sensitive(true);
    Ok((name, value))
}

fn http_client(url: &Url) -> Result<reqwest::Client, Box<dyn StdError>> {
    #[allow(deprecated, reason = "a host that wants post-quantum keys installs its own provider")]
    let ring = || Arc::new(rustls::crypto::ring::default_provider());
    let provider = CryptoProvider::get_default().map_or_else(ring, Arc::clone);
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?;
    let tls = match url.scheme() {
        "https" => tls.with_platform_verifier()?,
        _ => tls.with_root_certificates(rustls::RootCertStore::empty()),
    };
    let builder = reqwest::Client::builder().tls_backend_preconfigured(tls.with_no_client_auth());
    // A redirect or a retry would send a call twice, and a redirect would pass the token on.
    let builder =
        builder.redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never());
    // A call on a pooled connection that the server has just closed would be lost.
    Ok(builder.pool_max_idle_per_host(0).build()?)
}

pub(super) struct Remote {
    endpoint: Endpoint,
    opening: Opening,
    /// A session can be driven by any executor, and timers and sockets need this one.
    runtime: Handle,
    state: Mutex<State>,
}

struct State {
    /// `None` once the host has closed it.
    connection: Option<Connection>,
    /// When a request was last sent, unless one has failed since.
    used: Option<Instant>,
}

impl Remote {
    pub async fn connect(endpoint: Endpoint) -> Result<Self, Error> {
        let (connection, opening) = match endpoint.open(Opening::Handshake).await {
            Err(first @ Unopened::Rejected(_)) => {
                (endpoint.open(Opening::Stateless).await.map_err(|_| first)?, Opening::Stateless)
            }
            opened => (opened?, Opening::Handshake),
        };
        let state = Mutex::new(State { connection: Some(connection), used: Some(Instant::now()) });
        Ok(Self { endpoint, opening, runtime: Handle::current(), state })
    }

    pub async fn peer(self: &Arc<Self>) -> Result<Peer, Error> {
        let remote = Arc::clone(self);
        let peer = self.runtime.spawn(async move { remote.live_peer().await }).await;
        peer.map_err(|_| unavailable("the runtime of the MCP client has stopped"))?
    }

    /// A call is never sent twice, so a lost session is found by a ping and renewed beforehand.
    async fn live_peer(&self) -> Result<Peer, Error> {
        let mut state = self.state.lock().await;
        let in_doubt = state.used.is_none_or(|used| used.elapsed() > IDLE);
        let connection = state.connection.as_mut();
        let connection = connection.ok_or_else(|| unavailable("the MCP client was closed"))?;
        let has_session = self.opening == Opening::Handshake;
        if connection.is_transport_closed() || has_session && in_doubt && is_lost(connection).await
        {
            *connection = self.endpoint.open(self.opening).await?;
        }
        let peer = connection.peer().clone();
        state.used = Some(Instant::now());
        Ok(peer)
    }

    pub async fn doubt(&self) {
        self.state.lock().await.used = None;
    }

    pub async fn close(&self) {
        if let Some(mut connection) = self.state.lock().await.connection.take() {
            let _ = connection.close_with_timeout(GRACE).await;
        }
    }
}

async fn is_lost(peer: &Peer) -> bool {
    let ping = peer.send_request(ClientRequest::PingRequest(PingRequest::default()));
    !matches!(timeout(PATIENCE, ping).await, Ok(Ok(_)))
}

/// As [`connection::causes`], with what rmcp's HTTP error holds and does not give as its source.
pub(super) fn causes(error: &(dyn StdError + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        // reqwest's own text is the URL, which can hold a token.
        Some(StreamableHttpError::Client(error)) => {
            error.source().map_or_else(|| "the request failed".to_owned(), connection::causes)
        }
        Some(StreamableHttpError::AuthRequired(_)) => {
            "HTTP 401: the server wants a valid token in a header".to_owned()
        }
        _ => connection::causes(error),
    }
}
