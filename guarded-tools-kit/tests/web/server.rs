//! A mock server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{fmt, io, thread};

use guarded_tools::{Content, ToolError, block_on};
use guarded_tools_kit::web::Client;

pub struct Server {
    pub port: u16,
    heads: Arc<Mutex<Vec<String>>>,
    names: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets each request's path.
    pub fn new(answer: impl Fn(&str, &mut TcpStream) -> io::Result<()> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Self { port, heads: Arc::default(), names: Arc::default() };
        let heads = server.heads.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                heads.lock().unwrap().push(head.clone());
                let _ = answer(head.split(' ').nth(1).unwrap_or_default(), &mut stream);
            }
        });
        server
    }

    pub fn always(head: &str, body: impl Into<Vec<u8>>) -> Self {
        let (head, body) = (head.to_owned(), body.into());
        Self::new(move |_, stream| reply(stream, &head, &body))
    }

    pub fn of(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::always(&format!("200 OK\r\nContent-Type: {content_type}"), body)
    }

    pub fn host(&self, name: &str) -> String {
        format!("{name}:{}", self.port)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host("mock.test"))
    }

    /// Allows `mock.test`. Every name resolves to loopback.
    pub fn serve(&self, client: Client) -> Client {
        let names = self.names.clone();
        client.allow_private(&self.host("mock.test")).unwrap().resolver(move |name| {
            names.lock().unwrap().push(name.to_owned());
            Ok(vec![Ipv4Addr::LOCALHOST.into()])
        })
    }

    pub fn client(&self) -> Client {
        self.serve(Client::default())
    }

    pub fn fetch(&self) -> Result<Content, ToolError> {
        fetch(&self.client(), &self.url("/"))
    }

    /// One for each connection.
    pub fn requests(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }

    pub fn look_ups(&self) -> Vec<String> {
        self.names.lock().unwrap().clone()
    }
}

pub fn reply(stream: &mut TcpStream, head: &str, body: &[u8]) -> io::Result<()> {
    write!(stream, "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(body)
}

pub fn fetch(client: &Client, url: &str) -> Result<Content, ToolError> {
    block_on(client.fetch(url, 0))
}

#[track_caller]
pub fn text(result: Result<Content, ToolError>) -> String {
    let Ok(Content::Text(text)) = result else { panic!("{result:?}") };
    text
}

#[track_caller]
pub fn assert_refused(result: Result<impl fmt::Debug, ToolError>, cause: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}
