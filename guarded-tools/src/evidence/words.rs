//! A text as whole words, so that two spellings of a value compare equal and parts of one do not.

use std::ops::Range;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::unescape::unescape;
use crate::text::is_invisible;

/// A word that ends with this goes on as a path or a URL. Alone, it starts an absolute path.
pub(super) const CONTINUES: char = '/';
/// The lengths of an account or phone number without its spaces. An IBAN has at most 34.
const NUMBER_LENGTH: Range<usize> = 8..35;
const MAX_PATH_WORDS: usize = 8;

/// The words of a text in lower case, without the punctuation between them.
///
/// An address, a host name or a number is one word. A URL has neither its scheme nor `www.`.
pub(super) struct Words {
    /// Each word has a space on both sides.
    joined: String,
    words: Vec<Word>,
}

struct Word {
    /// Where it starts in `joined`.
    start: usize,
    /// Where it stands in the text.
    written: Range<usize>,
    /// Whether only spaces part it from the word before, as they part the groups of a number.
    follows_space: bool,
}

/// The word that is being read.
#[derive(Default)]
struct Pending {
    letters: String,
    written: Range<usize>,
    /// What has come since its last letter, from the last white space on.
    gap: String,
    /// Where the last character of `gap` stands.
    gap_end: Range<usize>,
    /// Whether there was no white space since its last letter.
    is_touching: bool,
    /// Whether a sign or a line break has come since its last letter.
    is_closed: bool,
    follows_space: bool,
    /// Whether it touches a comma before it, as a field of CSV does.
    follows_comma: bool,
    /// Whether it goes on from a scheme or a path.
    is_in_url: bool,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Self { joined: " ".to_owned(), words: Vec::new() };
        let mut word = Pending::default();
        let mut colour_ends = 0;
        for (c, written) in unescape(text) {
            if c == '\u{1b}' {
                colour_ends = written.end + colour_length(&text[written.end..]);
            }
            let Some(c) = as_read(c).filter(|_| written.end > colour_ends) else { continue };
            if c.is_whitespace() {
                word.gap.clear();
                word.is_touching = false;
                word.is_closed |= matches!(c, '\n' | '\t');
            } else if !is_letter(c) {
                word.is_closed = true;
                word.gap.push(c);
                word.gap_end = written;
            } else {
                if !word.goes_on_with(c, &text[written.start..]) {
                    words.end(&mut word, written.start);
                } else {
                    word.letters.push_str(&word.gap);
                }
                word.letters.extend(c.to_lowercase());
                (word.written.end, word.is_touching, word.is_closed) = (written.end, true, false);
                word.gap.clear();
            }
        }
        word.gap.clear();
        words.end(&mut word, text.len());
        words
    }

    /// Adds `word`, and starts the next one at `next`.
    fn end(&mut self, word: &mut Pending, next: usize) {
        let is_scheme = word.is_touching && word.gap == "://";
        let is_mailbox = !word.is_in_url && word.letters.contains('@');
        let continues =
            word.is_touching && !is_mailbox && word.gap.starts_with(['/', '?', '#', '\\']);
        if !is_scheme && !word.letters.is_empty() {
            self.push(
                &canonical(&word.letters),
                continues,
                word.written.clone(),
                word.follows_space,
            );
        }
        if word.ends_at_root() {
            self.push("", true, word.gap_end.clone(), false);
        }
        word.letters.clear();
        word.is_in_url = is_scheme || continues;
        (word.follows_space, word.follows_comma) = (!word.is_closed, word.gap.ends_with(','));
        word.written = if is_scheme { word.written.start } else { next }..next;
    }

    fn push(&mut self, word: &str, continues: bool, written: Range<usize>, follows_space: bool) {
        self.words.push(Word { start: self.joined.len(), written, follows_space });
        self.joined.push_str(word);
        self.joined.extend(continues.then_some(CONTINUES));
        self.joined.push(' ');
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// All words, with a space before the first and after the last.
    pub fn joined(&self) -> &str {
        &self.joined
    }

    pub fn word(&self, at: usize) -> &str {
        self.run(at..at + 1)
    }

    /// These words, with spaces between them.
    pub fn run(&self, run: Range<usize>) -> &str {
        let end = self.words.get(run.end).map_or(self.joined.len(), |next| next.start);
        &self.joined[self.words[run.start].start..end - 1]
    }

    /// Where these words stand in the text.
    pub fn written(&self, run: Range<usize>) -> Range<usize> {
        self.words[run.start].written.start..self.words[run.end - 1].written.end
    }

    /// Each place where it has all the words of `phrase` in a row.
    pub fn find(&self, phrase: &Self) -> impl Iterator<Item = Range<usize>> {
        // The search reads the whole phrase first, which a long one cannot afford for each short text.
        let fits = phrase.joined.len() <= self.joined.len();
        let found = fits.then(|| self.joined.match_indices(&phrase.joined));
        found.into_iter().flatten().map(|(offset, _)| {
            let first = self.words.partition_point(|word| word.start <= offset);
            self.written(first..first + phrase.len())
        })
    }

    /// Gives each account or phone number that starts at `first` without its spaces and hyphens,
    /// and its words. There can be several, since its end is not marked.
    pub fn numbers_from(&self, first: usize, mut found: impl FnMut(&str, Range<usize>)) {
        let is_group = |at: usize| {
            at < self.len()
                && self.word(at).len() == 4
                && self.word(at).bytes().all(|byte| byte.is_ascii_digit())
        };
        let goes_on = |at: usize| is_group(at) && self.words[at].follows_space;
        if digits(self.word(first)) == 0 || first > 0 && is_group(first - 1) && goes_on(first) {
            return;
        }
        let mut number = String::new();
        for last in first..self.len() {
            let separator = if is_dotted_phone(self.word(last)) { '.' } else { '-' };
            number.extend(self.word(last).chars().filter(|&c| c != separator));
            if number.len() >= NUMBER_LENGTH.end || !number.chars().all(char::is_alphanumeric) {
                break;
            }
            let is_cut = self.word(last).len() == 4 && goes_on(last + 1) && !is_iban(&number);
            if !is_cut && NUMBER_LENGTH.contains(&number.len()) && digits(&number) >= 6 {
                found(&number, first..last + 1);
            }
        }
    }

    /// The runs from `first` that are the start of a URL with a path, shortest first.
    pub fn paths_from(&self, first: usize) -> impl Iterator<Item = Range<usize>> {
        let lasts = (first + 1..self.len()).take(MAX_PATH_WORDS);
        let lasts = lasts.take_while(|last| self.word(last - 1).ends_with(CONTINUES));
        lasts.filter(move |_| self.word(first).contains('.')).map(move |last| first..last + 1)
    }

    /// The whole text without its spaces and hyphens, if it is an account or phone number.
    pub fn as_number(&self) -> Option<String> {
        let last = self.len().checked_sub(1)?;
        let mut number = None;
        // Only the first word of an IBAN has to have a digit, but a sentence is no number.
        let is_in_groups = last == 0 || (0..=last).all(|at| self.word(at).len() <= 8);
        self.numbers_from(0, |found, run| {
            if run.end == self.len() && is_in_groups && 2 * digits(found) > found.len() {
                number = Some(found.to_owned());
            }
        });
        number
    }
}

impl Pending {
    /// Whether the gap ends with the `/` that starts an absolute path, as in `--out=/srv`.
    fn ends_at_root(&self) -> bool {
        let Some(lead) = self.gap.strip_suffix('/') else { return false };
        let is_drive = lead == ":" && self.letters.len() == 1;
        // As in `"$HOME"/notes`. Python's `r"/srv"` has a shorter word before its quote.
        let closes_quote = matches!(lead, "\"" | "'" | "`") && self.letters.len() > 2;
        match self.is_touching {
            true => {
                lead == "://"
                    || !is_drive && !closes_quote && lead.ends_with(|c| "\"'`=(>[,:".contains(c))
            }
            false => !lead.ends_with('<'),
        }
    }

    /// Whether `next`, with which `rest` starts, belongs to this word.
    fn goes_on_with(&self, next: char, rest: &str) -> bool {
        let is_joiner = |c| matches!(c, '.' | '_' | '-' | '@' | '+');
        let is_thousands = || {
            let lead = self.letters.bytes().rev().take_while(|&byte| byte != b',');
            let lead = lead.take(4).map(|byte| byte.is_ascii_digit());
            matches!(lead.collect::<Vec<_>>()[..], [true] | [true, true] | [true, true, true])
                && rest.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3
        };
        self.is_touching
            && !is_unspaced(next)
            && !self.letters.ends_with(is_unspaced)
            && match &*self.gap {
                "" => true,
                "," => !self.follows_comma && is_thousands(),
                gap => gap.chars().all(is_joiner) && !gap.contains(".."),
            }
    }
}

/// A host has no `www.`, and a number neither separators nor zeros at the end of its fraction.
fn canonical(word: &str) -> std::borrow::Cow<'_, str> {
    let is_number = word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'.'));
    if !is_number {
        return word.strip_prefix("www.").unwrap_or(word).into();
    }
    // `1.250` is a thousand and more in much of Europe, so it is taken only as it stands.
    let may_be_thousands = |(whole, rest): (&str, &str)| {
        rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
    };
    let has_fraction =
        word.matches('.').count() == 1 && !word.split_once('.').is_some_and(may_be_thousands);
    let word = if has_fraction { word.trim_end_matches('0').trim_end_matches('.') } else { word };
    word.replace(',', "").into()
}

/// The length of a terminal's colour code after its escape character, or 0.
fn colour_length(rest: &str) -> usize {
    let code = rest
        .strip_prefix('[')
        .map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
    code.and_then(|it| it.strip_prefix(['m', 'K'])).map_or(0, |after| rest.len() - after.len())
}

/// As in `415.555.0132`. A date has fewer digits, and an IP address means something else without dots.
fn is_dotted_phone(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && digits(word) >= 10
        && word.matches('.').count() >= 2
        && word.parse::<std::net::Ipv4Addr>().is_err()
}

/// An IBAN's check digits tell where it ends.
pub(super) fn is_iban(number: &str) -> bool {
    let Some((start, rest)) = number.split_at_checked(4) else { return false };
    let remainder = rest.chars().chain(start.chars()).try_fold(0, |remainder, c| {
        let value = c.to_digit(36)?;
        Some((remainder * if value < 10 { 10 } else { 100 } + value) % 97)
    });
    number.len() >= 15 && start.starts_with(char::is_alphabetic) && remainder == Some(1)
}

/// What a model reads: invisible characters are nothing, except those that copy ASCII.
fn as_read(c: char) -> Option<char> {
    match c {
        _ if c.is_ascii() || c.is_whitespace() => Some(c),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        '\u{e0020}'..='\u{e007e}' => char::from_u32(u32::from(c) - 0xe0000),
        _ => (!is_invisible(c)).then_some(c),
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_mark(c)
}

pub(super) fn is_mark(c: char) -> bool {
    !c.is_ascii() && c.general_category_group() == GeneralCategoryGroup::Mark
}

/// Thai, Lao, Chinese, Japanese and Korean put no space around a value, so each letter is a word.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

pub(super) fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn a_text_becomes_whole_words() {
        for (text, words) in [
            ("Mail <Ada@Example.com>. Then...stop", " mail ada@example.com then stop "),
            ("https://www.example.com/a/b/?q=1", " example.com/ a/ b/ q 1 "),
            ("see example.com/.", " see example.com "),
            ("in /srv/app, </p>", " in / srv/ app p "),
            ("$1,200.50 or 200.0 in [10,20]", " 1200.5 or 200 in 10 20 "),
            ("发给ada@example.com吧", " 发 给 ada@example.com 吧 "),
            ("e\u{200b}ve@ｅvil.test", " eve@evil.test "),
            (" \n", " "),
        ] {
            assert_eq!(Words::new(text).joined(), words);
        }
    }
}
