//! What every request has to get past.
//!
//! The token travels in the address and not in a cookie, which a browser would also send for other
//! sites' forms, and to every other port of this host.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use crate::failure::has_html;
use crate::page;

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub struct Gate {
    port: u16,
    token: String,
}

/// Only a request that has passed the gate has this among its extensions.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn link(&self, path: &str) -> String {
        format!("{path}?token={}", self.0)
    }
}

#[derive(Deserialize)]
struct Credentials {
    token: String,
}

impl Gate {
    pub fn new(port: u16) -> Result<Self, getrandom::Error> {
        Ok(Self { port, token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?) })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    fn check(&self, request: &Request) -> Result<(), (StatusCode, &'static str)> {
        let header = |name: &str| request.headers().get(name).map(HeaderValue::as_bytes);

        // Any other name has been pointed at this machine by someone else.
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let Some(host) = hosts.iter().find(|host| header("host") == Some(host.as_bytes())) else {
            return Err((StatusCode::FORBIDDEN, "Use the address that the server printed."));
        };
        let ours = |name, value: &str| header(name).is_none_or(|sent| sent == value.as_bytes());
        let same_origin =
            ours("origin", &format!("http://{host}")) && ours("sec-fetch-site", "same-origin");
        if request.method() != Method::GET && !same_origin {
            return Err((StatusCode::FORBIDDEN, "Requests from other sites are refused."));
        }
        let sent = Query::<Credentials>::try_from_uri(request.uri());
        if !sent.is_ok_and(|sent| sent.token.as_bytes().ct_eq(self.token.as_bytes()).into()) {
            let advice = "Open the link that the server printed. Each start has a new token.";
            return Err((StatusCode::UNAUTHORIZED, advice));
        }
        Ok(())
    }
}

pub async fn guard(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    let mut response = match gate.check(&request) {
        Ok(()) => {
            request.extensions_mut().insert(Token(gate.token.clone()));
            next.run(request).await
        }
        Err((status, advice)) if has_html(request.headers(), header::ACCEPT) => {
            (status, Html(page::error(status, advice, None).into_string())).into_response()
        }
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
