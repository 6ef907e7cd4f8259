use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{Content, ToolError, capability};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use url::Url;

use super::hosts::Hosts;
use super::location;
use super::request::Requester;
use super::response::Response;
use crate::background;
use crate::error::{Result, refuse};

/// Fetches from the hosts that it is given. `Client::default()` reaches no host.
///
/// It only does GET, and sends no cookie or credential. It resolves a name once, refuses it unless
/// each of its addresses is public, and connects to those, never through a proxy. It follows a
/// redirect only to the same host or a listed one, and checks that address in the same way.
///
/// It needs no particular runtime.
#[capability(permissions = "read:web", external_data = true)]
#[derive(Clone, Debug)]
#[must_use]
pub struct Client {
    requester: Requester,
    timeout: Duration,
}

impl Client {
    /// Reaches these public hosts. With an empty list, it reaches none.
    ///
    /// `example.com` is that name alone, on the ports of HTTP and HTTPS. `*.example.com` is every
    /// name under it, and `example.com:8443` another port. Any other form is an error.
    pub fn allow(hosts: impl IntoIterator<Item: AsRef<str>>) -> io::Result<Self> {
        let mut client = Self::default();
        hosts.into_iter().try_for_each(|host| client.requester.hosts.add(host.as_ref(), false))?;
        Ok(client)
    }

    /// Reaches every public host, on any port.
    pub fn any_public() -> Self {
        Self { requester: Requester::new(Hosts::any_public()), ..Self::default() }
    }

    /// Also reaches this host, whatever its address: `wiki.corp`, `localhost:8080` or `10.0.0.7`.
    pub fn allow_private(mut self, host: &str) -> io::Result<Self> {
        self.requester.hosts.add(host, true)?;
        Ok(self)
    }

    /// The time for a fetch, with its look-ups, redirects and conversion. The default is 30 seconds.
    /// A session's own time-out, by default 60 seconds, applies too.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The most bytes in a response, both as it is sent and unpacked. The default is 5 MiB.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.requester.max_bytes = bytes;
        self
    }

    /// Looks names up with this function, which may block, and not with the system's. Its addresses
    /// are checked as the system's would be.
    pub fn resolver(
        mut self,
        resolver: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static,
    ) -> Self {
        self.requester.resolver = Arc::new(resolver);
        self
    }

    /// Refuses a URL that is malformed or not allowed. It does no I/O, so it suits an `authorize`.
    pub fn check(&self, url: &str) -> Result<()> {
        self.requester.hosts.admit(&location::parse(url)?)
    }

    /// The server's response. Any status is `Ok`.
    pub async fn get(&self, url: &str) -> Result<Response> {
        self.request(url, |response, _| Ok(response)).await
    }

    /// What [`fetch`](fn@crate::web::fetch) gives: a page of text from character `offset`, or media.
    pub async fn fetch(&self, url: &str, offset: usize) -> Result<Content> {
        self.request(url, move |response, asked| response.page(asked, offset)).await
    }

    async fn request<T: Send + 'static>(
        &self,
        url: &str,
        finish: impl FnOnce(Response, &Url) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (url, Self { requester, timeout: time }) = (location::parse(url)?, self.clone());
        let work = background::run("web", async move |caller| {
            let request = async {
                let (response, url) = (requester.get(&url).await?, url.clone());
                // The conversion cannot be interrupted, so the time limit needs it on another thread.
                let finished = spawn_blocking(move || finish(response, &url));
                finished.await.map_err(ToolError::internal)?
            };
            tokio::select! {
                result = timeout(time, request) => result.unwrap_or_else(|_| {
                    refuse(format_args!("{url} could not be read in full within {time:?}"))
                }),
                () = caller.gone() => refuse("the fetch was cancelled"),
            }
        });
        work.await.map_err(ToolError::internal)?
    }
}

impl Default for Client {
    fn default() -> Self {
        Self { requester: Requester::new(Hosts::default()), timeout: Duration::from_secs(30) }
    }
}
