//! A tool with paths, mirrors, bounded `parse` types and renamed keys. Its body checks its rules
//! again.

use std::collections::{BTreeSet, HashSet};
use std::net::Ipv4Addr;
use std::num::{NonZeroU8, TryFromIntError};
use std::path::PathBuf;

use guarded_tools::{input, tool};
use serde::Serialize;
use serde_json::json;

use crate::desk::Runs;

#[input]
pub struct Guests(#[arg(max = 300)] u16);

impl TryFrom<Guests> for NonZeroU8 {
    type Error = TryFromIntError;

    fn try_from(Guests(count): Guests) -> Result<Self, Self::Error> {
        u8::try_from(count)?.try_into()
    }
}

#[input]
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Room {
    Any,
    SeaView { floor: u8 },
}

const FIRST: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 1);
const LAST: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 9);

/// Waits for approval, so what is shown is what runs.
#[tool(permissions = "send", irreversible = true, external_data = false)]
pub fn book(
    #[context] runs: &Runs,
    #[arg(max_len = 6)] file: Option<PathBuf>,
    #[arg(min_items = 1, max_len = 2)] tags: Option<HashSet<String>>,
    #[arg(one_of("slow", "fast"))] speed: Option<String>,
    #[arg(parse, format = "ipv4", min = "10.0.0.1", max = "10.0.0.9")] host: Option<Ipv4Addr>,
    #[arg(from = Guests)] guests: Option<Vec<NonZeroU8>>,
    #[arg(destination, rename = "first-choice")] room: Option<Room>,
) {
    assert!(file.iter().all(|file| file.to_string_lossy().chars().count() <= 6));
    assert!(tags.iter().all(|tags| !tags.is_empty()));
    assert!(tags.iter().flatten().all(|tag| tag.chars().count() <= 2));
    assert!(speed.iter().all(|speed| speed == "slow" || speed == "fast"));
    assert!(host.is_none_or(|host| (FIRST..=LAST).contains(&host)));
    let tags = tags.map(BTreeSet::from_iter);
    runs.push(json!({
        "file": file, "tags": tags, "speed": speed, "host": host, "guests": guests,
        "first-choice": room,
    }));
}
