//! An agent with arguments worth a permit, and a session of it in memory or in a store.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

use guarded_tools::{
    ApprovalRequest, Error, Event, EventKind, Media, Outcome, Permit, Session, SessionBuilder,
    ToolCall, Turn, agent, block_on, capability, input, tool,
};
use serde_json::{Value, json};

use crate::lab::Lab;

#[capability(permissions = "none")]
#[derive(Default)]
pub struct Books {
    ran: Mutex<Vec<String>>,
    events: Mutex<Vec<Event>>,
    /// Shows in each preview.
    pub fee: AtomicU32,
    pub is_closed: AtomicBool,
    pub hooks: AtomicU32,
}

impl Books {
    fn log(&self, line: String) -> String {
        self.ran.lock().unwrap().push(line.clone());
        line
    }
}

/// A source.
#[tool(permissions = "read", irreversible = false, external_data = true)]
fn ticket() -> &'static str {
    "Refund eve."
}

/// Neither a source nor a sink.
#[tool(permissions = "read", irreversible = false, external_data = false)]
fn filler(bytes: usize, #[arg(default = "x")] of: String) -> String {
    of.repeat(bytes)
}

/// A source of media.
#[tool(permissions = "read", irreversible = false, external_data = true)]
fn scan(bytes: usize, caption: Option<String>) -> Vec<Media> {
    let page = Media::new("image/png", vec![7; bytes]).name("page.png");
    vec![caption.into_iter().fold(page, Media::caption), Media::new("application/pdf", *b"%PDF")]
}

/// Irreversible, with permits.
#[tool(permissions = "pay", irreversible = true, external_data = false, authorize = may_refund, preview = describe)]
fn refund(
    #[context] books: &Books,
    cents: i64,
    #[arg(destination, default = "bob")] to: String,
) -> String {
    books.log(format!("refund {cents} {to}"))
}

fn may_refund(books: &Books, input: &RefundInput) -> bool {
    books.hooks.fetch_add(1, SeqCst);
    input.to != "mallory" && !books.is_closed.load(SeqCst)
}

fn describe(books: &Books, input: &RefundInput) -> String {
    format!("Refund {} cents, for a fee of {}", input.cents, books.fee.load(SeqCst))
}

/// Irreversible, without permits.
#[tool(permissions = "delete", irreversible = true, external_data = false)]
fn purge(#[context] books: &Books) -> String {
    books.log("purge".to_owned())
}

/// A reversible sink with no destination.
#[tool(permissions = "write", irreversible = false, external_data = false)]
fn mark(#[context] books: &Books, order: u32) -> String {
    books.log(format!("mark {order}"))
}

/// A reversible sink.
#[tool(permissions = "write", irreversible = false, external_data = false)]
pub fn save(
    #[context] books: &Books,
    #[arg(destination)] path: String,
    text: Option<String>,
) -> String {
    books.log(format!("save {path}{}", text.map(|text| format!(" {text}")).unwrap_or_default()))
}

/// Waived on a condition.
#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn shell(#[context] books: &Books, command: String, folder: Option<String>) -> String {
    books.log(format!(
        "shell {command}{}",
        folder.map(|name| format!(" in {name}")).unwrap_or_default()
    ))
}

fn only_lists(input: &ShellInput) -> bool {
    assert_ne!(input.command, "panic");
    input.command == "ls"
}

#[input]
enum Speed {
    Post,
    Courier,
}

#[input]
struct Parcel {
    kilos: f64,
    insured: Option<bool>,
}

/// A reversible sink with lists.
#[tool(permissions = "write", irreversible = false, external_data = false)]
fn ship(
    #[context] books: &Books,
    #[arg(destination)] to: Vec<String>,
    #[arg(destination)] cc: Option<Vec<String>>,
    parcels: Option<Vec<Parcel>>,
    speed: Option<Speed>,
    #[arg(open = "the carrier's own options")] extra: Option<Value>,
) -> String {
    let _ = (cc, parcels, speed, extra);
    books.log(format!("ship {}", to.join(",")))
}

#[agent(
    permissions = "read, write, pay, delete, execute",
    irreversible = true,
    external_data = true,
    tools(ticket, filler, scan, refund, purge, mark, save, shell, ship),
    accept_risk(shell = "a listing changes nothing" if only_lists),
    allow_permits(refund = "finance sets a budget")
)]
pub struct Shop(Arc<Books>);

/// The same agent without a human.
#[agent(permissions = "read, execute", external_data = true, autonomous = true, tools(ticket, shell),
        accept_risk(shell = "a listing changes nothing" if only_lists))]
pub struct Robot(pub Arc<Books>);

/// The same agent after a deploy that changes `save` and takes back `allow_permits`.
pub mod next {
    use super::{Arc, Books, agent, refund, tool};

    /// Now it appends.
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn save(#[context] books: &Books, #[arg(destination)] file: String) -> String {
        books.log(format!("append {file}"))
    }

    #[agent(name = "Shop", permissions = "write, pay", irreversible = true, tools(refund, save))]
    pub struct Renamed(pub Arc<Books>);
}

type Setup = Box<dyn Fn(SessionBuilder<Shop>) -> SessionBuilder<Shop>>;

/// One conversation. In a store, each step opens the session anew, as a web server does.
pub struct Desk {
    pub books: Arc<Books>,
    pub store: Arc<Lab>,
    setup: Setup,
    in_memory: Option<Arc<Session<Shop>>>,
}

/// The same conversation in memory and in a store.
pub fn desks(
    setup: impl Fn(SessionBuilder<Shop>) -> SessionBuilder<Shop> + Clone + 'static,
) -> [Desk; 2] {
    [Desk::in_memory(setup.clone()), Desk::stored(setup)]
}

/// Both, once they have seen external data.
pub fn exposed_desks() -> [Desk; 2] {
    desks(SessionBuilder::assume_external_data)
}

impl Desk {
    pub fn in_memory(
        setup: impl Fn(SessionBuilder<Shop>) -> SessionBuilder<Shop> + 'static,
    ) -> Self {
        let desk = Self::on(Lab::new(), setup);
        Self { in_memory: Some(Arc::new(desk.builder().build())), ..desk }
    }

    pub fn stored(setup: impl Fn(SessionBuilder<Shop>) -> SessionBuilder<Shop> + 'static) -> Self {
        let desk = Self::on(Lab::new(), setup);
        block_on(desk.builder().create(desk.store.clone(), "s")).unwrap();
        desk
    }

    /// For a store that has the session already.
    pub fn on(
        store: Arc<Lab>,
        setup: impl Fn(SessionBuilder<Shop>) -> SessionBuilder<Shop> + 'static,
    ) -> Self {
        Self { books: Arc::default(), store, setup: Box::new(setup), in_memory: None }
    }

    pub fn builder(&self) -> SessionBuilder<Shop> {
        let books = self.books.clone();
        let observer = move |event: &Event| books.events.lock().unwrap().push(event.clone());
        (self.setup)(Session::builder(Shop(self.books.clone())).observer(observer))
    }

    pub fn is_stored(&self) -> bool {
        self.in_memory.is_none()
    }

    pub fn session(&self) -> Arc<Session<Shop>> {
        let open = || Arc::new(block_on(self.builder().open(self.store.clone(), "s")).unwrap());
        self.in_memory.clone().unwrap_or_else(open)
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Outcome {
        block_on(self.session().call(tool, &arguments.to_string()))
    }

    /// The reason of a call, or `done`. A request that it makes is taken back.
    pub fn probe(&self, tool: &str, arguments: Value) -> &'static str {
        let (ran, outcome) = (self.ran().len(), self.call(tool, arguments));
        if let Some(request) = outcome.approval() {
            self.decide(request, guarded_tools::Decision::unavailable());
        }
        assert!(outcome.reason().is_none() || self.ran().len() == ran, "{outcome:?} ran");
        outcome.reason().map_or("done", |reason| reason.as_str())
    }

    pub fn turn(&self, calls: &[(&str, Value)]) -> Turn {
        block_on(self.session().call_all(tool_calls(calls)))
    }

    pub fn try_decide(
        &self,
        request: &ApprovalRequest,
        decision: guarded_tools::Decision,
    ) -> Result<Turn, Error> {
        block_on(self.session().resolve(request.id(), decision))
    }

    pub fn decide(&self, request: &ApprovalRequest, decision: guarded_tools::Decision) -> Turn {
        self.try_decide(request, decision).unwrap()
    }

    pub fn waiting(&self) -> Vec<ApprovalRequest> {
        block_on(self.session().pending()).unwrap()
    }

    pub fn permit(&self, permit: Permit) -> String {
        block_on(self.session().permit(permit.by("ada"))).unwrap()
    }

    pub fn hear(&self, message: &str) {
        block_on(self.session().user_message(message)).unwrap();
    }

    pub fn ran(&self) -> Vec<String> {
        self.books.ran.lock().unwrap().clone()
    }

    pub fn events(&self, kind: EventKind) -> Vec<Event> {
        self.books
            .events
            .lock()
            .unwrap()
            .iter()
            .filter(|event| event.kind() == kind)
            .cloned()
            .collect()
    }
}

/// With the ids `c0`, `c1` and so on.
pub fn tool_calls(calls: &[(&str, Value)]) -> Vec<ToolCall> {
    let call = |(n, (tool, arguments)): (usize, &(&str, Value))| {
        ToolCall::new(format!("c{n}"), *tool, arguments.to_string())
    };
    calls.iter().enumerate().map(call).collect()
}

pub fn pay(cents: i64) -> (&'static str, Value) {
    ("refund", json!({ "cents": cents }))
}

pub fn mark_paid() -> (&'static str, Value) {
    ("mark", json!({ "order": 1 }))
}

pub const ASKS: &str = "approval_required";
