//! One GET and its redirects, each to the addresses that were judged.

use std::error::Error;
use std::fmt;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::{future, io, iter};

use guarded_tools::ToolError;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, LOCATION};
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use url::Url;

use super::hosts::{Hosts, literal};
use super::response::Response;
use super::{body, location};
use crate::error::{Result, refuse};

const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("guarded-tools-kit/", env!("CARGO_PKG_VERSION"));
const WANTED: &str = "text/markdown, text/html;q=0.9, */*;q=0.8";

pub(super) type Resolver = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

#[derive(Clone)]
pub(super) struct Requester {
    pub hosts: Hosts,
    pub resolver: Arc<Resolver>,
    pub max_bytes: usize,
    /// Reading the platform's certificates takes longer than most requests.
    https: Arc<OnceLock<ClientConfig>>,
}

impl Requester {
    pub fn new(hosts: Hosts) -> Self {
        let system = |name: &str| Ok((name, 0).to_socket_addrs()?.map(|it| it.ip()).collect());
        Self { hosts, resolver: Arc::new(system), max_bytes: 5 << 20, https: Arc::default() }
    }

    pub async fn get(&self, asked: &Url) -> Result<Response> {
        self.hosts.admit(asked)?;
        let mut url = asked.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(&url).await?;
            let status = response.status();
            let header = |name| {
                response.headers().get(name).map(|it| String::from_utf8_lossy(it.as_bytes()))
            };
            let Some(target) = header(LOCATION).filter(|_| status.is_redirection()) else {
                let content_type = header(CONTENT_TYPE).map(String::from);
                let bytes = body::read(response, self.max_bytes).await?;
                return Ok(Response { url, status, content_type, bytes });
            };
            url = self.redirect(asked, &url, &target)?;
        }
        refuse(format_args!("{asked} redirects more than {MAX_REDIRECTS} times"))
    }

    fn redirect(&self, asked: &Url, from: &Url, target: &str) -> Result<Url> {
        let Some(next) =
            from.join(target).ok().filter(|it| it.as_str().len() <= location::MAX_LENGTH)
        else {
            return refuse(format_args!("{from} redirects to something that is no URL"));
        };
        location::plain(next.clone())
            .and_then(|next| self.hosts.admit_redirect(asked, &next).map(|()| next))
            .or_else(|why| {
                refuse(format_args!("{from} redirects to {next}, which was not fetched: {why}"))
            })
    }

    async fn send(&self, url: &Url) -> Result<reqwest::Response> {
        let addresses = self.resolve(url).await?;
        self.hosts.admit_addresses(url, &addresses)?;
        // A proxy would resolve the name again. Features that other crates turn on would unpack.
        let client = reqwest::Client::builder()
            .dns_resolver(Judged(addresses))
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .no_gzip()
            .no_deflate()
            .no_brotli()
            .no_zstd()
            .user_agent(USER_AGENT)
            .tls_backend_preconfigured(self.tls(url).map_err(ToolError::internal)?)
            .build()
            .map_err(ToolError::internal)?;
        let request =
            client.get(url.clone()).header(ACCEPT, WANTED).header(ACCEPT_ENCODING, "gzip");
        request.send().await.or_else(|error| {
            let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
            refuse(format_args!("{url} cannot be reached: {}", causes.last().unwrap_or(&error)))
        })
    }

    async fn resolve(&self, url: &Url) -> Result<Vec<IpAddr>> {
        if let Some(address) = url.host().and_then(|host| literal(&host)) {
            return Ok(vec![address]);
        }
        let name = url.host_str().unwrap_or_default();
        let (resolver, owned) = (self.resolver.clone(), name.to_owned());
        let found = tokio::task::spawn_blocking(move || resolver(&owned)).await;
        match found.map_err(ToolError::internal)? {
            Ok(addresses) if !addresses.is_empty() => Ok(addresses),
            _ => refuse(format_args!("the host `{name}` was not found; check its spelling")),
        }
    }

    fn tls(&self, url: &Url) -> Result<ClientConfig, rustls::Error> {
        #[allow(
            deprecated,
            reason = "a host that wants post-quantum keys installs its own provider"
        )]
        let ring = || Arc::new(rustls::crypto::ring::default_provider());
        let provider = CryptoProvider::get_default().map_or_else(ring, Arc::clone);
        let tls =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        match (url.scheme(), self.https.get()) {
            // Plain HTTP also works on a machine that has no certificates.
            ("http", _) => {
                Ok(tls.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
            }
            (_, Some(config)) => Ok(config.clone()),
            (_, None) => {
                let config = tls.with_platform_verifier()?.with_no_client_auth();
                Ok(self.https.get_or_init(|| config).clone())
            }
        }
    }
}

impl fmt::Debug for Requester {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requester")
            .field("hosts", &self.hosts)
            .field("max_bytes", &self.max_bytes)
            .finish_non_exhaustive()
    }
}

/// Answers for any name, so that no second look-up can give another address.
struct Judged(Vec<IpAddr>);

impl Resolve for Judged {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses = self.0.clone().into_iter().map(|address| SocketAddr::new(address, 0));
        Box::pin(future::ready(Ok(Box::new(addresses) as Addrs)))
    }
}
