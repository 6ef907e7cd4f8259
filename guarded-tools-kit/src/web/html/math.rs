//! MathML as one line, in which no two numbers are joined.

use htmd::element_handler::{Element, HandlerResult, Handlers};
use htmd::node::Node;

use super::inline::group;

pub(super) fn convert(_: &dyn Handlers, math: &Element) -> Option<HandlerResult> {
    let given = math.node.attr("alttext").map(|text| words(&text)).filter(|text| !text.is_empty());
    let formula = given.unwrap_or_else(|| formula(math.node));
    (!formula.is_empty()).then(|| format!("${formula}$").into())
}

fn formula(node: &Node<'_>) -> String {
    if let Some(text) = node.text() {
        return words(&text);
    }
    // An empty element keeps its place, since the place says what the others mean.
    let mut parts = Vec::new();
    for child in node.children().iter() {
        let part = formula(&child);
        parts.extend((child.tag_name().is_some() || !part.is_empty()).then_some(part));
    }
    let row = |separator| {
        Vec::from_iter(parts.iter().map(String::as_str).filter(|it| !it.is_empty())).join(separator)
    };
    match (node.tag_name().unwrap_or_default(), &parts[..]) {
        ("mfrac", [above, below]) => format!("{}/{}", group(above), group(below)),
        ("msup" | "mover", [base, above]) => format!("{}^{}", group(base), group(above)),
        ("msub" | "munder", [base, below]) => format!("{}_{}", group(base), group(below)),
        ("msubsup" | "munderover", [base, below, above]) => {
            format!("{}_{}^{}", group(base), group(below), group(above))
        }
        ("mroot", [base, index]) => format!("{}^(1/{})", group(base), group(index)),
        ("msqrt", _) => format!("sqrt({})", row(" ")),
        ("mfenced", _) => format!("({})", row(", ")),
        ("mtable", _) => format!("[{}]", row("; ")),
        ("mtr", _) => parts.join(", "),
        _ => row(" "),
    }
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
