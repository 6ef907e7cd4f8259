//! What each tag is to Markdown.

use html5gum::StartTag;

use super::node::attribute;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Hidden,
    /// Inline, and a browser does not show it. A block within it stays, as a hidden block does.
    Unseen,
    Void,
    Inline,
    /// Inline, and it can lie within another of its name.
    Mark,
    Heading,
    /// The next block closes it.
    Paragraph,
    Block,
    Code,
    Quote,
    List,
    Item,
    Table,
    Row,
    Cell,
}

impl Kind {
    pub fn is_block(self) -> bool {
        !matches!(self, Self::Hidden | Self::Unseen | Self::Void | Self::Inline | Self::Mark)
    }
}

/// As [`kind`], but for the tags whose attributes make their content part of the page.
pub(super) fn kind_of(name: &str, tag: &StartTag<()>) -> Option<Kind> {
    match name {
        "template" if attribute(tag, "shadowrootmode").is_some() => Some(Kind::Block),
        "script" if attribute(tag, "type").is_some_and(|it| it.starts_with("math/tex")) => {
            Some(Kind::Mark)
        }
        _ => kind(name),
    }
}

/// `None` for a tag that Markdown has no use for, such as `span`.
pub(super) fn kind(name: &str) -> Option<Kind> {
    Some(match name {
        "script" | "style" | "template" | "svg" | "iframe" | "noembed" => Kind::Hidden,
        "button" | "annotation" | "annotation-xml" | "mphantom" => Kind::Hidden,
        "br" | "hr" | "img" | "input" => Kind::Void,
        "sup" | "sub" | "del" | "s" | "strike" => Kind::Mark,
        "math" | "menclose" | "merror" | "mfenced" | "mfrac" | "mi" | "mmultiscripts" | "mn"
        | "mo" | "mover" | "mpadded" | "mroot" | "mrow" | "ms" | "mspace" | "msqrt" | "mstyle"
        | "msub" | "msubsup" | "msup" | "mtable" | "mtd" | "mtext" | "mtr" | "munder"
        | "munderover" | "semantics" => Kind::Mark,
        "a" | "b" | "strong" | "i" | "em" | "code" => Kind::Inline,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Kind::Heading,
        "p" | "dt" | "dd" | "option" | "title" => Kind::Paragraph,
        "address" | "article" | "aside" | "caption" | "center" | "details" | "dialog" | "div"
        | "dl" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "header" | "legend"
        | "main" | "nav" | "section" | "select" | "summary" | "textarea" => Kind::Block,
        "pre" => Kind::Code,
        "blockquote" => Kind::Quote,
        "ul" | "ol" => Kind::List,
        "li" => Kind::Item,
        "table" => Kind::Table,
        "tr" => Kind::Row,
        "td" | "th" => Kind::Cell,
        _ => return None,
    })
}
