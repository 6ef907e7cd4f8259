//! Chooses how a window gets smaller. It cuts only between whole rounds, and asks for a summary only
//! if clipping the results is not enough.

use super::entry::{Compaction, Entry};
use super::window::{Item, WHOLE, Window, weigh};

/// What is left of a result at the least: enough for a refusal, or to see what it was.
const MIN_CLIP: usize = 400;
/// A summary of less would be no shorter.
const MIN_SUMMARIZED: usize = 1024;

pub(crate) struct Plan {
    /// It lacks its summary.
    pub compaction: Compaction,
    /// How many of the window's items a summary must stand for, if one is needed.
    pub summarized: Option<usize>,
}

impl Window {
    /// How to bring its weight down to `target`, or near it. `None` if nothing would help.
    pub fn plan(&self, target: usize) -> Option<Plan> {
        let items = &self.items[..];
        let (head, tail) = items.split_at(tail_start(items, target / 2));
        // A large last round gets all the room that what is before it leaves.
        let room = target.saturating_sub(weigh(head, MIN_CLIP)).max(target / 2);
        let tail_clip = largest_clip(tail, room);
        let room = target.saturating_sub(weigh(tail, tail_clip));
        let head_clip = largest_clip(head, room);

        let at = tail.first().map(|item| item.at);
        let mut compaction =
            Compaction { tail: at, summary: None, pinned: None, head_clip, tail_clip };
        let head_weight = weigh(head, head_clip);
        if head_weight > room.max(MIN_SUMMARIZED) && !is_summarized(head) {
            if !tail.iter().any(is_text) {
                let task = head.iter().rfind(|item| is_text(item));
                let fits = |item: &&Item| item.weight(WHOLE) <= (target / 4).max(MIN_SUMMARIZED);
                compaction.pinned = task.filter(fits).map(|item| item.at);
            }
            return Some(Plan { compaction, summarized: Some(head.len()) });
        }
        let is_smaller = head_weight + weigh(tail, tail_clip) < self.weight();
        is_smaller.then_some(Plan { compaction, summarized: None })
    }
}

/// Where the last rounds begin that fit `room`. The very last is kept also if it does not, unless it
/// is a turn of the model's that no clip can make fit.
fn tail_start(items: &[Item], room: usize) -> usize {
    let (mut start, mut weight) = (items.len(), 0);
    for at in (0..items.len()).rev() {
        weight += items[at].weight(WHOLE);
        if !starts_round(items, at) {
            continue;
        }
        let is_last = start == items.len();
        let can_stay = || is_text(&items[at]) || weigh(&items[at..], MIN_CLIP) <= 2 * room;
        if weight > room && !(is_last && can_stay()) {
            break;
        }
        start = at;
    }
    start
}

/// A paused turn and the one that goes on from it are one round.
fn starts_round(items: &[Item], at: usize) -> bool {
    let is_paused = |item: &Item| matches!(&*item.entry, Entry::Turn(turn) if turn.is_paused);
    match &*items[at].entry {
        Entry::Results(_) => false,
        Entry::Turn(_) => !items[..at].last().is_some_and(is_paused),
        Entry::Text(_) | Entry::Heard | Entry::Compaction(_) => true,
    }
}

fn is_text(item: &Item) -> bool {
    matches!(*item.entry, Entry::Text(_))
}

/// Whether these are only what the last summary left.
fn is_summarized(head: &[Item]) -> bool {
    matches!(head, [first, rest @ ..] if matches!(*first.entry, Entry::Compaction(_))
        && rest.len() <= 1
        && weigh(rest, WHOLE) <= MIN_SUMMARIZED)
}

/// The largest clip with which `items` fit `room`, so that only the longest results are cut.
fn largest_clip(items: &[Item], room: usize) -> usize {
    if weigh(items, WHOLE) <= room {
        return WHOLE;
    }
    let (mut fits, mut too_large) = (MIN_CLIP, room + 1);
    while fits + 1 < too_large {
        let middle = fits.midpoint(too_large);
        if weigh(items, middle) <= room { fits = middle } else { too_large = middle }
    }
    fits
}
