//! Joins the pieces of a call's arguments, less what a gateway repeats.
//!
//! Gateways open with `{}`, send all the text so far in each piece, or send the whole again at the
//! end. Pieces that add up to one object as they came are never changed.

use serde_json::{Deserializer, Value};

use super::draft::Draft;
use super::literal::Literal;
use super::size::{self, Scanner};
use super::wire::{self, Raw};

/// How much longer than a piece the doubtful repeats before it may be. The limits on a response do
/// not count them.
const MAX_DOUBTFUL_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Arguments {
    /// The inside of a JSON string. The escapes stay, so a surrogate pair may span two pieces.
    text: String,
    /// The text that later pieces began with again. It may be no repeat: in `{"a":{"a":1}}` the
    /// inner object starts as the outer one does.
    doubtful: String,
    /// Whether so much came again that it is no longer in doubt.
    has_repeated: bool,
    has_begun: bool,
    scanner: Scanner,
}

impl Arguments {
    /// A piece is a string, or from some servers the object itself.
    pub fn add(&mut self, piece: Raw) {
        let quoted = match piece.get() {
            "null" => return,
            json if json.starts_with('"') => json,
            json => &Value::from(json).to_string(),
        };
        let piece = &quoted[1..quoted.len() - 1];
        if piece.starts_with('{')
            && !self.text.is_empty()
            && (self.text == "{}" || piece.starts_with(&self.text))
        {
            self.start_again(piece.len());
        }
        self.has_begun = true;
        self.text.push_str(piece);
        // Half a surrogate pair does not decode, and the scanner needs only the punctuation.
        let decodable = quoted.replace(r"\ud", r"\u1").replace(r"\uD", r"\u1");
        self.scanner
            .feed(serde_json::from_str::<String>(&decodable).unwrap_or_default().as_bytes());
    }

    fn start_again(&mut self, piece_bytes: usize) {
        if self.text != "{}" {
            self.doubtful.push_str(&self.text);
        }
        self.has_repeated |= self.doubtful.len() > piece_bytes + MAX_DOUBTFUL_BYTES;
        if self.has_repeated {
            self.doubtful = String::new();
        }
        (self.text, self.scanner) = Default::default();
    }

    /// The bytes so far, with their escapes.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether an object has begun and ended.
    pub fn is_closed(&self) -> bool {
        self.scanner.is_closed()
    }

    /// Whether `piece` goes on from complete arguments: it replaces `{}`, or repeats them exactly.
    pub fn is_restated_by(&self, piece: &str) -> bool {
        self.text == "{}" || piece.get(1..piece.len() - 1) == Some(&self.text)
    }

    /// Whether `piece`, which opens an object, is the next value, and does not begin a copy.
    pub fn awaits(&self, piece: &str) -> bool {
        let piece = piece.get(1..piece.len() - 1).unwrap_or_default();
        self.scanner.awaits_value() && !self.text.starts_with(piece)
    }

    /// The arguments as a JSON string. `None` if no piece came.
    pub fn quoted(&self) -> Option<Draft> {
        let decode = |quoted: &str| serde_json::from_str::<String>(quoted).ok();
        let as_sent = format!("\"{}{}\"", self.doubtful, self.text);
        if decode(&as_sent).is_some_and(|text| wire::is_object(&text)) {
            return Some(Draft::Json(as_sent));
        }
        let quoted = format!("\"{}\"", self.text);
        let once = decode(&quoted).and_then(|text| only_object(&text).map(Draft::string));
        self.has_begun.then(|| once.unwrap_or(Draft::Json(quoted)))
    }
}

/// The object of a text that has only copies of it and `{}`.
fn only_object(text: &str) -> Option<&str> {
    let mut only: Option<(&str, String)> = None;
    for value in Deserializer::from_str(text).into_iter::<Raw>() {
        let json = value.ok().filter(|raw| raw.get().starts_with('{'))?.get();
        let form = normal_form(json);
        match &only {
            Some((_, known)) if *known == form || form == "{}" => {}
            Some((_, known)) if known != "{}" => return None,
            _ => only = Some((json, form)),
        }
    }
    only.map(|(json, _)| json)
}

/// The same text for the same arguments, however they are spaced, ordered and escaped. No arguments
/// are `{}`.
pub(crate) fn normal_form(arguments: &str) -> String {
    if arguments.trim().is_empty() {
        return "{}".to_owned();
    }
    let literal =
        size::check_values(arguments).ok().and_then(|()| serde_json::from_str(arguments).ok());
    literal.map_or_else(
        || arguments.to_owned(),
        |literal: Literal| {
            let mut value = Value::from(literal);
            value.sort_all_objects();
            value.to_string()
        },
    )
}
