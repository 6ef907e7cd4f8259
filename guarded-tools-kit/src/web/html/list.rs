//! Numbered lists, since htmd's own handler only counts up, from 1 or more.

use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;

pub(super) fn convert(handlers: &dyn Handlers, list: &Element) -> Option<HandlerResult> {
    let is_item = |node: &Node<'_>| node.tag_name() == Some("li");
    let (first, step) = match list.node.attr("reversed") {
        Some(_) => (list.node.children().iter().filter(|it| is_item(it)).count() as i64, -1),
        None => (1, 1),
    };
    let mut next = number(list.node, "start").unwrap_or(first);
    let mut text = String::new();
    for child in list.node.children().iter() {
        if is_item(&child) {
            let own = number(&child, "value").unwrap_or(next);
            text += &item(own, &handlers.walk_children_content(&child, Context::BLOCK));
            next = own + step;
        } else if let Some(other) = handlers.handle(&child, list.context)
            && !other.content.trim().is_empty()
        {
            text += &format!("\n{}\n\n", other.content.trim());
        }
    }
    let gap = if list.node.parent().is_some_and(|it| is_item(&it)) { "\n" } else { "\n\n" };
    (!text.is_empty()).then(|| format!("{gap}{}{gap}", text.trim()).into())
}

/// Each digit makes every line of an item longer, so a number has few.
fn number(node: &Node<'_>, name: &str) -> Option<i64> {
    node.attr(name)?.trim().parse::<i16>().ok().map(i64::from)
}

fn item(number: i64, content: &str) -> String {
    let mut text = format!("{number}. ");
    let indent = " ".repeat(text.len());
    let mut lines = content.trim().lines();
    text += lines.next().unwrap_or_default();
    for line in lines {
        text.extend(["\n", if line.is_empty() { "" } else { &indent }, line]);
    }
    text + "\n"
}
