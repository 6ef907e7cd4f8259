//! A scripted server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use serde_json::Value;

pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

pub struct Response {
    text: String,
    /// Whether the connection stays open and silent after the text.
    hangs: bool,
}

pub struct Server {
    pub url: String,
    requests: mpsc::Receiver<Request>,
}

impl Response {
    /// Each of `headers` ends with its line break.
    pub fn new(status: u16, headers: &str, body: impl ToString) -> Self {
        let text = format!("HTTP/1.1 {status} X\r\n{headers}connection: close\r\n\r\n");
        Self { text: text + &body.to_string(), hangs: false }
    }

    pub fn json(body: impl ToString) -> Self {
        Self::new(200, "content-type: application/json\r\n", body)
    }

    pub fn stream(text: impl ToString) -> Self {
        Self::new(200, "content-type: text/event-stream\r\n", text)
    }

    /// Closes the connection without a word.
    pub fn none() -> Self {
        Self { text: String::new(), hangs: false }
    }

    pub fn then_silence(self) -> Self {
        Self { hangs: true, ..self }
    }
}

impl Server {
    /// A request past the last response gets none.
    pub fn start(responses: impl IntoIterator<Item = Response>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        let mut responses = Vec::from_iter(responses).into_iter();
        thread::spawn(move || {
            let mut open = Vec::new();
            for stream in listener.incoming() {
                let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
                while stream.read_line(&mut head).unwrap() > 2 {}
                let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
                let mut body = vec![0; length.unwrap_or("0").parse().unwrap()];
                stream.read_exact(&mut body).unwrap();
                let body = serde_json::from_slice(&body).unwrap_or_default();
                sender.send(Request { head, body }).unwrap();
                let response = responses.next().unwrap_or(Response::none());
                // The client hangs up on a response that is too large.
                _ = stream.get_mut().write_all(response.text.as_bytes());
                open.extend(response.hangs.then_some(stream));
            }
        });
        Self { url, requests }
    }

    /// Those that have come since the last call.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}
