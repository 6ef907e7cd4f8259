//! A conversation's loop beside rig's agent loop, and the bytes that it stores.
//!
//! Both write Anthropic's request as JSON and read the same scripted responses, with no network.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use guarded_tools::{Conversation, Error, MemoryStore, MessageStore, Model, Provider, Reply};
use guarded_tools::{Session, SessionRecord, Store, StoreError, agent, tool};
use guarded_tools_bench::table;
use guarded_tools_bench::timing::{Timing, is_smoke_run};
use rig::http_client::{self, HttpClientExt, LazyBody, MultipartForm, Request, Response};
use rig::providers::anthropic::AnthropicConfig;
use rig::tool::PortableTool;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

const MODEL: &str = "claude-sonnet-4-6";
const ASK: &str = "Where is order 4217? The customer says that it should have come on Monday.";
const FOUND: &str = "Order 4217 left the warehouse on Tuesday, and is with the carrier in Leeds.";
const ANSWER: &str = "It left the warehouse on Tuesday. The carrier has it in Leeds now.";
/// The user's text, a call, its result and the answer.
const MESSAGES_PER_EXCHANGE: usize = 4;

/// Find an order.
#[tool(permissions = "read", irreversible = false, external_data = false)]
async fn find_order(order: u32) -> &'static str {
    assert_eq!(order, 4217);
    FOUND
}

#[agent(permissions = "read", tools(find_order))]
struct Desk;

struct FindOrder;

#[derive(Deserialize)]
struct Order {
    order: u32,
}

impl PortableTool for FindOrder {
    const NAME: &str = "find_order";
    type Args = Order;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Find an order.".to_owned()
    }

    fn parameters(&self) -> Value {
        json!({"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]})
    }

    async fn call(&self, Order { order }: Order) -> Result<String, Infallible> {
        assert_eq!(order, 4217);
        Ok(FOUND.to_owned())
    }
}

/// Calls the tool and answers, by turns.
#[derive(Clone, Default)]
struct Script(Arc<AtomicUsize>);

impl Script {
    fn respond(&self, request: &[u8]) -> String {
        let number = self.0.fetch_add(1, Relaxed);
        let (block, stop) = match number % 2 {
            0 => {
                let call = format!(r#""id":"toolu_{number:09}","name":"find_order""#);
                (format!(r#"{{"type":"tool_use",{call},"input":{{"order":4217}}}}"#), "tool_use")
            }
            _ => (format!(r#"{{"type":"text","text":"{ANSWER}"}}"#), "end_turn"),
        };
        let usage = format!(r#"{{"input_tokens":{},"output_tokens":20}}"#, request.len() / 4);
        format!(
            r#"{{"id":"msg_1","type":"message","role":"assistant","model":"{MODEL}","content":[{block}],"stop_reason":"{stop}","usage":{usage}}}"#
        )
    }
}

impl Model for Script {
    fn provider(&self) -> Provider {
        Provider::Anthropic
    }

    fn name(&self) -> &str {
        MODEL
    }

    async fn reply(&self, body: &str, _: &mut (dyn FnMut(&str) + Send)) -> Result<Reply, Error> {
        self.provider().parse(&self.respond(body.as_bytes()))
    }
}

type Sent<U> = http_client::Result<Response<LazyBody<U>>>;

impl HttpClientExt for Script {
    fn send<T, U>(&self, request: Request<T>) -> impl Future<Output = Sent<U>> + Send + 'static
    where
        T: Into<Bytes> + Send,
        U: From<Bytes> + Send + 'static,
    {
        let response = Bytes::from(self.respond(&request.into_body().into()));
        let body: LazyBody<U> = Box::pin(async { Ok(response.into()) });
        async { Ok(Response::new(body)) }
    }

    #[expect(clippy::manual_async_fn, reason = "the future may not borrow `self`")]
    fn send_multipart<U>(
        &self,
        _: Request<MultipartForm>,
    ) -> impl Future<Output = Sent<U>> + Send + 'static
    where
        U: From<Bytes> + Send + 'static,
    {
        async { unreachable!("no file is sent") }
    }

    async fn send_streaming<T>(
        &self,
        _: Request<T>,
    ) -> http_client::Result<http_client::StreamingResponse>
    where
        T: Into<Bytes> + Send,
    {
        unreachable!("no stream is asked for")
    }
}

/// Counts the bytes of every write.
#[derive(Default)]
struct Counting(MemoryStore, AtomicUsize);

type Saved = Result<bool, StoreError>;

impl Store for Counting {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.0.load(id).await
    }

    async fn save(&self, id: &str, record: &SessionRecord, old: Option<i64>) -> Saved {
        self.1.fetch_add(record.text().len(), Relaxed);
        self.0.save(id, record, old).await
    }

    async fn delete(&self, id: &str) -> Saved {
        self.0.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.0.purge(idle).await
    }
}

impl MessageStore for Counting {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        old: i64,
        first: u64,
        new: &[String],
    ) -> Saved {
        self.1.fetch_add(record.text().len() + new.iter().map(String::len).sum::<usize>(), Relaxed);
        self.0.append(id, record, old, first, new).await
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        self.0.messages(id, first).await
    }
}

fn main() {
    let runtime = Builder::new_current_thread().build().unwrap();
    let sizes = if is_smoke_run() { [10, 20] } else { [10, 1000] };
    table::header("messages", ["rig", "in memory", "`MemoryStore`", "bytes written"]);
    for messages in sizes {
        measure(&runtime, messages);
    }
}

fn measure(runtime: &Runtime, messages: usize) {
    let earlier = messages / MESSAGES_PER_EXCHANGE;
    let model = AnthropicConfig::new("unused").connect(Script::default()).completion(MODEL);
    let rig = rig::AgentBuilder::new(model).tool(FindOrder).default_max_turns(2).build();
    let rig_exchange = |history: &mut Vec<_>| {
        assert_eq!(runtime.block_on(rig.chat(ASK, history)).unwrap().output(), ANSWER);
    };
    let exchange = |chat: &Conversation| {
        assert_eq!(runtime.block_on(chat.send(ASK)).unwrap().to_string(), ANSWER);
    };
    let mut rig_history = Vec::new();
    (0..earlier).for_each(|_| rig_exchange(&mut rig_history));
    assert_eq!(rig_history.len(), earlier * MESSAGES_PER_EXCHANGE);

    // Each exchange lengthens a history, so it is made anew before it has grown by a few per cent.
    let samples_per_history = (earlier / 25).max(1);
    let histories = if is_smoke_run() { 1 } else { 2000 / messages + 3 };
    let (mut rounds, mut written) = (Vec::new(), 0);
    for _ in 0..histories {
        let builder = || Session::builder(Desk).conversation(Script::default());
        let store = Arc::new(Counting::default());
        let stored = runtime.block_on(builder().create(Arc::clone(&store), "chat")).unwrap();
        let (in_memory, mut history) = (builder().build(), rig_history.clone());
        (0..earlier).for_each(|_| [&in_memory, &stored].into_iter().for_each(exchange));
        for _ in 0..samples_per_history {
            store.1.store(0, Relaxed);
            let rig = nanos(|| rig_exchange(&mut history));
            rounds.push(vec![rig, nanos(|| exchange(&in_memory)), nanos(|| exchange(&stored))]);
            written = store.1.load(Relaxed);
        }
    }
    let times = Timing::of(&rounds);
    let ratios = times[1..].iter().map(|time| format!("{:.2}", time.ratio));
    let cells = [table::time(times[0].nanos)].into_iter().chain(ratios);
    table::row(&messages.to_string(), cells.chain([written.to_string()]));
}

fn nanos(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}
