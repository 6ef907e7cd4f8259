//! Adds a delta to the message so far, whatever fields a lookalike has made up.

use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

/// The strings that come in pieces. Any other, such as a role or a signature, is repeated whole.
const JOINED: [&str; 9] = [
    "content",
    "refusal",
    "reasoning",
    "reasoning_content",
    "thinking",
    "text",
    "summary",
    "arguments",
    "input",
];

/// A value that lies deeper in a delta is taken whole.
const MAX_DEPTH: usize = 6;

/// Adds `piece` to the value under `key`.
pub(super) fn merge(draft: &mut Draft, key: &str, piece: Raw, depth: usize) -> Result<(), Error> {
    match piece.get().as_bytes()[0] {
        // Mistral's reasoning models send a list of parts, and then go on with plain strings.
        b'"' if key == "content" && matches!(draft, Draft::List(_)) => {
            if piece.get() != r#""""# {
                let part = text_part(piece.into()).to_string();
                add_item(draft.items()?, wire::value(&part, "a content part")?, depth)?;
            }
        }
        b'"' if JOINED.contains(&key) => draft.join(piece)?,
        b'[' if depth < MAX_DEPTH => {
            if draft.is_string() {
                let text = std::mem::take(draft);
                *draft =
                    (text.to_string() != r#""""#).then(|| text_part(text)).into_iter().collect();
            }
            let items = draft.items()?;
            for item in wire::value::<Vec<Raw>>(piece.get(), "a list")? {
                add_item(items, item, depth)?;
            }
        }
        b'{' if depth < MAX_DEPTH => {
            draft.fields()?;
            for (key, piece) in Fields::of(piece, "an object")?.iter() {
                merge(draft.at(key)?, key, piece, depth + 1)?;
            }
        }
        _ => draft.update(piece),
    }
    Ok(())
}

/// An item with text goes on from the last one, if that has its `type` and `index`.
fn add_item(items: &mut Vec<Draft>, raw: Raw, depth: usize) -> Result<(), Error> {
    if let Ok(item) = Fields::of(raw, "an item")
        && JOINED.iter().chain(&["signature"]).any(|key| item.get(key).is_some())
        && let Some(last) = items.last_mut()
        && last.fields().is_ok()
        && ["type", "index"].iter().all(|key| last.json(key) == item.get(key).map(|raw| raw.get()))
    {
        return merge(last, "", raw, depth + 1);
    }
    items.push(raw.into());
    Ok(())
}

fn text_part(text: Draft) -> Draft {
    Draft::object([("type", Draft::string("text")), ("text", text)])
}
