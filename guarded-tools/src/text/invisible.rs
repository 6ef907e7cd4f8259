//! The characters that a reader cannot see, and the places where ordinary writing needs them.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup};
use unicode_properties::{UnicodeEmoji, UnicodeGeneralCategory, emoji};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const TEXT_STYLE: char = '\u{fe0e}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

/// The tags of the flags of England, Scotland and Wales. Any others show as a plain black flag.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Controls, line breaks, format characters, unassigned code points, selectors and fillers.
pub(crate) fn is_invisible(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, Unassigned};
    match c {
        ' '..='~' => false,
        // These format characters have a shape, such as the sign that ends a verse in Arabic.
        '\u{600}'..='\u{605}' | '\u{6dd}' | '\u{70f}' | '\u{890}' | '\u{891}' | '\u{8e2}' => false,
        // Unicode files the selectors, fillers and blanks as marks, letters and symbols.
        '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => true,
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => true,
        '\u{34f}' | '\u{17b4}' | '\u{17b5}' | '\u{2800}' => true,
        _ => matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | Unassigned
        ),
    }
}

/// How many bytes ordinary writing needs of `rest`, which starts with an invisible character.
///
/// Each use needs a visible neighbour, so a run of such characters cannot carry a message.
pub(super) fn ordinary_use(before: &str, rest: &str) -> Option<usize> {
    let mut following = rest.chars();
    let (previous, c, next) = (before.chars().next_back()?, following.next()?, following.next());
    if previous == '🏴'
        && let Some(tags) = FLAG_TAGS.iter().find(|tags| rest.starts_with(**tags))
    {
        return Some(tags.len());
    }
    let is_ordinary = match c {
        TEXT_STYLE | EMOJI_STYLE if previous.is_ascii() => {
            previous.is_emoji_char() && next == Some(KEYCAP)
        }
        TEXT_STYLE | EMOJI_STYLE => {
            is_picture(previous) && !matches!(next, Some('\u{fe00}'..='\u{fe0f}'))
        }
        JOINER if next.is_some_and(is_picture) => {
            before.strip_suffix(EMOJI_STYLE).unwrap_or(before).ends_with(is_picture)
        }
        JOINER | NON_JOINER => shapes_word(previous, next),
        // Mongolian spells some letters with a selector or a vowel separator.
        '\u{180b}'..='\u{180f}' => {
            matches!(previous, '\u{1820}'..='\u{18aa}') && !next.is_some_and(is_invisible)
        }
        _ => false,
    };
    is_ordinary.then_some(c.len_utf8())
}

fn is_picture(c: char) -> bool {
    !c.is_ascii() && c.is_emoji_char() && !emoji::is_regional_indicator(c)
}

/// Whether a joiner or a non-joiner between these two chooses the form of a letter.
fn shapes_word(previous: char, next: Option<char>) -> bool {
    // An Indic word can end with a virama and a joiner, as Malayalam's chillu letters do.
    let ends_word =
        is_indic(previous) && previous.general_category() == GeneralCategory::NonspacingMark;
    is_shaped(previous)
        && (next.is_some_and(is_shaped) || ends_word && !next.is_some_and(is_invisible))
}

/// A letter, mark or digit of a script in which letters change their form with their neighbours.
fn is_shaped(c: char) -> bool {
    use GeneralCategoryGroup::{Letter, Mark, Number};
    let is_cursive = matches!(c, '\u{600}'..='\u{8ff}' | '\u{1820}'..='\u{18aa}');
    (is_cursive || is_indic(c))
        && matches!(c.general_category_group(), Letter | Mark | Number)
        && !is_invisible(c)
}

/// The blocks from Devanagari to Sinhala, and those of Myanmar and Khmer.
fn is_indic(c: char) -> bool {
    matches!(c, '\u{900}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}
