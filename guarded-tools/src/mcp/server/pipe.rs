//! Messages over a pair of byte streams, one a line.
//!
//! rmcp's own reader drops a line that it cannot parse, and the client then waits for good.

use std::pin::Pin;
use std::{io, mem};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, Empty};

use super::outline::{Intent, Outline};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// rmcp drops `receive` whenever it has something else to do, so all progress is kept here.
pub(super) struct Pipe<R, W: AsyncWrite> {
    input: BufReader<R>,
    output: AsyncRwTransport<RoleServer, Empty, W>,
    max_line_bytes: usize,
    line: Line,
    /// The reply to a line that could not be read, while it is being written.
    refusal: Option<Pin<Box<dyn Future<Output = io::Result<()>> + Send>>>,
}

enum Line {
    Kept(Vec<u8>),
    TooLong(Outline),
}

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin + 'static> Pipe<R, W> {
    pub fn new(input: R, output: W, max_line_bytes: usize) -> Self {
        Self {
            input: BufReader::new(input),
            output: AsyncRwTransport::new(tokio::io::empty(), output),
            max_line_bytes,
            line: Line::Kept(Vec::new()),
            refusal: None,
        }
    }

    /// The next line that is not blank. The last one needs no line break.
    async fn next_line(&mut self) -> Option<Line> {
        loop {
            let bytes = self.input.fill_buf().await.ok()?;
            let line_end = bytes.iter().position(|&byte| byte == b'\n');
            let taken = line_end.map_or(bytes.len(), |at| at + 1);
            self.line.extend(&bytes[..taken], self.max_line_bytes);
            self.input.consume(taken);
            let has_ended = taken == 0;
            if line_end.is_none() && !has_ended {
                continue;
            }
            match mem::replace(&mut self.line, Line::Kept(Vec::new())) {
                Line::Kept(line) if content(&line).is_empty() && has_ended => return None,
                Line::Kept(line) if content(&line).is_empty() => {}
                line => return Some(line),
            }
        }
    }
}

impl Line {
    fn extend(&mut self, bytes: &[u8], limit: usize) {
        match self {
            Self::Kept(line) if line.len() + bytes.len() <= limit => line.extend(bytes),
            Self::Kept(line) => {
                let mut outline = Outline::of(content_start(line));
                outline.scan(bytes);
                *self = Self::TooLong(outline);
            }
            Self::TooLong(outline) => outline.scan(bytes),
        }
    }
}

fn content_start(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)
}

fn content(line: &[u8]) -> &[u8] {
    content_start(line).trim_ascii()
}

fn unreadable(error: &serde_json::Error) -> ErrorData {
    if error.is_data() {
        return ErrorData::invalid_request("nothing ran: this is not a valid MCP request", None);
    }
    let message = format!(
        "nothing ran: a message must be JSON in valid Unicode, with no lone surrogate and fewer \
         than 128 levels of nesting ({error})"
    );
    ErrorData::parse_error(message, None)
}

impl<R, W> Transport<RoleServer> for Pipe<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let written = refusal.await;
                self.refusal = None;
                written.ok()?;
            }
            let (outline, error) = match self.next_line().await? {
                Line::Kept(line) => match serde_json::from_slice(content(&line)) {
                    Ok(message) => return Some(message),
                    Err(error) => (Outline::of(content(&line)), unreadable(&error)),
                },
                Line::TooLong(outline) => {
                    let limit = self.max_line_bytes;
                    let message = format!("nothing ran: a message has at most {limit} bytes");
                    (outline, ErrorData::invalid_request(message, None))
                }
            };
            match outline.intent() {
                Intent::Request(id) => {
                    let refusal = self.output.send(ServerJsonRpcMessage::error(error, id));
                    self.refusal = Some(Box::pin(refusal));
                }
                // The call that waits for this answer then ends, and gets its own reply.
                Intent::Response(id) => return Some(ClientJsonRpcMessage::error(error, Some(id))),
                Intent::OneWay => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        // It may hold the writer's lock.
        self.refusal = None;
        self.output.close().await
    }
}
