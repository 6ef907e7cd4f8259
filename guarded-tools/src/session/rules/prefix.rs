//! Whether a path or a URL lies under a prefix, judged by its text alone.

/// A folder or a URL, without a last `/`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Prefix(String);

impl Prefix {
    /// The error completes the sentence "The prefix …".
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let prefix = text.trim_end_matches('/');
        if prefix.is_empty() || prefix.ends_with(':') && !prefix.contains('/') {
            Err("is empty or only a scheme, so everything would fit")
        } else if prefix != prefix.trim() {
            Err("starts or ends with white space, which URL parsers drop")
        } else if !is_plain(prefix) {
            Err(
                "has `..`, a backslash, a control character or an escaped separator, so nothing would fit",
            )
        } else {
            Ok(Self(prefix.to_owned()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn holds(&self, value: &str) -> bool {
        let rest = value.strip_prefix(self.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) && is_plain(value)
    }
}

/// Whether no file system, URL parser or decoding server can read a step upwards in `text`.
fn is_plain(text: &str) -> bool {
    let is_escaped_separator = |after_percent: &str| {
        let code = after_percent.get(..2).unwrap_or_default();
        ["2e", "2f", "5c", "25"].iter().any(|separator| code.eq_ignore_ascii_case(separator))
    };
    !text.contains(|c: char| c == '\\' || c.is_control())
        && !text.split('/').any(|segment| segment.starts_with(".."))
        && !text.split('%').skip(1).any(is_escaped_separator)
}
