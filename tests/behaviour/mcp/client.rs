//! A bare JSON-RPC client, over a pipe or straight into the HTTP service.

use std::collections::HashMap;
use std::time::Duration;

use axum::body::Body;
use axum::http::{Request, Response, request::Builder};
use guarded_tools::mcp::{HttpService, Server};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::AbortHandle;
use tower_service::Service;

use crate::fixture::{Shop, World, until};

pub const HANDSHAKE: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub http: bool,
    pub revision: &'static str,
}

pub const MODES: [Mode; 4] = [
    Mode { http: false, revision: HANDSHAKE },
    Mode { http: true, revision: HANDSHAKE },
    Mode { http: false, revision: STATELESS },
    Mode { http: true, revision: STATELESS },
];

impl Mode {
    /// Ada's client, which can show forms.
    pub async fn connect(self, world: &World, server: Server) -> Client {
        self.connect_with(world, server, json!({ "elicitation": {} })).await
    }

    pub async fn connect_with(self, world: &World, server: Server, capabilities: Value) -> Client {
        println!("{self:?}");
        let (sender, inbox) = unbounded_channel();
        let wire = if self.http {
            Wire::Http(Http::new(&world.service(server), "ada", sender))
        } else {
            let ((ours_out, input), (output, ours_in)) =
                (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
            tokio::spawn(server.serve(world.agent("ada"), input, output));
            tokio::spawn(async move {
                let mut lines = BufReader::new(ours_in).lines();
                while let Some(line) = lines.next_line().await.unwrap() {
                    let _ = sender.send(serde_json::from_str(&line).unwrap());
                }
            });
            Wire::Pipe(ours_out)
        };
        Client::open(wire, inbox, self.revision, capabilities).await
    }
}

pub struct Client {
    wire: Wire,
    inbox: UnboundedReceiver<Value>,
    revision: &'static str,
    capabilities: Value,
    last_id: u64,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
}

enum Wire {
    Pipe(DuplexStream),
    Http(Http),
}

struct Http {
    service: HttpService<Shop>,
    user: String,
    session: Option<String>,
    sender: UnboundedSender<Value>,
    open: HashMap<u64, AbortHandle>,
}

/// A call that waits for the user.
#[derive(Clone)]
pub struct Asked {
    pub call_id: u64,
    pub params: Value,
    pub form: Value,
    /// The `requestState`, or else the id of the server's request.
    pub handle: Value,
}

impl Client {
    pub async fn http(service: &HttpService<Shop>, user: &str, revision: &'static str) -> Self {
        let (sender, inbox) = unbounded_channel();
        let wire = Wire::Http(Http::new(service, user, sender));
        Self::open(wire, inbox, revision, json!({ "elicitation": { "form": {} } })).await
    }

    async fn open(
        wire: Wire,
        inbox: UnboundedReceiver<Value>,
        revision: &'static str,
        capabilities: Value,
    ) -> Self {
        let mut client =
            Self { wire, inbox, revision, capabilities, last_id: 0, greeting: Value::Null };
        let mut reply = if revision == STATELESS {
            client.request("server/discover", json!({})).await
        } else {
            let params = json!({
                "protocolVersion": revision,
                "capabilities": client.capabilities,
                "clientInfo": { "name": "test", "version": "0" },
            });
            let reply = client.request("initialize", params).await;
            client.send(json!({ "method": "notifications/initialized" })).await;
            reply
        };
        client.greeting = reply["result"].take();
        client
    }

    pub fn session(&self) -> &str {
        let Wire::Http(http) = &self.wire else { panic!("a pipe has no session id") };
        http.session.as_deref().unwrap()
    }

    pub async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        match &mut self.wire {
            Wire::Pipe(pipe) => pipe.write_all(format!("{message}\n").as_bytes()).await.unwrap(),
            Wire::Http(http) => http.send(self.revision, message).await,
        }
    }

    /// Writes to the pipe what `send` cannot.
    pub async fn write(&mut self, bytes: &[u8]) {
        let Wire::Pipe(pipe) = &mut self.wire else { panic!("HTTP has no pipe") };
        pipe.write_all(bytes).await.unwrap();
    }

    /// Drops every open response without a word, as a process that is killed does.
    pub async fn vanish(self) {
        let Wire::Http(http) = &self.wire else { panic!("a pipe's session ends with it") };
        http.open.values().for_each(AbortHandle::abort);
        until(|| http.open.values().all(AbortHandle::is_finished)).await;
    }

    pub async fn receive(&mut self) -> Value {
        let next = tokio::time::timeout(Duration::from_secs(60), self.inbox.recv());
        next.await.expect("the server is silent").expect("the server has gone")
    }

    pub async fn start(&mut self, method: &str, mut params: Value) -> u64 {
        if self.revision == STATELESS {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
            });
        }
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.last_id
    }

    /// The reply to `id`. Only notifications may come before it.
    pub async fn reply(&mut self, id: u64) -> Value {
        let message = self.next_with_id().await;
        assert!(message["id"] == id && message.get("method").is_none(), "{message}");
        message
    }

    pub async fn next_with_id(&mut self) -> Value {
        loop {
            let message = self.receive().await;
            if message.get("id").is_some() {
                return message;
            }
        }
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params).await;
        self.reply(id).await
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    pub async fn ask(&mut self, tool: &str, arguments: Value) -> Asked {
        let params = json!({ "name": tool, "arguments": arguments });
        let call_id = self.start("tools/call", params.clone()).await;
        let message = self.next_with_id().await;
        let (question, handle) = if self.revision == STATELESS {
            let result = &message["result"];
            (&result["inputRequests"]["approval"], &result["requestState"])
        } else {
            (&message, &message["id"])
        };
        assert_eq!(question["method"], "elicitation/create", "{message}");
        Asked { call_id, params, form: question["params"].clone(), handle: handle.clone() }
    }

    pub async fn answer(&mut self, asked: &Asked, action: &str) -> Value {
        let content = (action == "accept").then(|| json!({ "approve": true }));
        self.respond(asked, json!({ "action": action, "content": content })).await
    }

    /// Accepts the form with these fields.
    pub async fn fill(&mut self, asked: &Asked, content: Value) -> Value {
        self.respond(asked, json!({ "action": "accept", "content": content })).await
    }

    async fn respond(&mut self, asked: &Asked, answer: Value) -> Value {
        if self.revision == STATELESS {
            let mut params = asked.params.clone();
            params["requestState"] = asked.handle.clone();
            params["inputResponses"] = json!({ "approval": answer });
            self.request("tools/call", params).await
        } else {
            self.send(json!({ "id": asked.handle, "result": answer })).await;
            self.reply(asked.call_id).await
        }
    }

    pub async fn cancel(&mut self, id: u64) {
        match &self.wire {
            // Here a client cancels by hanging up.
            Wire::Http(http) if self.revision == STATELESS => http.open[&id].abort(),
            _ => {
                let params = json!({ "requestId": id });
                self.send(json!({ "method": "notifications/cancelled", "params": params })).await;
            }
        }
    }
}

impl Http {
    fn new(service: &HttpService<Shop>, user: &str, sender: UnboundedSender<Value>) -> Self {
        let (service, user) = (service.clone(), user.to_owned());
        Self { service, user, session: None, sender, open: HashMap::new() }
    }

    async fn send(&mut self, revision: &str, message: Value) {
        let mut request = post(revision, &message).header("authorization", bearer(&self.user));
        if let Some(session) = &self.session {
            request = request.header("mcp-session-id", session);
        }
        let response = self.service.call(request.body(Body::from(message.to_string())).unwrap());
        let sender = self.sender.clone();
        if message["method"] == "initialize" {
            let response = response.await.unwrap();
            self.session = Some(response.headers()["mcp-session-id"].to_str().unwrap().to_owned());
            forward(response.map(Body::new), sender).await;
        } else if let (Some(id), Some(_)) = (message["id"].as_u64(), message.get("method")) {
            let task = async { forward(response.await.unwrap().map(Body::new), sender).await };
            self.open.insert(id, tokio::spawn(task).abort_handle());
        } else {
            assert_eq!(response.await.unwrap().status(), 202);
        }
    }
}

pub fn bearer(user: &str) -> String {
    format!("Bearer {user}")
}

/// With every header but the credentials.
pub fn post(revision: &str, message: &Value) -> Builder {
    let mut request = Request::post("http://localhost/mcp")
        .header("accept", "application/json, text/event-stream")
        .header("content-type", "application/json")
        .header("mcp-protocol-version", revision);
    for (header, value) in [("mcp-method", "/method"), ("mcp-name", "/params/name")] {
        if let Some(value) = message.pointer(value).and_then(Value::as_str) {
            request = request.header(header, value);
        }
    }
    request
}

async fn forward(response: Response<Body>, sender: UnboundedSender<Value>) {
    let mut body = response.into_body();
    while let Some(frame) = body.frame().await {
        // A frame is one JSON body, or one whole event.
        let frame = frame.unwrap().into_data().unwrap();
        let lines = str::from_utf8(&frame).unwrap().lines();
        for line in lines.map(|line| line.trim_start_matches("data: ")) {
            if line.starts_with('{') {
                let _ = sender.send(serde_json::from_str(line).unwrap());
            }
        }
    }
}

#[track_caller]
pub fn done(reply: &Value) -> &str {
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    reply["result"]["content"][0]["text"].as_str().unwrap()
}

/// The JSON in an `isError` result.
#[track_caller]
pub fn refusal(reply: &Value) -> Value {
    assert_eq!(reply["result"]["isError"], true, "{reply}");
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
}
