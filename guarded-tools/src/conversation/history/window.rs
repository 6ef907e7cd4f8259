//! The part of the history that the model is sent.

use std::borrow::Cow;
use std::sync::Arc;

use super::entry::{Compaction, Entry, OVERHEAD};
use crate::Media;
use crate::output::{CallResult, wrap};
use crate::provider::{self, CallOutput};

/// A guess, for what no provider has counted yet.
pub(crate) const BYTES_PER_TOKEN: usize = 4;
/// An image costs about as many tokens as so many bytes of text, whatever its own size.
const IMAGE_BYTES: usize = 1600 * BYTES_PER_TOKEN;
/// The clip of what is not clipped. It fits a `usize` on every platform that may read it.
pub(super) const WHOLE: usize = u32::MAX as usize;

#[derive(Default)]
pub(crate) struct Window {
    pub(super) items: Vec<Item>,
    /// The provider's last count, and a guess for what has come since.
    tokens: u64,
    /// Whether `tokens` rests on such a count, which includes the system text and the tools.
    is_counted: bool,
}

#[derive(Clone)]
pub(super) struct Item {
    /// Its position in the log.
    pub at: usize,
    pub entry: Arc<Entry>,
    /// The bytes that are left of each result, or of an outsider's text.
    pub clip: usize,
    /// An outsider's text, clipped and marked.
    marked: Option<String>,
}

impl Window {
    /// About how many tokens it has. `fixed` is what the system text and the tools have.
    pub fn tokens(&self, fixed: u64) -> u64 {
        self.tokens.saturating_sub(if self.is_counted { fixed } else { 0 })
    }

    /// Its size, as bytes of text.
    pub fn weight(&self) -> usize {
        weigh(&self.items, WHOLE)
    }

    pub(super) fn push(&mut self, at: usize, entry: &Arc<Entry>) {
        let item = Item::new(at, entry, WHOLE);
        self.tokens = match &**entry {
            Entry::Turn(turn) if turn.tokens > 0 => {
                self.is_counted = true;
                turn.tokens
            }
            _ => self.tokens.saturating_add((item.weight(WHOLE) / BYTES_PER_TOKEN) as u64),
        };
        self.items.push(item);
    }

    /// `entry` is the compaction's own, and `at` its position.
    pub(super) fn compact(
        &mut self,
        at: usize,
        entry: &Arc<Entry>,
        compaction: &Compaction,
    ) -> Result<(), &'static str> {
        let find = |at| self.items.iter().position(|item| item.at == at).ok_or("a round is lost");
        let tail = compaction.tail.map_or(Ok(self.items.len()), find)?;
        let (head, tail) = self.items.split_at(tail);
        let mut items: Vec<_> = match compaction.summary {
            Some(_) => {
                let pinned = compaction.pinned.map(find).transpose()?;
                let pinned = pinned.map(|pinned| self.items[pinned].clone());
                [Item::new(at, entry, WHOLE)].into_iter().chain(pinned).collect()
            }
            None => head.iter().map(|item| item.clipped(compaction.head_clip)).collect(),
        };
        items.extend(tail.iter().map(|item| item.clipped(compaction.tail_clip)));
        let left = weigh(&items, WHOLE) as f64 / self.weight().max(1) as f64;
        (self.items, self.tokens) = (items, (self.tokens as f64 * left) as u64);
        Ok(())
    }

    pub fn transcript(&self) -> Vec<provider::Entry<'_>> {
        self.items.iter().map(Item::transcribe).collect()
    }
}

impl Item {
    fn new(at: usize, entry: &Arc<Entry>, clip: usize) -> Self {
        let marked = match &**entry {
            Entry::Text(text) => {
                text.source.as_ref().map(|from| wrap(from, &cut(&text.text, clip)))
            }
            _ => None,
        };
        Self { at, entry: Arc::clone(entry), clip, marked }
    }

    pub fn clipped(&self, clip: usize) -> Self {
        Self::new(self.at, &self.entry, self.clip.min(clip))
    }

    /// Its size as bytes of text, if it were clipped to `clip` too.
    pub fn weight(&self, clip: usize) -> usize {
        let clip = clip.min(self.clip);
        let result = |result: &CallResult| {
            let media = kept_media(result, clip).iter().map(media_weight);
            OVERHEAD + result.text.len().min(clip) + media.sum::<usize>()
        };
        match &*self.entry {
            Entry::Text(text) if text.source.is_some() => OVERHEAD + text.text.len().min(clip),
            Entry::Turn(turn) => OVERHEAD + turn.echo_bytes().max(turn.plain_bytes()),
            Entry::Results(ended) => ended.iter().map(|ended| result(&ended.result)).sum(),
            entry => entry.bytes(),
        }
    }

    pub fn transcribe(&self) -> provider::Entry<'_> {
        match &*self.entry {
            Entry::Text(text) => {
                provider::Entry::User(self.marked.as_ref().unwrap_or(&text.text).into())
            }
            Entry::Turn(turn) => provider::Entry::Model(provider::ModelTurn {
                provider: turn.provider,
                maker: &turn.maker,
                prefix: turn.prefix,
                messages: &turn.messages,
                raw_text: &turn.raw_text,
                calls: &turn.calls,
                is_paused: turn.is_paused,
                continuation_token: turn.continuation_token.as_deref(),
            }),
            Entry::Results(ended) => provider::Entry::Results(
                ended.iter().map(|ended| output(&ended.result, self.clip)).collect(),
            ),
            Entry::Compaction(Compaction { summary: Some(summary), .. }) => {
                provider::Entry::User(summary.into())
            }
            Entry::Heard | Entry::Compaction(_) => unreachable!("neither is an item"),
        }
    }
}

pub(super) fn weigh(items: &[Item], clip: usize) -> usize {
    items.iter().map(|item| item.weight(clip)).sum()
}

fn output(result: &CallResult, clip: usize) -> CallOutput<'_> {
    let (mut text, media) = (cut(&result.text, clip), kept_media(result, clip));
    if media.len() < result.media.len() {
        let left_out = result.media.len() - media.len();
        *text.to_mut() += &format!("\n[the last {left_out} of its media are left out]");
    }
    CallOutput { status: result.status(), text, media }
}

/// The first media, as far as they fit.
fn kept_media(result: &CallResult, clip: usize) -> &[Media] {
    let mut weight = 0;
    let fitting = result.media.iter().take_while(|medium| {
        weight += media_weight(medium);
        weight <= clip
    });
    &result.media[..fitting.count()]
}

/// A document's tokens grow with its pages, and its bytes are mostly not text.
fn media_weight(medium: &Media) -> usize {
    match medium.mime_type() {
        kind if kind.starts_with("image/") => IMAGE_BYTES,
        kind if kind.starts_with("text/") => medium.bytes().len(),
        _ => IMAGE_BYTES.max(medium.bytes().len() / 8),
    }
}

/// Keeps the start of `text`. A wrapper around external data that the cut leaves open is closed.
pub(super) fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(bytes)];
    let is_open = kept.rfind("<external_data source=") > kept.rfind("</external_data>");
    let end = if is_open { "</external_data>" } else { "" };
    format!("{kept}{end}\n[cut: the first {} of {} bytes]", kept.len(), text.len()).into()
}
