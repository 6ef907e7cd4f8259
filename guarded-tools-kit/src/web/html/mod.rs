//! HTML as Markdown, at a cost that grows no faster than the page.

mod code;
mod inline;
mod kind;
mod link;
mod list;
mod math;
mod node;
mod outline;
mod refresh;
mod table;
mod unseen;

use guarded_tools::ToolError;
use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};
use url::Url;

use crate::error::Result;

pub(super) fn markdown(page: &str, url: &Url) -> Result<String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["a", "img"], link::convert)
        .add_handler(vec!["b", "strong", "i", "em", "code"], inline::style)
        .add_handler(vec!["br"], inline::line_break)
        .add_handler(vec!["sup", "sub"], inline::script)
        .add_handler(vec!["del", "s", "strike"], inline::strike)
        .add_handler(vec!["input"], inline::checkbox)
        .add_handler(vec!["math"], math::convert)
        .add_handler(vec!["ol"], list::convert)
        .add_handler(vec!["pre"], code::convert)
        .add_handler(vec!["table"], table::convert);
    let (root, refresh) = outline::of(page, url);
    let text = converter.build().convert(root).map_err(ToolError::internal)?;
    let Some(target) = refresh else { return Ok(text) };
    let gap = if text.is_empty() { "" } else { "\n" };
    Ok(format!("[The page redirects to {target}, which was not fetched.]{gap}{text}"))
}
