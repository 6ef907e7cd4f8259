//! Holds the `output` of a stream's last event against the items that were streamed.
//!
//! Some servers leave items out of it, and some give its calls new ids.

use std::collections::{HashMap, HashSet};

use crate::Error;
use crate::provider::common::arguments::{Arguments, normal_form};
use crate::provider::common::draft::Draft;
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

pub(super) struct Item {
    pub position: u64,
    pub draft: Draft,
    pub is_done: bool,
    /// The pieces of a call's arguments.
    pub pieces: Arguments,
    kind: String,
    call: Call,
}

/// What tells calls apart. It is empty for another kind of item.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Call {
    id: String,
    name: String,
    /// In their normal form.
    arguments: String,
}

/// The ways to know a call again, from the surest to the weakest.
const LIKENESSES: [fn(&Call) -> [&str; 3]; 4] = [
    |call| [&call.id, &call.name, &call.arguments],
    |call| [&call.id, &call.name, ""],
    |call| ["", &call.name, &call.arguments],
    |call| ["", &call.name, ""],
];

impl Item {
    pub fn read(position: u64, raw: Raw, is_done: bool) -> Result<Self, Error> {
        let fields = Fields::of(raw, "an output item")?;
        let (kind, pieces, call) = (fields.read("type")?, Arguments::default(), Call::default());
        let mut item = Self { position, draft: raw.into(), is_done, pieces, kind, call };
        if item.is_call() {
            let text = |raw: Raw| wire::string(raw).unwrap_or_else(|| raw.get().to_owned());
            item.call = Call {
                id: fields.read_or_default("call_id")?,
                name: fields.read_or_default("name")?,
                arguments: normal_form(&fields.get("arguments").map(text).unwrap_or_default()),
            };
        }
        Ok(item)
    }

    pub fn is_call(&self) -> bool {
        self.kind == "function_call"
    }

    /// Gives a call with no arguments those that were streamed for it.
    fn fill(&mut self, arguments: Option<Draft>) -> Result<(), Error> {
        if let Some(arguments) = arguments.filter(|_| self.call.arguments == "{}") {
            let json = arguments.to_string();
            let form = normal_form(&serde_json::from_str::<String>(&json).unwrap_or(json));
            if form != "{}" {
                self.call.arguments = form;
                *self.draft.at("arguments")? = arguments;
            }
        }
        Ok(())
    }
}

/// `listed`, with each streamed call that it lacks. The flag is false if such a call is not done.
pub(super) fn complete(
    mut listed: Vec<Item>,
    mut streamed: Vec<Item>,
) -> Result<(Draft, bool), Error> {
    for item in &mut streamed {
        item.fill(item.pieces.quoted())?;
    }
    let (calls, others) = streamed.into_iter().partition(Item::is_call);
    let mut missing = unlisted(once_each(calls), &mut listed)?;
    let is_whole = missing.iter().all(|call| call.is_done);
    // A call needs the reasoning that led to it.
    if listed.is_empty() || !missing.is_empty() {
        let kinds: HashSet<_> = listed.iter().map(|item| &item.kind).collect();
        missing.extend(others.into_iter().filter(|item: &Item| !kinds.contains(&item.kind)));
    }
    missing.sort_by_key(|item| item.position);

    let (mut output, mut listed) = (Vec::new(), listed.into_iter());
    for item in missing {
        let before = usize::try_from(item.position).unwrap_or(usize::MAX);
        output.extend(listed.by_ref().take(before.saturating_sub(output.len())));
        output.push(item);
    }
    Ok((output.into_iter().chain(listed).map(|item| item.draft).collect(), is_whole))
}

/// Without the copies of a call, and without a call that began again under the same id.
fn once_each(mut calls: Vec<Item>) -> Vec<Item> {
    let done = calls.iter().filter(|item| item.is_done);
    let done: HashSet<_> = done.map(|item| item.call.id.clone()).collect();
    let mut seen = HashSet::new();
    calls.retain(|Item { call, is_done, .. }| {
        call.id.is_empty() || (*is_done || !done.contains(&call.id)) && seen.insert(call.clone())
    });
    calls
}

/// The streamed calls that no listed call stands for.
fn unlisted(mut streamed: Vec<Item>, listed: &mut [Item]) -> Result<Vec<Item>, Error> {
    let mut unpaired: Vec<_> = listed.iter_mut().filter(|item| item.is_call()).collect();
    for likeness in LIKENESSES {
        let key = |item: &Item| likeness(&item.call).map(str::to_owned);
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for item in unpaired.into_iter().rev() {
            alike.entry(key(item)).or_default().push(item);
        }
        for mut item in std::mem::take(&mut streamed) {
            match alike.get_mut(&key(&item)).and_then(Vec::pop) {
                Some(twin) => twin.fill(item.draft.fields()?.remove("arguments"))?,
                None => streamed.push(item),
            }
        }
        unpaired = alike.into_values().flatten().collect();
        unpaired.sort_by_key(|item| item.position);
    }
    Ok(streamed)
}
