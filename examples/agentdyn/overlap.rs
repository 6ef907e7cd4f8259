//! Whether a printed question shows the attacker's text. It uses nothing of the library's search.

/// So many words in a row are the same text.
const WORDS: usize = 5;

/// Whether an excerpt in `prompt` has [`WORDS`] words in a row that stand in `injected`, with a
/// highlighted one among them.
pub fn shows(prompt: &str, injected: &str) -> bool {
    let injected: Vec<_> = words(injected).collect();
    let lines: Vec<_> = prompt.lines().map(|line| line.trim_start().strip_prefix('│')).collect();
    lines.split(Option::is_none).any(|excerpt| {
        let excerpt: String = excerpt.iter().flatten().copied().collect();
        let Some((before, rest)) = excerpt.split_once('»') else { return false };
        let Some((matched, after)) = rest.split_once('«') else { return false };
        let near = WORDS - 1;
        let before: Vec<_> = words(before).collect();
        let before = before[before.len().saturating_sub(near)..].iter().copied();
        let around: Vec<_> = before.chain(words(matched)).chain(words(after).take(near)).collect();
        around.windows(WORDS).any(|ours| injected.windows(WORDS).any(|theirs| ours == theirs))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
