//! Links and images, since htmd's own handlers put backslashes in a URL that the model will copy.

use htmd::element_handler::{Element, HandlerResult, Handlers};

use super::inline::has_structure;

pub(super) fn convert(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let node = element.node;
    let (mark, text, url) = match node.tag_name() {
        Some("img") => {
            let text = node.attr("alt").map(|alt| alt.replace('[', "\\[").replace(']', "\\]"));
            ("!", text.unwrap_or_default(), node.attr("src"))
        }
        _ => ("", handlers.walk_children_content(node, element.context), node.attr("href")),
    };
    let Some(url) = url.filter(|_| !element.context.literal) else { return Some(text.into()) };
    let url = match url.contains([' ', '(', ')']) {
        true => format!("<{url}>"),
        false => url.to_string(),
    };
    let has_link =
        || node.children().iter().any(|it| it.find(|it| it.attr("href").is_some()).is_some());
    if has_structure(node) || has_link() {
        return Some(format!("[]({url}){text}").into());
    }
    let space = |is_there| if is_there { " " } else { "" };
    let (before, after) = (space(text.starts_with(' ')), space(text.ends_with(' ')));
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    Some(format!("{before}{mark}[{text}]({url}){after}").into())
}
