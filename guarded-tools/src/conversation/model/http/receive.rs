//! Reads a response's body, within the limits of a reply.

use std::error::Error as StdError;
use std::pin::pin;
use std::sync::Mutex;

use futures_util::StreamExt;
use reqwest::Response;
use sse_stream::SseStream;

use crate::sys::lock;
use crate::{Error, ErrorKind, Provider, Reply};

/// A little over the largest response or event that is read, which `Provider` decides.
const MAX_BYTES: usize = 17 << 20;

/// The body, or its start if it has more than `limit` bytes.
pub(super) async fn bytes(mut response: Response, limit: usize) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await.map_err(broken)?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(super) async fn whole(provider: Provider, response: Response) -> Result<Reply, Error> {
    let body = bytes(response, MAX_BYTES).await?;
    if body.len() > MAX_BYTES {
        return Err(too_large());
    }
    provider.parse(str::from_utf8(&body).map_err(|_| malformed("it is not UTF-8"))?)
}

pub(super) async fn streamed(
    provider: Provider,
    response: Response,
    on_text: &mut (dyn FnMut(&str) + Send),
) -> Result<Reply, Error> {
    let tail = Mutex::new(Tail::default());
    let chunks = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(broken)?;
        lock(&tail).add(&chunk).map(|()| chunk)
    });
    let (mut events, mut stream) = (pin!(SseStream::from_bytes_stream(chunks)), provider.stream());
    while let Some(event) = events.next().await {
        let event = match event {
            Ok(event) => event,
            Err(error) => return Err(lock(&tail).error(provider).unwrap_or(unreadable(&error))),
        };
        let is_ping = event.event.as_deref() == Some("ping");
        let Some(data) = event.data.filter(|_| !is_ping) else { continue };
        on_text(&stream.push(&data)?);
        if data.trim() == "[DONE]" {
            break;
        }
    }
    lock(&tail).error(provider).map_or_else(|| stream.finish(), Err)
}

/// The bytes after the last whole event. The parser would keep any number of them.
#[derive(Default)]
struct Tail(Vec<u8>);

impl Tail {
    fn add(&mut self, chunk: &[u8]) -> Result<(), Error> {
        let Self(bytes) = self;
        let start = bytes.len();
        bytes.extend_from_slice(chunk);
        let ends_an_event = |end: &usize| {
            matches!(
                bytes[..*end],
                [.., b'\n', b'\n'] | [.., b'\r', b'\r'] | [.., b'\n', b'\r', b'\n']
            )
        };
        if let Some(end) = (start + 1..=bytes.len()).rfind(ends_an_event) {
            bytes.drain(..end);
        }
        if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// Gemini ends a stream that fails with its error as bare JSON.
    fn error(&self, provider: Provider) -> Option<Error> {
        let error = provider.parse(str::from_utf8(&self.0).ok()?).err()?;
        (error.kind() != ErrorKind::MalformedReply).then_some(error)
    }
}

fn unreadable(error: &sse_stream::Error) -> Error {
    match error.source().and_then(<dyn StdError>::downcast_ref::<Error>) {
        Some(error) => error.duplicate(),
        None => malformed(&format!("it is not a stream of server-sent events ({error})")),
    }
}

fn broken(error: reqwest::Error) -> Error {
    let how = if error.is_timeout() { "fell silent" } else { "broke off" };
    let message = format!("the model's response {how}");
    Error::new(ErrorKind::ModelUnavailable, message).caused_by(error.without_url())
}

fn malformed(problem: &str) -> Error {
    Error::new(ErrorKind::MalformedReply, format!("the response cannot be read: {problem}"))
}

fn too_large() -> Error {
    Error::new(ErrorKind::ReplyTooLarge, "the response is too large; the limit is 16 MiB")
}
