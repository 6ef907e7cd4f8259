//! Tools that use every type and rule. Each logs what it received.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use guarded_tools::{Outcome, Reason, Session, Status, agent, block_on, capability, input, tool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::real;

#[capability(permissions = "none")]
#[derive(Default)]
pub struct Log(pub Mutex<Vec<Value>>);

impl Log {
    pub fn push(&self, received: Value) {
        self.0.lock().unwrap().push(received);
    }
}

/// How urgent it is.
#[input]
#[derive(Serialize, Default)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Low,
    #[default]
    Normal,
    /// Wakes someone up.
    VeryHigh,
}

/// A stock number.
#[input]
#[derive(Serialize)]
pub struct Sku(#[arg(pattern = "[A-Z]{2}-[0-9]+", max_len = 6)] String);

#[input]
#[derive(Serialize)]
pub struct Item {
    sku: Sku,
    #[arg(min = 1, max = 9, default = 1)]
    count: u8,
}

#[input]
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Delivery {
    Pickup,
    /// By post.
    Post {
        #[arg(min_len = 2, max_len = 5)]
        city: String,
        gift: Option<Item>,
        weight: Option<f64>,
    },
}

#[input]
#[derive(Serialize)]
pub struct Order {
    #[arg(min_items = 1, max_items = 2)]
    items: Vec<Item>,
    delivery: Option<Delivery>,
    #[arg(default)]
    priority: Priority,
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn order(#[context] log: &Log, order: Order) {
    log.push(json!(order));
}

const MOST: i32 = 100;

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn numbers(
    #[context] log: &Log,
    byte: Option<u8>,
    big: Option<u64>,
    signed: Option<i64>,
    #[arg(min = -MOST, max = MOST)] bounded: Option<i32>,
    #[arg(min = 0, max = 0.1)] single: Option<f32>,
    #[arg(min = -1.5)] double: Option<f64>,
) {
    log.push(json!({
        "byte": byte, "big": big, "signed": signed, "bounded": bounded,
        "single": single.map(|single| single.to_string()), "double": double,
    }));
}

#[tool(
    permissions = "none",
    irreversible = false,
    external_data = false,
    at_least_one(tags, grid, flag)
)]
pub fn lists(
    #[context] log: &Log,
    #[arg(max_items = 2, min_len = 1, max_len = 3)] tags: Option<Vec<String>>,
    #[arg(min_items = 1, max_items = 2, max = 5)] grid: Option<Vec<Vec<Option<u16>>>>,
    #[arg(rename = "isOn")] flag: Option<bool>,
) {
    log.push(json!({ "tags": tags, "grid": grid, "flag": flag }));
}

fn one_line(text: &str) -> Result<(), &'static str> {
    if text.contains('\n') { Err("one line") } else { Ok(()) }
}

fn sorted(values: &[u8]) -> Result<(), &'static str> {
    if values.is_sorted() { Ok(()) } else { Err("ascending numbers") }
}

const FOLDER: &str = "inbox";

/// The rules that JSON Schema cannot state.
#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn texts(
    #[context] log: &Log,
    #[arg(trim, min_len = 1, max_len = 4, check = one_line)] title: Option<&str>,
    #[arg(default = FOLDER)] folder: &str,
    #[arg(parse, trim, default)] hosts: Vec<IpAddr>,
    #[arg(check = sorted, default = vec![1, 2])] steps: Vec<u8>,
    #[arg(pattern = "a|b")] either: Option<String>,
) {
    log.push(json!({ "title": title, "folder": folder, "hosts": hosts, "steps": steps, "either": either }));
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn nothing(#[context] log: &Log) {
    log.push(json!({}));
}

#[agent(
    permissions = "none",
    tools(
        order,
        numbers,
        lists,
        texts,
        nothing,
        real::update,
        real::plain,
        real::unions,
        real::open,
        real::typed,
        real::mistaken,
    )
)]
pub struct Everything(pub Arc<Log>);

/// The outcome, and what the function received if it ran.
pub fn call(tool: &str, arguments: &str) -> (Outcome, Option<Value>) {
    let log = Arc::new(Log::default());
    let outcome = block_on(Session::new(Everything(log.clone())).call(tool, arguments));
    let mut received = log.0.lock().unwrap();
    assert!(received.len() <= 1);
    (outcome, received.pop())
}

#[track_caller]
pub fn received(tool: &str, arguments: &str) -> Value {
    let (outcome, received) = call(tool, arguments);
    assert_eq!(outcome.status(), Status::Done, "{arguments}: {outcome:?}");
    received.unwrap()
}

/// Asserts that the function did not run, and returns the model's text as JSON.
#[track_caller]
pub fn refusal(tool: &str, arguments: &str, reason: Reason) -> Value {
    let (outcome, received) = call(tool, arguments);
    let verdict = (outcome.status(), outcome.reason(), received);
    assert_eq!(verdict, (Status::Refused, Some(reason), None), "{arguments:.200}: {outcome:?}");
    outcome.text().parse().unwrap()
}

/// Like [`refusal`], for exactly one problem at `path`.
#[track_caller]
pub fn refused_at(tool: &str, arguments: &str, reason: Reason, path: &str) {
    let text = refusal(tool, arguments, reason);
    let paths: Vec<_> = text["problems"].as_array().unwrap().iter().map(|p| &p["path"]).collect();
    assert_eq!(paths, [path], "{text}");
}

/// An order of one item, with this `delivery`.
pub fn delivered(delivery: &str) -> String {
    format!(r#"{{"order":{{"items":[{{"sku":"AB-1"}}],"delivery":{delivery}}}}}"#)
}
