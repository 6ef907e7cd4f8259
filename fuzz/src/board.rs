//! A tool with cleared values, sets, unions and open values. Its body checks its rules again.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroI8;

use guarded_tools::{input, tool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::desk::Runs;

#[input]
#[derive(Serialize)]
#[serde(untagged)]
pub enum Owner {
    Login(#[arg(max_len = 4)] String),
    Ids(Vec<u8>),
    Team { role: u8, team: u8 },
    User { role: u8, user: Option<u8>, admin: bool },
    Nobody,
}

/// Waits for approval, so what is shown is what runs.
#[tool(permissions = "send", irreversible = true, external_data = false)]
#[expect(clippy::too_many_arguments)]
pub fn pin(
    #[context] runs: &Runs,
    due: Option<Option<u8>>,
    #[arg(max_items = 3)] tags: Option<BTreeSet<String>>,
    step: Option<NonZeroI8>,
    #[arg(one_of(1, 7))] days: Option<u8>,
    owner: Option<Owner>,
    #[arg(open = "to fuzz it", max_items = 2, max = 7)] scores: Option<BTreeMap<String, u8>>,
    #[arg(open = "to fuzz it")] extra: Option<Value>,
) {
    assert!(tags.iter().all(|tags| tags.len() <= 3));
    assert!(days.is_none_or(|days| days == 1 || days == 7));
    assert!(!matches!(&owner, Some(Owner::Login(login)) if login.chars().count() > 4));
    assert!(scores.iter().all(|scores| scores.len() <= 2 && scores.values().all(|&n| n <= 7)));
    runs.push(json!({
        "due": due, "tags": tags, "step": step, "days": days, "owner": owner, "scores": scores,
        "extra": extra,
    }));
}
