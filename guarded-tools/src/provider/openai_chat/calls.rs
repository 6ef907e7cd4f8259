//! Sorts the pieces of Chat Completions' tool calls into calls.
//!
//! OpenAI gives each call an `index` of its own. Some lookalikes give every call the same one, or
//! none, or give each piece a new one.

use std::collections::{HashMap, HashSet};

use super::merge::merge;
use crate::Error;
use crate::provider::common::arguments::Arguments;
use crate::provider::common::draft::Draft;
use crate::provider::common::fields::Fields;
use crate::provider::common::reading::hash;
use crate::provider::common::wire::Raw;

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<Call>,
    /// The position of the latest call with each index.
    by_index: HashMap<u64, usize>,
    /// The position of the latest call with each id's hash. No limit counts an id that was replaced.
    by_id: HashMap<u64, usize>,
    /// The calls that have begun or grown since the last `finish_reason`.
    unconfirmed: HashSet<usize>,
}

#[derive(Default)]
struct Call {
    /// All but the function.
    draft: Draft,
    /// All but the arguments.
    function: Draft,
    arguments: Arguments,
    /// Whether it has a second index.
    has_moved: bool,
}

/// What a piece says about its call, as JSON. Empty strings count as absent.
struct Piece<'a> {
    index: Option<u64>,
    id: Option<&'a str>,
    name: Option<&'a str>,
    arguments: Option<&'a str>,
}

impl Calls {
    pub fn add(&mut self, fields: &Fields) -> Result<(), Error> {
        let function =
            fields.get("function").map(|raw| Fields::of(raw, "a function")).transpose()?;
        let of_function = |key| present(function.as_ref()?.get(key));
        let piece = Piece {
            index: fields.read_or_default("index")?,
            id: present(fields.get("id")),
            name: of_function("name"),
            arguments: of_function("arguments"),
        };
        let position = self.place(&piece)?;
        let call = &mut self.calls[position];
        let length = call.arguments.len();
        call.add(fields, function.as_ref())?;
        if call.arguments.len() != length {
            self.unconfirmed.insert(position);
        }
        Ok(())
    }

    /// The position of the call that `piece` belongs to, which may be a new one.
    fn place(&mut self, piece: &Piece) -> Result<usize, Error> {
        let latest = match piece.index {
            Some(index) => self.by_index.get(&index).copied(),
            None => self.calls.len().checked_sub(1),
        };
        let namesake = piece.id.and_then(|id| self.by_id.get(&hash(id)).copied());
        let mut call = Call::default();
        match (latest, namesake) {
            (Some(position), _) if self.calls[position].takes(piece) => return Ok(position),
            // The piece may be a copy that lacks the id. With the id, a copy is left out later.
            (Some(position), _) if piece.id.is_none() && self.calls[position].is_named(piece) => {
                if let Some(id) = self.calls[position].id() {
                    *call.draft.at("id")? = Draft::Json(id.to_owned());
                }
            }
            (None, Some(position))
                if piece.name.is_none() || self.calls[position].awaits(piece) =>
            {
                // Later pieces may have only this index. No limit counts indexes, so a call keeps two.
                if !std::mem::replace(&mut self.calls[position].has_moved, true) {
                    self.by_index.extend(piece.index.map(|index| (index, position)));
                }
                return Ok(position);
            }
            _ => {}
        }
        let position = self.calls.len();
        self.calls.push(call);
        self.by_index.extend(piece.index.map(|index| (index, position)));
        self.by_id.extend(piece.id.map(|id| (hash(id), position)));
        self.unconfirmed.insert(position);
        Ok(position)
    }

    /// Takes a `finish_reason`, which speaks for the calls so far.
    pub fn confirm(&mut self) {
        self.unconfirmed = HashSet::new();
    }

    /// A gateway also sends `[DONE]` when its own stream drops, so that finishes only a call with
    /// complete arguments.
    pub fn are_finished(&self, is_done: bool) -> bool {
        self.unconfirmed.iter().all(|call| is_done && self.calls[*call].arguments.is_closed())
    }

    pub fn list(&self) -> Draft {
        let whole = |call: &Call| {
            let (mut draft, mut function) = (call.draft.clone(), call.function.clone());
            if let Some(arguments) = call.arguments.quoted()
                && let Ok(place) = function.at("arguments")
            {
                *place = arguments;
            }
            if let Ok(place) = draft.at("function") {
                *place = function;
            }
            draft.closed()
        };
        self.calls.iter().map(whole).collect()
    }
}

impl Call {
    fn id(&self) -> Option<&str> {
        self.draft.json("id").filter(|id| *id != r#""""#)
    }

    fn is_named(&self, piece: &Piece) -> bool {
        piece.name == self.function.json("name")
    }

    /// Whether a piece at this call's index belongs to it.
    fn takes(&self, piece: &Piece) -> bool {
        match (piece.id.zip(self.id()), piece.arguments) {
            _ if piece.name.is_none() => true,
            (Some((new, old)), _) if new != old => false,
            _ if !self.arguments.is_closed() => true,
            _ if !self.is_named(piece) => false,
            (_, Some(arguments)) if opens_an_object(arguments) => {
                self.id().is_some() && self.arguments.is_restated_by(arguments)
            }
            _ => true,
        }
    }

    /// Whether a piece with this call's id, at a new index, goes on with its unfinished arguments.
    fn awaits(&self, piece: &Piece) -> bool {
        let is_open = self.arguments.len() > 0 && !self.arguments.is_closed();
        let goes_on = |arguments| !opens_an_object(arguments) || self.arguments.awaits(arguments);
        is_open && self.is_named(piece) && piece.arguments.is_some_and(goes_on)
    }

    fn add(&mut self, fields: &Fields, function: Option<&Fields>) -> Result<(), Error> {
        for (key, piece) in fields.iter().filter(|(key, _)| !matches!(*key, "index" | "function")) {
            merge(self.draft.at(key)?, key, piece, 1)?;
        }
        for (key, piece) in function.into_iter().flat_map(Fields::iter) {
            match key {
                "arguments" => self.arguments.add(piece),
                "name" if self.function.json(key) == Some(piece.get()) => {}
                "name" => self.function.at(key)?.join(piece)?,
                _ => self.function.at(key)?.update(piece),
            }
        }
        Ok(())
    }
}

fn present(raw: Option<Raw<'_>>) -> Option<&str> {
    raw.map(|raw| raw.get()).filter(|json| *json != r#""""#)
}

fn opens_an_object(arguments: &str) -> bool {
    arguments.trim_start_matches(['"', ' ']).starts_with('{')
}
