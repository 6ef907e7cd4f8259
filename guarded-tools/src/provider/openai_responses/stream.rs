//! The events of OpenAI's Responses API. The last one repeats the whole response.

use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::size;
use crate::provider::common::wire::{self, Raw};

#[derive(Default)]
pub(super) struct Response {
    started: usize,
    /// The deltas are not kept, but the response will have to hold them.
    delta_bytes: usize,
    /// The finished items with their positions, for servers whose last event has no `output`.
    items: Vec<(u64, Draft)>,
    end: Option<Draft>,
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
        match kind {
            "output_text.delta" => return event.read("delta"),
            "output_item.added" => self.started += 1,
            "output_item.done" => {
                let item = event.needed("item")?.into();
                self.items.push((event.read_or_default("output_index")?, item));
            }
            "completed" | "incomplete" | "failed" => self.end(kind, event.needed("response")?)?,
            _ => {}
        }
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    fn body(&self) -> String {
        match &self.end {
            Some(response) => response.to_string(),
            None => self.items.iter().map(|(_, item)| item.clone()).collect::<Draft>().to_string(),
        }
    }
}

impl Response {
    fn end(&mut self, status: &str, raw: Raw) -> Result<(), Error> {
        let (mut response, mut items) = (Draft::from(raw), std::mem::take(&mut self.items));
        if status != "completed" {
            *response.at("status")? = Draft::string(status);
        }
        if !wire::is_filled(Fields::of(raw, "the response")?.get("output")) {
            if status == "completed" && items.len() < self.started {
                return Err(wire::cut_off("an output item is not done"));
            }
            items.sort_by_key(|(position, _)| *position);
            *response.at("output")? = items.into_iter().map(|(_, item)| item).collect();
        }
        self.end = Some(response);
        Ok(())
    }
}
