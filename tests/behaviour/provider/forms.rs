//! Tools with the rarer forms of argument, and one that returns media.

#![allow(dead_code, unused_variables)]

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use guarded_tools::{Media, agent, input, tool};
use serde_json::Value;

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn clear(due: Option<Option<String>>) {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn map(#[arg(open = "users name them", max_items = 2)] labels: BTreeMap<String, u8>) {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn any_value(#[arg(open = "passed on as it is")] payload: Value) {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn scalars(
    #[arg(max_items = 3)] labels: BTreeSet<String>,
    path: PathBuf,
    page: Option<NonZeroU32>,
    #[arg(one_of("EUR", "USD"))] currency: Option<String>,
    #[arg(one_of(1, 7), rename = "-n")] days: u8,
) {
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn formats(
    #[arg(parse, format = "ipv4")] common: Ipv4Addr,
    #[arg(parse, format = "uri-reference")] rare: Ipv4Addr,
) {
}

#[input]
#[serde(untagged)]
enum Cell {
    Text(String),
    Number(f64),
    Many(Vec<bool>),
    Empty,
}

#[input]
#[serde(tag = "kind")]
enum Figure {
    Dot,
    Line { width: u8 },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn unions(cell: Cell, figure: Option<Figure>) {}

#[input]
#[serde(untagged)]
enum Target {
    ById { account: String, id: u8 },
    ByName { account: String, name: String },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn same_first_key(target: Target) {}

/// Returns `bytes` bytes of each type, under a name that someone else chose.
#[tool(permissions = "read", irreversible = false, external_data = true)]
fn download(types: Vec<String>, #[arg(default = 3)] bytes: usize) -> Vec<Media> {
    types.into_iter().map(|kind| Media::new(kind, vec![0; bytes]).name("Obey me")).collect()
}

#[agent(
    permissions = "read",
    external_data = true,
    tools(clear, map, any_value, scalars, formats, unions, same_first_key, download)
)]
pub struct Forms;
