//! Where a person's sentence starts.

/// A longer line is a paragraph, even if it starts as an item does.
const MAX_ITEM_BYTES: usize = 150;

/// The start of the sentence with which `before` ends. The items of a list belong to the sentence
/// above them, whatever full stops they have.
pub(super) fn sentence_start(before: &str) -> usize {
    let (mut start, mut is_above_list) = (before.len(), false);
    // Where the paragraph starts so far, and whether a blank line lies above that.
    let (mut paragraph, mut is_apart) = (None, false);
    for line in before.split_inclusive('\n').rev() {
        start -= line.len();
        let text = line.trim();
        if text.is_empty() {
            is_apart = true;
            continue;
        }
        let is_item = is_item(line);
        if let Some(paragraph) = paragraph.filter(|_| is_item || is_apart && !text.ends_with(':')) {
            return paragraph;
        }
        if !is_item {
            let searched = if is_above_list { line.trim_end() } else { line };
            let ends =
                [". ", ".\n", ".\r", "! ", "!\n", "!\r", "? ", "?\n", "?\r", "。"].into_iter();
            if let Some(end) = ends.filter_map(|it| Some(searched.rfind(it)? + it.len())).max() {
                return start + end;
            }
            paragraph = Some(start);
        }
        (is_above_list, is_apart) = (is_item, false);
    }
    0
}

/// A short line with a marker, an indentation or only an address.
fn is_item(line: &str) -> bool {
    let has_marker = line.starts_with(|c: char| c.is_ascii_digit() || "-*• \t".contains(c));
    line.len() <= MAX_ITEM_BYTES && (has_marker || line.contains('@') && !line.trim().contains(' '))
}
