//! Thirty tools with every type and rule between them.

#![allow(dead_code, unused_variables, clippy::too_many_arguments)]

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use guarded_tools::{Agent, Session, ToolError, ToolInfo, agent, capability, input, tool};

/// Counts the calls that reach `add`.
#[capability(permissions = "none")]
#[derive(Default)]
pub struct Runs(AtomicUsize);

impl Runs {
    pub fn count(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// Add two numbers.
#[tool(permissions = "none", irreversible = false, external_data = false)]
fn add(#[context] runs: &Runs, a: u8, b: u8) -> u16 {
    runs.0.fetch_add(1, Ordering::SeqCst);
    u16::from(a) + u16::from(b)
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn no_arguments() {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn repeat(text: &str, #[arg(default = 1)] times: usize) -> String {
    text.repeat(times)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn fail() -> Result<(), ToolError> {
    Err(ToolError::visible("out of stock"))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn numbers(
    byte: u8,
    small: i16,
    count: u32,
    id: u64,
    offset: i64,
    #[arg(min = 1, max = 10)] rating: u32,
    #[arg(max = 10_000_000_000_000_000)] huge: u64,
    #[arg(min = 0.1, max = 0.9)] share: f32,
    real: f64,
    flag: bool,
) {
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn strings(
    /// What to call it.
    #[arg(trim, min_len = 1, max_len = 80)]
    title: String,
    #[arg(pattern = "[A-Z]-[0-9]+")] code: &str,
    #[arg(pattern = r".*\bplease\b.*")] request: String,
    #[arg(parse)] address: Ipv4Addr,
    #[arg(rename = "description", check = is_calm)] text: String,
) {
}

#[allow(clippy::ptr_arg)]
fn is_calm(text: &String) -> Result<(), &'static str> {
    if text.contains('!') { Err("no exclamation marks") } else { Ok(()) }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn lists(
    #[arg(min_items = 2, max_items = 5, max_len = 10)] tags: Vec<String>,
    #[arg(min_items = 1)] some: Vec<bool>,
    #[arg(max_items = 3)] grid: Vec<Vec<u8>>,
    gaps: Vec<Option<String>>,
) {
}

#[input]
enum Priority {
    Low,
    /// Wakes someone.
    High,
}

/// Where something is.
#[input]
enum Place {
    Online,
    /// A street address.
    Street {
        city: String,
        floor: Option<i8>,
    },
    Office {
        city: String,
    },
}

/// An article number.
#[input]
struct Sku(#[arg(max_len = 12)] String);

#[input]
struct Line {
    sku: Sku,
    #[arg(min = 1, default = 1)]
    quantity: u16,
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn order(#[arg(min_items = 1)] lines: Vec<Line>, priority: Priority) {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn optionals(
    note: Option<String>,
    priority: Option<Priority>,
    line: Option<Line>,
    tags: Option<Vec<String>>,
    #[arg(default = 20, max = 100)] limit: u8,
    #[arg(default = "en")] language: String,
) {
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn meet(at: Place, fallback: Option<Place>) {}

/// Change a name or a note.
#[tool(
    permissions = "write",
    irreversible = false,
    external_data = false,
    at_least_one(name, note)
)]
fn update(name: Option<String>, note: Option<String>) {}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn read_inbox() -> &'static str {
    r##"{"$ref": "#/a"}"##
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn fetch(#[arg(destination)] url: String) {}

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn send() {}

#[tool(permissions = "delete", irreversible = true, external_data = false)]
fn delete() {}

#[input]
enum Screen {
    #[arg(rename = "13\"")]
    Small,
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn quoted_enum(screen: Screen) {}

macro_rules! nest {
    ($last:ident) => { #[input] struct $last { leaf: bool } };
    ($outer:ident $inner:ident $($rest:ident)*) => {
        #[input] struct $outer { inner: $inner }
        nest!($inner $($rest)*);
    };
}

nest!(L10 L9 L8 L7 L6 L5 L4 L3 L2 L1);

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn ten_levels(inner: L9) {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn eleven_levels(inner: L10) {}

#[input]
struct Four {
    a: Option<bool>,
    b: Option<bool>,
    c: Option<bool>,
    d: Option<bool>,
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn twelve_optional(a: Four, b: Four, c: Vec<Four>) {}

#[input]
enum Either {
    Left { left: bool },
    Right { right: bool },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn four_unions(a: Either, b: Either, c: Vec<Either>, d: Vec<Option<bool>>) {}

macro_rules! plain {
    ($($name:ident)*) => {$(
        #[tool(permissions = "none", irreversible = false, external_data = false)]
        fn $name(text: String) {}
    )*};
}

plain!(p1 p2 p3 p4 p5 p6 p7 p8 p9 p10);

#[agent(
    permissions = "read, write, send, delete",
    irreversible = true,
    external_data = true,
    tools(
        add,
        no_arguments,
        repeat,
        fail,
        numbers,
        strings,
        lists,
        order,
        optionals,
        meet,
        update,
        read_inbox,
        fetch,
        send,
        delete,
        quoted_enum,
        ten_levels,
        eleven_levels,
        twelve_optional,
        four_unions,
        p1,
        p2,
        p3,
        p4,
        p5,
        p6,
        p7,
        p8,
        p9,
        p10
    )
)]
#[derive(Default)]
pub struct Wide {
    runs: Arc<Runs>,
}

pub fn session() -> (Session<Wide>, Arc<Runs>) {
    let runs = Arc::default();
    (Session::new(Wide { runs: Arc::clone(&runs) }), runs)
}

pub fn named(name: &str) -> ToolInfo {
    Wide::tools().into_iter().find(|tool| tool.name() == name).unwrap()
}
