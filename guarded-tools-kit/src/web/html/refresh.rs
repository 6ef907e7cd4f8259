//! Where a `<meta http-equiv="refresh">` would send a browser.

use url::Url;

use crate::web::location::MAX_LENGTH;

/// `content` is such as `0; url=/new`. Without a URL, the page only reloads itself.
pub(super) fn target(content: &str, base: &Url) -> Option<Url> {
    let (_, rest) = content.trim().split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let link = match rest.split_once('=') {
        Some((name, link)) if name.trim().eq_ignore_ascii_case("url") => link.trim(),
        _ => rest,
    };
    let quote = link.chars().next().filter(|first| matches!(first, '"' | '\''));
    let link = quote.and_then(|quote| link.split(quote).nth(1)).unwrap_or(link);
    let url = base.join(link).ok().filter(|_| !link.is_empty())?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_LENGTH).then_some(url)
}
