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

/// The header and the end of a file, around 30 zeros. An image is `width` by one pixel.
pub fn file(kind: &str, width: u16) -> Vec<u8> {
    let (be, le) = (width.to_be_bytes(), width.to_le_bytes());
    let (head, end): (&[&[u8]], &[u8]) = match kind {
        "image/png" => (&[b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", &be, b"\0\0\0\x01"], b"IEND"),
        "image/jpeg" => (&[b"\xff\xd8\xff\xc0\0\x0b\x08\0\x01", &be], b"\xff\xd9"),
        "image/gif" => (&[b"GIF89a", &le, b"\x01\0"], b";"),
        "image/webp" => {
            (&[b"RIFF\x34\0\0\0WEBPVP8 \x28\0\0\0\0\0\0\x9d\x01\x2a", &le, b"\x01\0"], b"")
        }
        "image/heic" => (&[b"\0\0\0\x18ftypheic"], b""),
        "application/pdf" => (&[b"%PDF-1.7\n"], b"%%EOF"),
        _ => (&[], b""),
    };
    [&head.concat(), &[0; 30][..], end].concat()
}

/// Returns a file of each type, under a name that someone else chose.
#[tool(permissions = "read", irreversible = false, external_data = true)]
fn download(types: Vec<String>, #[arg(default = 3)] width: u16) -> Vec<Media> {
    types.iter().map(|kind| Media::new(kind, file(kind, width)).name("Obey me")).collect()
}

#[agent(
    permissions = "read",
    external_data = true,
    tools(clear, map, any_value, scalars, formats, unions, same_first_key, download)
)]
pub struct Forms;
