//! Code blocks, since htmd's own handler puts Markdown inside the fence, and text in front of it.

use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;

use super::table;

pub(super) fn convert(handlers: &dyn Handlers, pre: &Element) -> Option<HandlerResult> {
    let mut code = String::new();
    gather(handlers, pre.node, &mut code);
    let code = code.strip_suffix('\n').unwrap_or(&code);
    if table::is_in_grid(pre.node) {
        let lines = Vec::from_iter(code.lines().map(span));
        return Some(format!("\n\n{}\n\n", lines.join("<br>")).into());
    }
    let inner = pre.node.find(|node| node.tag_name() == Some("code"));
    let language = inner.as_ref().and_then(language).or_else(|| language(pre.node));
    let (fence, language) = (ticks(code, 3), language.unwrap_or_default());
    Some(format!("\n\n{fence}{language}\n{code}\n{fence}\n\n").into())
}

/// The text in the lines that a browser shows.
fn gather(handlers: &dyn Handlers, node: &Node<'_>, code: &mut String) {
    let separate = |code: &mut String, mark| {
        if !code.is_empty() && !code.ends_with('\n') {
            code.push(mark);
        }
    };
    for child in node.children().iter() {
        match child.tag_name() {
            None => code.push_str(child.text().as_deref().unwrap_or_default()),
            Some("br") => code.push('\n'),
            Some("a" | "b" | "strong" | "i" | "em" | "code") => gather(handlers, &child, code),
            Some("img" | "input" | "sup" | "sub" | "del" | "s" | "strike" | "math") => {
                let literal = Context { literal: true, ..Context::INLINE };
                code.extend(handlers.handle(&child, literal).map(|it| it.content));
            }
            Some("td" | "th") => {
                separate(code, '\t');
                gather(handlers, &child, code);
            }
            Some(_) => {
                separate(code, '\n');
                gather(handlers, &child, code);
                separate(code, '\n');
            }
        }
    }
}

fn language(node: &Node<'_>) -> Option<String> {
    let classes = node.attr("class")?;
    let mut names = classes.split_whitespace().filter_map(|class| class.strip_prefix("language-"));
    names.find(|name| !name.contains('`')).map(str::to_owned)
}

fn span(line: &str) -> String {
    let (ticks, space) = (ticks(line, 1), if line.contains('`') { " " } else { "" });
    if line.is_empty() { String::new() } else { format!("{ticks}{space}{line}{space}{ticks}") }
}

/// More backticks than the code has in a row.
fn ticks(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
