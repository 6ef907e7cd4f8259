//! What the HTTP clients share.

use std::error::Error as StdError;
use std::sync::Arc;

use reqwest::{ClientBuilder, Url};
use rustls::crypto::CryptoProvider;
use rustls_platform_verifier::BuilderVerifierExt;

/// `None` unless it is a URL of HTTP or HTTPS.
pub(crate) fn url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A client for `url` that trusts the platform's certificates, and sends each request once.
pub(crate) fn client(url: &Url) -> Result<ClientBuilder, Box<dyn StdError + Send + Sync>> {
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
    // A redirect or a retry would send a request twice, and a redirect would pass its key on.
    Ok(builder.redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never()))
}
