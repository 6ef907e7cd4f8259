//! Sorts the pieces of Chat Completions' tool calls into calls.
//!
//! OpenAI gives each call an `index` of its own. Some lookalikes give every call the same one, or
//! none, so a piece with a name can also begin a call where there is one already.

use std::collections::HashMap;

use super::merge::merge;
use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::fields::Fields;
use crate::provider::common::size::Scanner;
use crate::provider::common::wire::{self, Raw};

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<Call>,
    /// The position of the latest call with each index.
    latest: HashMap<u64, usize>,
}

#[derive(Default)]
struct Call {
    /// All but the function.
    draft: Draft,
    function: Draft,
    arguments: Scanner,
}

/// What a piece says about its call. Empty strings count as absent.
struct Piece<'a> {
    id: Option<&'a str>,
    name: Option<&'a str>,
    arguments: Option<&'a str>,
}

enum Relation {
    GoesOn,
    Repeats,
    Follows,
}

impl Calls {
    pub fn add(&mut self, fields: &Fields) -> Result<(), Error> {
        let function =
            fields.get("function").map(|raw| Fields::of(raw, "a function")).transpose()?;
        let of_function = |key| present(function.as_ref()?.get(key));
        let piece = Piece {
            id: present(fields.get("id")),
            name: of_function("name"),
            arguments: of_function("arguments"),
        };
        let index: Option<u64> = fields.read_or_default("index")?;
        let known = match index {
            Some(index) => self.latest.get(&index).copied(),
            None => self.calls.len().checked_sub(1),
        };
        let position = match known.map(|position| (position, self.calls[position].relate(&piece))) {
            Some((position, Relation::GoesOn)) => position,
            Some((_, Relation::Repeats)) => return Ok(()),
            Some((_, Relation::Follows)) | None => {
                self.latest.extend(index.map(|index| (index, self.calls.len())));
                self.calls.push(Call::default());
                self.calls.len() - 1
            }
        };
        self.calls[position].add(fields, function.as_ref())
    }

    pub fn list(&self) -> Draft {
        let whole = |call: &Call| {
            let mut draft = call.draft.clone();
            if let Ok(function) = draft.at("function") {
                *function = call.function.clone();
            }
            draft.closed()
        };
        self.calls.iter().map(whole).collect()
    }
}

impl Call {
    fn relate(&self, piece: &Piece) -> Relation {
        let id = self.draft.json("id").filter(|id| *id != r#""""#);
        let same_name = piece.name == self.function.json("name");
        let same_arguments = piece.arguments == self.function.json("arguments");
        match piece.id.zip(id).map(|(new, old)| new == old) {
            _ if piece.name.is_none() => Relation::GoesOn,
            Some(false) => Relation::Follows,
            _ if !self.arguments.is_closed() => Relation::GoesOn,
            // A call that is sent again whole, after its pieces, must not run twice.
            Some(true) if same_name && same_arguments => Relation::Repeats,
            _ if same_name && piece.arguments.is_none() => Relation::GoesOn,
            _ => Relation::Follows,
        }
    }

    fn add(&mut self, fields: &Fields, function: Option<&Fields>) -> Result<(), Error> {
        for (key, piece) in fields.iter().filter(|(key, _)| !matches!(*key, "index" | "function")) {
            merge(self.draft.at(key)?, key, piece, 1)?;
        }
        for (key, piece) in function.into_iter().flat_map(Fields::iter) {
            let is_repeated = self.function.json(key) == Some(piece.get());
            let field = self.function.at(key)?;
            match key {
                "name" if is_repeated => {}
                "name" => field.join(piece)?,
                "arguments" if piece.get().starts_with(['"', 'n']) => {
                    field.join(piece)?;
                    self.arguments.feed(wire::string(piece).unwrap_or_default().as_bytes());
                }
                "arguments" if present_in(field) => {
                    return Err(wire::malformed("a call's arguments come twice"));
                }
                "arguments" => {
                    field.update(piece);
                    self.arguments.feed(piece.get().as_bytes());
                }
                _ => field.update(piece),
            }
        }
        Ok(())
    }
}

fn present(raw: Option<Raw<'_>>) -> Option<&str> {
    raw.map(|raw| raw.get()).filter(|json| *json != r#""""#)
}

fn present_in(field: &Draft) -> bool {
    matches!(field, Draft::Json(json) if json != r#""""#)
}
