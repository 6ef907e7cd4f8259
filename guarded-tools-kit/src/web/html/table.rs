//! Tables, since htmd's own handler drops the cells that head a row, and pads short rows without
//! a limit.

use std::iter;

use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;

use super::outline::HAS_HEADINGS;

/// Spans count only in the first columns, so that a few bytes cannot make many cells.
const SPAN_COLUMNS: usize = 32;

/// Whether this node lies in a table with headings, where a cell has only one line.
pub(super) fn is_in_grid(node: &Node<'_>) -> bool {
    iter::successors(node.parent(), Node::parent).any(|it| it.attr(HAS_HEADINGS).is_some())
}

pub(super) fn convert(handlers: &dyn Handlers, table: &Element) -> Option<HandlerResult> {
    let content = |node: &Node<'_>| handlers.walk_children_content(node, Context::BLOCK);
    let is_page = |node: &Node<'_>| matches!(node.tag_name(), Some("table" | "pre" | "h1" | "h2"));
    let is_inner = is_in_grid(table.node);
    let is_data = is_inner || table.node.attr(HAS_HEADINGS).is_some();
    let is_layout = !is_data && table.node.children().iter().any(|row| row.find(is_page).is_some());

    let (mut blocks, mut rows) = (Vec::new(), Vec::new());
    // For each column, the first row that no cell above reaches into.
    let mut free_from = [0; SPAN_COLUMNS];
    // A row without cells is not shown, but a span counts it.
    let mut at = 0;
    for child in table.node.children().iter() {
        if child.tag_name() != Some("tr") {
            blocks.extend(handlers.handle(&child, Context::BLOCK).map(|it| it.content));
            continue;
        }
        let mut row = Vec::new();
        for cell in child.children().iter() {
            if !matches!(cell.tag_name(), Some("td" | "th")) {
                blocks.extend(handlers.handle(&cell, Context::BLOCK).map(|it| it.content));
            } else if is_layout {
                blocks.push(content(&cell));
            } else {
                while free_from.get(row.len()).is_some_and(|&free| free > at) {
                    row.push(String::new());
                }
                let span =
                    |name| cell.attr(name).and_then(|it| it.parse::<u16>().ok()).unwrap_or(1);
                let (first, width) = (row.len(), span("colspan").into());
                row.push(one_line(&content(&cell)));
                for (column, free) in free_from.iter_mut().enumerate().skip(first).take(width) {
                    *free = at + usize::from(span("rowspan"));
                    row.resize(column + 1, String::new());
                }
            }
        }
        rows.extend((!row.is_empty()).then_some(row));
        at += 1;
    }
    blocks.push(match is_inner {
        true => Vec::from_iter(rows.iter().map(|row| row.join(" | "))).join("<br>"),
        false => grid(rows),
    });
    let blocks = blocks.iter().map(|block| block.trim()).filter(|block| !block.is_empty());
    Some(format!("\n\n{}\n\n", Vec::from_iter(blocks).join("\n\n")).into())
}

/// Spaces within a line stay, since they can be the indent of code.
fn one_line(cell: &str) -> String {
    let lines = cell.lines().map(str::trim).filter(|line| !line.is_empty());
    Vec::from_iter(lines).join(" ").replace('|', "\\|")
}

/// The first row is the heading, since Markdown has no table without one.
fn grid(mut rows: Vec<Vec<String>>) -> String {
    let Some(width) = rows.iter().map(Vec::len).max() else { return String::new() };
    rows[0].resize(width, String::new());
    rows.insert(1, vec!["-".to_owned(); width]);
    rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
}
