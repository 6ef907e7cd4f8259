//! Whether a path or a URL lies under a prefix, judged by its text alone.

/// What ends a command or starts another in a shell.
const OPERATORS: [char; 7] = [';', '&', '|', '$', '`', '<', '>'];

/// A folder or a URL, without a last `/`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Prefix {
    text: String,
    /// Whether a value must be one word that a shell takes literally.
    is_word: bool,
}

impl Prefix {
    /// `is_word` is for a tool that executes. The error completes the sentence "The prefix …".
    pub fn new(text: &str, is_word: bool) -> Result<Self, &'static str> {
        let text = text.trim_end_matches('/');
        if text.is_empty() || text.ends_with(':') && !text.contains('/') {
            Err("is empty or only a scheme, so everything would fit")
        } else if text != text.trim() {
            Err("starts or ends with white space, which URL parsers drop")
        } else if !is_plain(text) {
            Err(
                "has `..`, a backslash, a control character or an escaped separator, so nothing would fit",
            )
        } else if is_word && !is_one_word(text) {
            Err("has a space or shell syntax, and the tool executes; list commands with `one_of`")
        } else {
            Ok(Self::stored(text.to_owned(), is_word))
        }
    }

    /// A prefix from a record. If [`new`](Self::new) would refuse its characters, nothing fits it.
    pub fn stored(text: String, is_word: bool) -> Self {
        Self { text, is_word }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_word(&self) -> bool {
        self.is_word
    }

    pub fn holds(&self, value: &str) -> bool {
        let Some(rest) = self.rest_of(value) else { return false };
        // A prefix with a space may be the start of a command, whatever its tool declares.
        let adds_command = self.text.contains(' ') && rest.contains(OPERATORS);
        is_plain(value) && !adds_command && (!self.is_word || is_one_word(value))
    }

    fn rest_of<'v>(&self, value: &'v str) -> Option<&'v str> {
        let after = |value: &'v str, prefix: &str| {
            let rest = value.strip_prefix(prefix).filter(|_| !prefix.is_empty());
            rest.filter(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        after(value, &self.text).or_else(|| {
            // To a shell, `run` is another program than `./run`.
            let prefix = if self.is_word { &self.text } else { self.text.trim_start_matches("./") };
            let is_relative = !prefix.starts_with(['/', '~']) && !prefix.contains(':');
            after(value.trim_start_matches("./"), prefix).filter(|_| is_relative)
        })
    }
}

fn is_one_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "/._-+,:=@~%".contains(c))
}

/// Whether no file system, URL parser or decoding server can read a step upwards in `text`.
fn is_plain(text: &str) -> bool {
    let Some(text) = decoded(text) else { return false };
    let text: String = text.chars().map(folded).collect();
    // The last two normalize to two dots.
    let goes_up = |segment: &str| ["..", "‥", "︰"].iter().any(|dots| segment.starts_with(dots));
    let is_escape = |after: &str| {
        let after = after.as_bytes();
        escaped(after).is_some()
            || matches!(after, [b'u' | b'U', rest @ ..] if escaped(rest).is_some())
    };
    !text.contains(|c: char| c == '\\' || c.is_control())
        && !text.split('/').any(|segment| goes_up(segment.trim_start()))
        && !text.split('%').skip(1).any(is_escape)
}

/// `text` after one round of percent-decoding, unless that gives a separator or invalid UTF-8.
fn decoded(text: &str) -> Option<String> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        let (byte, after) = match escaped(after).filter(|_| *first == b'%') {
            Some(b'.' | b'/' | b'\\' | b'%') => return None,
            Some(byte) => (byte, &after[2..]),
            None => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8(bytes).ok()
}

/// The byte that the first two hexadecimal digits stand for.
fn escaped(text: &[u8]) -> Option<u8> {
    let digit = |position: usize| char::from(*text.get(position)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}

/// The separator that Unicode's compatibility normalization makes of `c`, or else `c`.
fn folded(c: char) -> char {
    match c {
        '．' | '﹒' | '․' => '.',
        '／' => '/',
        '＼' | '﹨' => '\\',
        '％' | '﹪' => '%',
        _ => c,
    }
}
