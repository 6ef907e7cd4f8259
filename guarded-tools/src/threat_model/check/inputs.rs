//! What changed in a tool's arguments, in words.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::changes::Changes;
use super::changes::Effect::{self, Narrows, Other, Widens};
use crate::threat_model::arguments::{Argument, outermost};
use crate::threat_model::words::code;

pub fn compare(changes: &mut Changes, tool: &str, old: &[Argument], new: &[Argument]) {
    let [were, are] = [old, new].map(|arguments| -> BTreeMap<_, _> {
        arguments.iter().map(|argument| (&argument.name, argument)).collect()
    });
    for gained in outermost(new.iter().filter(|argument| !were.contains_key(&argument.name))) {
        changes.add(Widens, format!("{tool} gained the argument {}", code(&gained.name)));
    }
    for lost in outermost(old.iter().filter(|argument| !are.contains_key(&argument.name))) {
        changes.add(Narrows, format!("{tool} lost the argument {}", code(&lost.name)));
    }
    for (name, new) in are {
        if let Some(old) = were.get(name) {
            argument(changes, &format!("{tool}, argument {}", code(name)), old, new);
        }
    }
}

/// Apart from [`compare`], since a new argument or a new tool can be `open` or `free` too.
pub fn loosened(changes: &mut Changes, tool: &str, old: &[Argument], new: &[Argument]) {
    let were_open = old.iter().filter(|argument| argument.open.is_some());
    let were_open: BTreeSet<_> = were_open.map(|argument| &argument.name).collect();
    for argument in new.iter().filter(|argument| !were_open.contains(&argument.name)) {
        if let Some(why) = &argument.open {
            let name = code(&argument.name);
            changes.add(Widens, format!("{tool}, argument {name}: now `open`, because \"{why}\""));
        }
    }
    let were_free = old.iter().filter(|argument| argument.free);
    let were_free: BTreeSet<_> = were_free.map(|argument| &argument.name).collect();
    for argument in new.iter().filter(|new| new.free && !were_free.contains(&new.name)) {
        let of = format!("{tool}, argument {}", code(&argument.name));
        changes.add(Widens, format!("{of}: now `free`, so an \"always\" covers any value"));
    }
}

fn argument(changes: &mut Changes, of: &str, old: &Argument, new: &Argument) {
    let Argument {
        name: _,
        kind,
        required,
        parsed_as,
        values,
        min,
        max,
        pattern,
        default,
        trim,
        check,
        destination,
        free,
        open,
        one_of,
        format,
        min_value,
        max_value,
        unique,
        nonzero,
        converted,
        tag,
    } = new;
    changes.flag(of, "`destination`", [old.destination, *destination], Narrows);
    changes.flag(of, "`check`", [old.check, *check], Narrows);
    match (old.required, required) {
        (true, false) => changes.add(Widens, format!("{of}: now optional")),
        (false, true) => changes.add(Narrows, format!("{of}: now required")),
        _ => {}
    }
    if old.free && !free {
        changes.add(Narrows, format!("{of}: no longer `free`"));
    }
    match (&old.open, open) {
        (Some(_), None) => changes.add(Narrows, format!("{of}: no longer `open`")),
        (Some(was), Some(is)) => changes.prose(of, "the reason for `open`", Some(was), Some(is)),
        (None, _) => {}
    }
    if old.kind != *kind {
        // The other rules of two types do not compare.
        let (was, is) = (old.kind.as_str(), kind.as_str());
        return changes.add(Widens, format!("{of}: type changed from {was} to {is}"));
    }
    limit(changes, of, "limit", [&old.max, max], Widens);
    limit(changes, of, "minimum", [&old.min, min], Narrows);
    changes.set(of, "value", &old.values, values);
    rule(changes, of, "pattern", [&old.pattern, pattern], Widens);
    rule(changes, of, "parsed type", [&old.parsed_as, parsed_as], Widens);
    rule(changes, of, "default", [&old.default, default], Other);
    changes.flag(of, "`trim`", [old.trim, *trim], Other);
    if old.one_of.is_empty() || one_of.is_empty() {
        changes.flag(of, "`one_of`", [!old.one_of.is_empty(), !one_of.is_empty()], Narrows);
    } else {
        changes.set(of, "value", &old.one_of, one_of);
    }
    rule(changes, of, "lower bound", [&old.min_value, min_value], Widens);
    rule(changes, of, "upper bound", [&old.max_value, max_value], Widens);
    rule(changes, of, "format", [&old.format, format], Other);
    rule(changes, of, "tag", [&old.tag, tag], Other);
    changes.flag(of, "the rule that items differ", [old.unique, *unique], Narrows);
    changes.flag(of, "the rule against 0", [old.nonzero, *nonzero], Narrows);
    changes.flag(of, "`from`", [old.converted, *converted], Narrows);
}

fn limit(
    changes: &mut Changes,
    of: &str,
    what: &str,
    values: [&Option<String>; 2],
    raised: Effect,
) {
    let (effect, how) = match values {
        [old, new] if old == new => return,
        [Some(old), Some(new)] => match order(old, new) {
            Some(Ordering::Less) => (raised, format!("raised from {old} to {new}")),
            Some(Ordering::Greater) => (raised.reversed(), format!("lowered from {old} to {new}")),
            _ => (Other, format!("changed from {old} to {new}")),
        },
        [Some(old), None] => (Widens, format!("of {old} removed")),
        [None, new] => (Narrows, format!("of {} added", new.as_deref().unwrap_or_default())),
    };
    changes.add(effect, format!("{of}: {what} {how}"));
}

fn order(a: &str, b: &str) -> Option<Ordering> {
    match (a.parse::<i128>(), b.parse::<i128>()) {
        (Ok(a), Ok(b)) => Some(a.cmp(&b)),
        _ => a.parse::<f64>().ok()?.partial_cmp(&b.parse().ok()?),
    }
}

/// A rule whose values have no order. Another value is taken to do what `removed` does.
fn rule(
    changes: &mut Changes,
    of: &str,
    what: &str,
    values: [&Option<String>; 2],
    removed: Effect,
) {
    let (effect, how) = match values.map(|value| value.as_ref().map(code)) {
        [Some(old), Some(new)] if values[0] != values[1] => {
            (removed, format!("changed from {old} to {new}"))
        }
        [Some(old), None] => (removed, format!("{old} removed")),
        [None, Some(new)] => (removed.reversed(), format!("{new} added")),
        _ => return,
    };
    changes.add(effect, format!("{of}: {what} {how}"));
}
