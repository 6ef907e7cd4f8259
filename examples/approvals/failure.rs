//! Errors, as a line of text for `curl` and as a page for a browser.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};

use crate::gate::Visitor;
use crate::page;

pub enum Failure {
    NotFound(&'static str),
    Other(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        match self {
            Self::NotFound(message) => (StatusCode::NOT_FOUND, message).into_response(),
            Self::Other(error) => {
                eprintln!("{error:#}");
                let advice = "The database failed. It is safe to try again.";
                (StatusCode::SERVICE_UNAVAILABLE, advice).into_response()
            }
        }
    }
}

/// Turns each error in plain text into a page, axum's own included, if a browser has asked.
pub async fn as_page(request: Request, next: Next) -> Response {
    let is_browser = has_html(request.headers(), header::ACCEPT);
    let visitor = request.extensions().get::<Visitor>().cloned();
    let response = next.run(request).await;
    let is_error = response.status().as_u16() >= 400;
    if !is_browser || !is_error || has_html(response.headers(), header::CONTENT_TYPE) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let message = to_bytes(body, 1024).await.unwrap_or("The request cannot be read.".into());
    let page = page::error(head.status, &String::from_utf8_lossy(&message), visitor.as_ref());
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers.remove(header::CONTENT_TYPE);
    (head, Html(page.into_string())).into_response()
}

pub fn has_html(headers: &HeaderMap, name: HeaderName) -> bool {
    headers.get(name).is_some_and(|value| value.to_str().is_ok_and(|v| v.contains("text/html")))
}
