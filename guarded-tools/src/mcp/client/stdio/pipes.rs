//! rmcp's transport over a child's stdin and stdout. Reading never waits for writing.

use std::pin::pin;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::mcp::client::failure::Failure;
use crate::mcp::client::wire::{Buffer, Expected, Message};

/// How long the last output of a child that has exited is read, if a helper holds its stdout open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
const QUEUED_LINES: usize = 64;
const PARSE_ERROR: i32 = -32700;

pub struct Pipes {
    outgoing: mpsc::Sender<String>,
    incoming: mpsc::Receiver<Message>,
    /// The requests that wait for a reply.
    waiting: Vec<Value>,
    expected: Expected,
    /// Dropping the tasks closes the child's stdin, even in the middle of a write.
    tasks: JoinSet<()>,
}

impl Pipes {
    pub fn new(
        stdin: ChildStdin,
        stdout: ChildStdout,
        exited: impl Future<Output = ()> + Send + 'static,
    ) -> Self {
        let (outgoing, lines) = mpsc::channel(QUEUED_LINES);
        let (messages, incoming) = mpsc::channel(1);
        let mut tasks = JoinSet::new();
        tasks.spawn(async move { _ = write(stdin, lines).await });
        // Reading outlives the transport, so that a child that logs as it exits gets no SIGPIPE.
        tokio::spawn(async move {
            let mut reading = pin!(read(stdout, messages));
            tokio::select! {
                () = &mut reading => (),
                () = exited => timeout(LAST_OUTPUT, reading).await.unwrap_or_default(),
            }
        });
        Self { outgoing, incoming, waiting: Vec::new(), expected: Expected::Everything, tasks }
    }

    fn note(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => {
                self.waiting.push(json!(request.id));
                self.expected = Expected::of(&request.request);
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    let id = json!(cancelled.params.request_id);
                    self.waiting.retain(|waiting| *waiting != id);
                }
            }
            _ => {}
        }
    }

    /// A server that cannot parse a request cannot name it. If only one waits, it is that one.
    fn address(&self, message: Message) -> Message {
        match (&message, &self.waiting[..]) {
            (Message::Error { id: Value::Null, code: PARSE_ERROR, message: why }, [only]) => {
                let why = format!("it could not parse a message: {why}");
                message.addressed_to(only).unreadable(why)
            }
            _ => message,
        }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = Failure;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Failure>> + Send + 'static {
        self.note(&message);
        let is_reply = matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        let (outgoing, line) = (self.outgoing.clone(), format!("{}\n", json!(message)));
        async move {
            // Replies must not pile up for a server that asks and never reads.
            if is_reply && outgoing.capacity() == 0 {
                return Ok(());
            }
            outgoing.send(line).await.map_err(|_| Failure::Closed)
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let message = self.incoming.recv().await?;
            let message = self.address(message);
            match message.answers() {
                Some(Value::Null) => continue,
                Some(id) => self.waiting.retain(|waiting| waiting != id),
                None => {}
            }
            if let Ok(message) = serde_json::from_value(message.for_rmcp(self.expected)) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), Failure> {
        self.incoming.close();
        self.tasks.shutdown().await;
        Ok(())
    }
}

async fn write(mut stdin: ChildStdin, mut lines: mpsc::Receiver<String>) -> std::io::Result<()> {
    while let Some(line) = lines.recv().await {
        stdin.write_all(line.as_bytes()).await?;
        stdin.flush().await?;
    }
    Ok(())
}

async fn read(stdout: ChildStdout, messages: mpsc::Sender<Message>) {
    let (mut stdout, mut line) = (BufReader::with_capacity(1 << 16, stdout), Buffer::default());
    loop {
        let available = stdout.fill_buf().await.unwrap_or_default();
        let is_last = available.is_empty();
        let end = available.iter().position(|byte| *byte == b'\n');
        let length = end.unwrap_or(available.len());
        line.push(&available[..length]);
        stdout.consume(length + usize::from(end.is_some()));
        if (is_last || end.is_some())
            && let Some(message) = line.take()
        {
            let _ = messages.send(message).await;
        }
        if is_last {
            return;
        }
    }
}
