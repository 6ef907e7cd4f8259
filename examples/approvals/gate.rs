//! What every request has to get past.
//!
//! The token travels in the address and not in a cookie, which a browser would also send for other
//! sites' forms, and to every other port of this host.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use serde::{Deserialize, Serialize};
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
#[derive(Clone, Deserialize, Serialize)]
pub struct Visitor {
    pub token: String,
    /// A real backend takes the name from its login.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
}

impl Visitor {
    pub fn link(&self, path: &str) -> String {
        format!("{path}?{}", serde_urlencoded::to_string(self).expect("both fields are strings"))
    }

    pub fn name(&self) -> &str {
        Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or("operator")
    }
}

impl Gate {
    pub fn new(port: u16) -> Result<Self, getrandom::Error> {
        Ok(Self { port, token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?) })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    fn check(&self, request: &Request) -> Result<Visitor, (StatusCode, &'static str)> {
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
        let sent = Query::<Visitor>::try_from_uri(request.uri()).ok();
        let Some(Query(visitor)) =
            sent.filter(|sent| sent.token.as_bytes().ct_eq(self.token.as_bytes()).into())
        else {
            let advice = "Open the link that the server printed. Each start has a new token.";
            return Err((StatusCode::UNAUTHORIZED, advice));
        };
        if visitor.name.chars().count() > page::MAX_TYPED {
            return Err((StatusCode::BAD_REQUEST, "The name is too long."));
        }
        Ok(visitor)
    }
}

pub async fn guard(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    let mut response = match gate.check(&request) {
        Ok(visitor) => {
            request.extensions_mut().insert(visitor);
            next.run(request).await
        }
        Err((status, advice)) => {
            let effect =
                if request.method().is_safe() { "" } else { "Nothing was decided or paid. " };
            let message = format!("{effect}{advice}");
            match has_html(request.headers(), header::ACCEPT) {
                true => (status, Html(page::error(status, &message, None).into_string()))
                    .into_response(),
                false => (status, message).into_response(),
            }
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
