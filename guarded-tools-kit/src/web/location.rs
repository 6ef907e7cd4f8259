//! A URL, from the text that a model or a redirect gives.

use url::{ParseError, Url};

use crate::error::{Result, refuse};

pub(super) const MAX_LENGTH: usize = 8192;
const EXAMPLE: &str = "write a whole URL, such as https://example.com/page";

/// Without a scheme it is HTTPS.
pub(super) fn parse(text: &str) -> Result<Url> {
    let text = text.trim();
    let text = text.strip_prefix('<').and_then(|text| text.strip_suffix('>')).unwrap_or(text);
    // The parser drops the first and reads the second as a slash, so a human who approves the text
    // could take it for another host.
    let before_query = text.split(['?', '#']).next().unwrap_or_default();
    if text.contains(char::is_control) || before_query.contains('\\') {
        return refuse(format_args!("a URL has no line break, tab or backslash; {EXAMPLE}"));
    }
    if text.starts_with(['/', '.', '?', '#']) && !text.starts_with("//") {
        return refuse(format_args!("this URL has no host; {EXAMPLE}"));
    }
    let is_port =
        |url: &Url| url.cannot_be_a_base() && url.path().starts_with(|c: char| c.is_ascii_digit());
    let parsed = match Url::parse(text) {
        Err(ParseError::RelativeUrlWithoutBase) => Url::parse(&format!("https://{text}")),
        // `example.com:8443` reads as a scheme and a path.
        Ok(url) if is_port(&url) => Url::parse(&format!("https://{text}")),
        parsed => parsed,
    };
    parsed
        .or_else(|error| refuse(format_args!("this is no URL ({error}); {EXAMPLE}")))
        .and_then(plain)
}

/// Refuses all but HTTP without credentials, and gives each host one spelling.
pub(super) fn plain(mut url: Url) -> Result<Url> {
    if !matches!(url.scheme(), "http" | "https") {
        return refuse("only http and https URLs can be fetched");
    }
    if !url.username().is_empty() || url.password().is_some() {
        return refuse("no credentials are sent, so a URL cannot have `user@` before its host");
    }
    if let Some(name) = url.domain().and_then(|name| name.strip_suffix('.')).map(str::to_owned) {
        url.set_host(Some(&name))
            .or_else(|error| refuse(format_args!("this is no URL ({error})")))?;
    }
    url.set_fragment(None);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn each_spelling_gives_the_same_url() {
        let spellings = [
            " https://example.com/a\n",
            "example.com/a",
            "//example.com/a",
            "example.com:443/a",
            "<https://example.com/a>",
            "HTTPS://Example.COM./a#top",
        ];
        for text in spellings {
            assert_eq!(parse(text).unwrap().as_str(), "https://example.com/a", "{text}");
        }
        let url = parse("bücher.example/a b?next=https://x").unwrap();
        assert_eq!(url.as_str(), "https://xn--bcher-kva.example/a%20b?next=https://x");
        assert_eq!(parse("[2606:4700::1]:8443").unwrap().as_str(), "https://[2606:4700::1]:8443/");
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let cases = [
            ("", "no URL"),
            ("two words", "no URL"),
            ("/docs/a", "no host"),
            ("file:///a", "only http"),
            ("ftp://example.com", "only http"),
            ("data:text/html,a", "only http"),
            ("https://good.example@evil.example", "credentials"),
            ("https://evil.example\\@good.example", "backslash"),
            ("https://good.example\n.evil.example", "line break"),
        ];
        for (text, cause) in cases {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
