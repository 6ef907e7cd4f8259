//! What a browser leaves out of a line, such as a sort key, which would join the number beside it.
//!
//! A hidden block stays, since it joins nothing and is often a closed tab or section.

use html5gum::StartTag;

use super::kind::{Kind, kind};
use super::node::attribute;

pub(super) fn is_unseen(name: &str, tag: &StartTag<()>, is_in_code: bool) -> bool {
    let has = |class| has_class(tag, class);
    is_inline(name)
        && (attribute(tag, "hidden").is_some()
            || attribute(tag, "style").is_some_and(|style| hides(&style))
            // A style sheet hides these, or sets them apart from the code.
            || ["sortkey", "linenos", "lineno"].into_iter().any(has)
            || is_in_code && has("ln"))
}

pub(super) fn has_class(tag: &StartTag<()>, class: &str) -> bool {
    attribute(tag, "class").is_some_and(|all| all.split_whitespace().any(|it| it == class))
}

fn is_inline(name: &str) -> bool {
    match name {
        "abbr" | "bdi" | "bdo" | "big" | "br" | "button" | "cite" | "data" | "dfn" | "font"
        | "img" | "ins" | "kbd" | "label" | "mark" | "nobr" | "output" | "q" | "samp" | "small"
        | "span" | "svg" | "time" | "tt" | "u" | "var" => true,
        // A custom element has a hyphen.
        _ => kind(name).map_or(name.contains('-'), |it| matches!(it, Kind::Inline | Kind::Mark)),
    }
}

fn hides(style: &str) -> bool {
    let style = style.to_ascii_lowercase().replace("!important", "");
    let last = |property| {
        let mut all = style.rsplit(';').filter_map(|it| it.split_once(':'));
        all.find(|(name, _)| name.trim() == property).map(|(_, value)| value.trim())
    };
    last("display") == Some("none") || last("visibility") == Some("hidden")
}
