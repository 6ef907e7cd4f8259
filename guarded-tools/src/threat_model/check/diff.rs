//! A line diff in linear time. It is not always the shortest, but a report's lines rarely move.

use std::collections::HashMap;

use crate::text::Revealed;

/// The lines that differ, under the headings of their sections.
pub fn lines(committed: &str, current: &str) -> String {
    // How many more times each line is still to come in the committed text than in the current.
    let mut surplus = HashMap::<&str, isize>::new();
    committed.lines().for_each(|line| *surplus.entry(line).or_default() += 1);
    current.lines().for_each(|line| *surplus.entry(line).or_default() -= 1);

    let (mut old, mut new) = (committed.lines().peekable(), current.lines().peekable());
    let mut diff = "--- committed\n+++ declared\n".to_owned();
    let mut heading = None;
    loop {
        let (sign, line) = match (old.peek().copied(), new.peek().copied()) {
            (None, None) => return diff,
            (Some(was), Some(is)) if was == is => {
                heading = Some(is).filter(|line| line.starts_with('#')).or(heading);
                (_, _) = (old.next(), new.next());
                continue;
            }
            (Some(was), Some(is)) if surplus[was] <= 0 && surplus[is] < 0 => ('+', is),
            (Some(was), _) => ('-', was),
            (None, Some(is)) => ('+', is),
        };
        let (side, change) = if sign == '-' { (&mut old, -1) } else { (&mut new, 1) };
        side.next();
        *surplus.entry(line).or_default() += change;
        if let Some(heading) = heading.take() {
            diff += &format!("  {heading}\n");
        }
        diff += &format!("{sign} {}\n", Revealed(line));
    }
}
