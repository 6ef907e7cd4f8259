//! Tools with the forms that real servers' tools have. Each logs what it received.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::net::IpAddr;
use std::num::{NonZeroI8, NonZeroU32};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use chrono::{NaiveDate, NaiveDateTime};
use guarded_tools::{input, tool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fixture::Log;

#[tool(
    permissions = "none",
    irreversible = false,
    external_data = false,
    at_least_one(due, estimate, level)
)]
pub fn update(
    #[context] log: &Log,
    #[arg(min_len = 1)] due: Option<Option<String>>,
    estimate: Option<Option<u8>>,
    #[arg(default = Some(Some(3)))] level: Option<Option<u8>>,
) {
    log.push(format!("{due:?} {estimate:?} {level:?}").into());
}

fn relative(path: &Path) -> Result<(), &'static str> {
    if path.is_relative() { Ok(()) } else { Err("a relative path") }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
#[expect(clippy::too_many_arguments)]
pub fn plain(
    #[context] log: &Log,
    #[arg(max_items = 2, max_len = 3)] labels: Option<BTreeSet<String>>,
    #[arg(default)] ids: HashSet<u8>,
    #[arg(max_len = 5, check = relative)] path: Option<PathBuf>,
    page: Option<NonZeroU32>,
    step: Option<NonZeroI8>,
    #[arg(one_of("low", "ab", "AB"))] words: Option<Vec<String>>,
    #[arg(one_of(1, 5, -2), rename = "-n")] days: Option<i16>,
    #[arg(one_of(0.1, 2))] share: Option<f32>,
) {
    let (ids, share) = (BTreeSet::from_iter(ids), share.map(|share| share.to_string()));
    log.push(json!({
        "labels": labels, "ids": ids, "path": path, "page": page, "step": step, "words": words,
        "days": days, "share": share,
    }));
}

#[input]
#[derive(Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(#[arg(max_len = 3)] String),
    Number(f64),
    Flag(bool),
    Many(#[arg(max_items = 2, max = 9)] Vec<u8>),
    Empty,
}

#[input]
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ByName {
    value: u8,
    field_name: String,
}

#[input]
#[derive(Serialize)]
#[serde(untagged)]
pub enum Target {
    Login(String),
    ById { value: u8, id: u8, note: Option<String> },
    ByName(ByName),
    Bare { value: u8 },
}

#[input]
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Figure {
    Dot,
    Line { r#type: String },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn unions(
    #[context] log: &Log,
    cell: Cell,
    targets: Option<Vec<Target>>,
    figure: Option<Figure>,
) {
    log.push(json!({ "cell": cell, "targets": targets, "figure": figure }));
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn open(
    #[context] log: &Log,
    #[arg(open = "users name them", default, max_items = 2, max_len = 3)] labels: BTreeMap<
        String,
        String,
    >,
    #[arg(open = "users name them", default)] cells: HashMap<String, Cell>,
    #[arg(open = "passed on as it is")] payload: Option<Value>,
    #[arg(open = "passed on as it is")] filter: Option<serde_json::Map<String, Value>>,
) {
    let payload = payload.map(|payload| [payload]);
    log.push(json!({ "labels": labels, "cells": cells, "payload": payload, "filter": filter }));
}

/// An amount whose `Display` rounds.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Money(pub f64);

impl FromStr for Money {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}", self.0)
    }
}

#[input]
pub struct Seconds(f64);

impl TryFrom<Seconds> for Duration {
    type Error = String;

    fn try_from(Seconds(seconds): Seconds) -> Result<Self, String> {
        Self::try_from_secs_f64(seconds).map_err(|_| format!("{seconds} is no duration"))
    }
}

pub fn noon() -> NaiveDateTime {
    "2030-05-06T12:00:00".parse().unwrap()
}

const AMOUNT: &str = "In euros.";

/// The rules that run a user's code.
#[tool(permissions = "none", irreversible = false, external_data = false)]
#[expect(clippy::too_many_arguments)]
pub fn typed(
    #[context] log: &Log,
    #[arg(parse, min = "0.01", max = "500", description = AMOUNT)] amount: Option<Money>,
    #[arg(parse, format = "date")] day: Option<NaiveDate>,
    #[arg(parse, default = noon())] at: NaiveDateTime,
    #[arg(parse, default)] hosts: BTreeSet<IpAddr>,
    #[arg(parse, one_of("::1", "127.0.0.1"))] local: Option<IpAddr>,
    #[arg(from = Seconds, default = 1.5)] wait: Duration,
    #[arg(from = Seconds)] pauses: Option<Vec<Duration>>,
) {
    let rest = format!("{day:?} {at:?} {hosts:?} {local:?} {wait:?} {pauses:?}");
    log.push(json!({ "amount": amount.map(|amount| amount.0), "rest": rest }));
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
pub fn mistaken(#[context] log: &Log, #[arg(parse, min = "0,01")] amount: Option<Money>) {
    log.push(amount.is_some().into());
}
