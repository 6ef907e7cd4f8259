//! The events of OpenAI's Responses API. The last one repeats the whole response.

use std::collections::HashMap;

use super::output::{self, Item};
use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::size;
use crate::provider::common::wire::Raw;

#[derive(Default)]
pub(super) struct Response {
    started: usize,
    finished: usize,
    /// Most deltas are not kept, but the response will have to hold them.
    delta_bytes: usize,
    /// The finished items, and the calls that have begun.
    items: Vec<Item>,
    /// For each position with an unfinished call, its place in `items`.
    open: HashMap<u64, usize>,
    end: Option<Draft>,
    is_whole: bool,
}

impl Events for Response {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let event = Fields::of(event, "the event")?;
        let kind: String = event.read("type")?;
        let Some(kind) = kind.strip_prefix("response.") else { return Ok(String::new()) };
        not_after_the_end(self.has_ended())?;
        self.delta_bytes +=
            event.get("delta").map_or(0, |delta| delta.get().len().saturating_sub(2));
        size::check_bytes(self.delta_bytes)?;
        let position = event.read_or_default("output_index")?;
        match kind {
            "output_text.delta" => return event.read("delta"),
            "output_item.added" => self.begin(Item::read(position, event.needed("item")?, false)?),
            "output_item.done" => self.finish(Item::read(position, event.needed("item")?, true)?),
            "function_call_arguments.delta" => {
                if let Some((place, piece)) = self.open.get(&position).zip(event.get("delta")) {
                    self.items[*place].pieces.add(piece);
                }
            }
            "completed" | "incomplete" | "failed" => self.end(kind, event.needed("response")?)?,
            _ => {}
        }
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn body(&self) -> String {
        match &self.end {
            Some(response) => response.to_string(),
            None => self.items.iter().map(|item| item.draft.clone()).collect::<Draft>().to_string(),
        }
    }
}

impl Response {
    fn begin(&mut self, item: Item) {
        self.started += 1;
        if item.is_call() {
            self.open.insert(item.position, self.items.len());
            self.items.push(item);
        }
    }

    fn finish(&mut self, mut item: Item) {
        self.finished += 1;
        match item.is_call().then(|| self.open.remove(&item.position)).flatten() {
            Some(place) => {
                item.pieces = std::mem::take(&mut self.items[place].pieces);
                self.items[place] = item;
            }
            None => self.items.push(item),
        }
    }

    fn end(&mut self, status: &str, raw: Raw) -> Result<(), Error> {
        let mut response = Draft::from(raw);
        if status != "completed" {
            *response.at("status")? = Draft::string(status);
        }
        let listed: Vec<Raw> = Fields::of(raw, "the response")?.read_or_default("output")?;
        let has_all_items = !listed.is_empty() || self.finished >= self.started;
        let listed = (0..).zip(listed).map(|(position, item)| Item::read(position, item, true));
        let (output, has_all_calls) =
            output::complete(listed.collect::<Result<_, _>>()?, std::mem::take(&mut self.items))?;
        *response.at("output")? = output;
        (self.end, self.is_whole) = (Some(response), has_all_items && has_all_calls);
        Ok(())
    }
}
