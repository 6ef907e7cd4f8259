//! The HTTP requests that rmcp's transport makes, with their replies read through `wire`.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::common::http_header::{HEADER_LAST_EVENT_ID, HEADER_SESSION_ID};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use serde_json::{Value, json};
use sse_stream::Sse;
use tokio::time::timeout;

use super::events::{Event, Events};
use super::status::{Status, broken};
use crate::mcp::client::failure::Failure;
use crate::mcp::client::limits::GRACE;
use crate::mcp::client::wire::{Buffer, Expected, Message};

type Headers = HashMap<HeaderName, HeaderValue>;
type Stream = BoxStream<'static, Result<Sse, SseError>>;
type Error = StreamableHttpError<Failure>;

#[derive(Clone)]
pub struct Exchange(pub reqwest::Client);

impl Exchange {
    fn request(
        &self,
        method: Method,
        url: &str,
        session: Option<&str>,
        mut headers: Headers,
    ) -> RequestBuilder {
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream, application/json"));
        let request = self.0.request(method, url).headers(headers.into_iter().collect());
        session.into_iter().fold(request, |request, id| request.header(HEADER_SESSION_ID, id))
    }
}

impl StreamableHttpClient for Exchange {
    type Error = Failure;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Error> {
        let request = self.request(Method::POST, &url, session.as_deref(), headers).json(&message);
        let response = request.send().await.map_err(|error| Error::Client(broken(error)))?;
        let posted = match message {
            JsonRpcMessage::Request(request) => {
                let expected = Expected::of(&request.request);
                reply(response, json!(request.id), expected, session.is_some()).await
            }
            _ if response.status().is_success() => Ok(Posted::Accepted),
            _ => Err(status(&response, session.is_some()).failure(None)),
        };
        posted.map_err(Error::Client)
    }

    async fn get_stream(
        &self,
        url: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Stream, Error> {
        let mut request = self.request(Method::GET, &url, session.as_deref(), headers);
        if let Some(id) = last_event {
            request = request.header(HEADER_LAST_EVENT_ID, id);
        }
        let response = request.send().await.map_err(|error| Error::Client(broken(error)))?;
        match response.status().as_u16() {
            200 if is_stream(&response) => Ok(events(response, None, Expected::Nothing)),
            // rmcp asks again after any other error.
            429 | 500.. => Err(Error::Client(status(&response, false).failure(None))),
            _ => Err(Error::ServerDoesNotSupportSse),
        }
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        let request = self.request(Method::DELETE, &url, Some(&session), headers);
        request.send().await.map(drop).map_err(|error| Error::Client(broken(error)))
    }
}

/// A body answers the request that it was given for, whichever id it names.
async fn reply(
    response: Response,
    id: Value,
    expected: Expected,
    has_session: bool,
) -> Result<Posted, Failure> {
    let status = status(&response, has_session);
    let session = header(&response, HEADER_SESSION_ID).map(str::to_owned);
    let message = if !status.code.is_success() {
        // The status says enough if the body is slow or broken.
        match timeout(GRACE, body(response)).await.ok().and_then(Result::ok) {
            Some(error) if status.is_answered_by(&error, &id) => error,
            body => return Err(status.failure(body)),
        }
    } else if is_stream(&response) {
        return Ok(Posted::Sse(events(response, Some(id), expected), session));
    } else if status.code == StatusCode::ACCEPTED && has_session {
        // The reply can still come on the session's own stream.
        return Ok(Posted::Accepted);
    } else {
        body(response).await?.addressed_to(&id)
    };
    let message = serde_json::from_value(message.for_rmcp(expected));
    Ok(Posted::Json(message.map_err(|error| Failure::Unknown(error.to_string()))?, session))
}

async fn body(mut response: Response) -> Result<Message, Failure> {
    let mut buffer = Buffer::default();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        buffer.push(&chunk);
        if let Some(excess) = buffer.excess() {
            return Err(Failure::Unknown(excess));
        }
    }
    buffer.take().filter(|message| message.answers().is_some()).ok_or_else(|| {
        Failure::Unknown(format!("HTTP {} came with no JSON-RPC reply", response.status()))
    })
}

/// `request` is the one that the stream answers, if that is known.
fn events(response: Response, request: Option<Value>, expected: Expected) -> Stream {
    let for_rmcp = move |Event { message, id, retry }| {
        let message = message.map(|message| match (&message, &request) {
            (Message::Error { id: Value::Null, .. }, Some(id)) => message.addressed_to(id),
            _ => message,
        });
        let data = message.map(|message| message.for_rmcp(expected).to_string());
        Ok(Sse { event: None, data, id, retry })
    };
    let mut parser = Events::default();
    let events = response.bytes_stream().flat_map(move |chunk| {
        stream::iter(match chunk {
            Ok(chunk) => parser.feed(&chunk).into_iter().map(&for_rmcp).collect(),
            Err(error) => vec![Err(SseError::Body(Box::new(broken(error))))],
        })
    });
    events.boxed()
}

fn status(response: &Response, has_session: bool) -> Status {
    let retry_after = header(response, RETRY_AFTER.as_str()).and_then(|value| value.parse().ok());
    Status { code: response.status(), retry_after, has_session }
}

fn is_stream(response: &Response) -> bool {
    let kind = header(response, CONTENT_TYPE.as_str()).and_then(|value| value.split(';').next());
    kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("text/event-stream"))
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
