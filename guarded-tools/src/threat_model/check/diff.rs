//! The lines in which two reports differ.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

use crate::text::Revealed;

/// Each change stands under the heading of its section.
pub fn lines(committed: &str, current: &str) -> String {
    let [old, new] = [committed, current].map(|text| text.lines().collect::<Vec<_>>());
    let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
    let mut diff = "--- committed\n+++ declared\n".to_owned();
    let mut heading = None;
    for change in edits.iter().flat_map(|edit| edit.iter_changes(&old, &new)) {
        let line = change.value();
        if change.tag() == ChangeTag::Equal {
            heading = Some(line).filter(|line| line.starts_with('#')).or(heading);
            continue;
        }
        if let Some(heading) = heading.take() {
            diff += &format!("  {heading}\n");
        }
        diff += &format!("{} {}\n", change.tag(), Revealed(line));
    }
    diff
}
