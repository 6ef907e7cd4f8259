//! The marks within a line, without which `10<sup>6</sup>` would read as 106.

use htmd::element_handler::{Element, HandlerResult, Handlers};
use htmd::node::Node;

/// Whether marks around this node would break what is in it.
pub(super) fn has_structure(node: &Node<'_>) -> bool {
    node.find(|it| matches!(it.tag_name(), Some("table" | "pre" | "ul" | "ol" | "blockquote")))
        .is_some()
}

/// Bold, italics and inline code, which mean nothing in code or around a table.
pub(super) fn style(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    match element.context.literal || has_structure(element.node) {
        true => Some(handlers.walk_children(element.node, element.context)),
        false => handlers.fallback(element),
    }
}

pub(super) fn line_break(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if element.context.literal { Some("\n".into()) } else { handlers.fallback(element) }
}

pub(super) fn script(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mark = if element.tag == "sup" { '^' } else { '_' };
    Some(wrap(handlers, element, |text| format!("{mark}{}", group(text))))
}

pub(super) fn strike(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    Some(wrap(handlers, element, |text| format!("~~{text}~~")))
}

pub(super) fn checkbox(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    Some(if element.node.attr("checked").is_some() { "[x] " } else { "[ ] " }.into())
}

/// Brackets show where anything but one word or number ends.
pub(super) fn group(text: &str) -> String {
    match text.chars().count() == 1 || text.chars().all(char::is_alphanumeric) {
        true => text.to_owned(),
        false => format!("({text})"),
    }
}

/// Spaces stay outside the marks. Around a table or a fence, the marks get lines of their own.
fn wrap(
    handlers: &dyn Handlers,
    element: &Element,
    mark: impl Fn(&str) -> String,
) -> HandlerResult {
    let content = handlers.walk_children_content(element.node, element.context);
    let text = content.trim();
    if text.is_empty() {
        return content.into();
    }
    if has_structure(element.node) {
        return format!("\n\n{}\n\n", mark(&format!("\n\n{text}\n\n"))).into();
    }
    let before = &content[..content.len() - content.trim_start().len()];
    format!("{before}{}{}", mark(text), &content[content.trim_end().len()..]).into()
}
