//! The part of a page that Markdown can show, as a tree of bounded depth.
//!
//! The standard's tree builder takes quadratic time on deep nesting, on many attributes and on
//! stray tags in a table, and it copies unclosed tags into each later paragraph. Here each token
//! costs a bounded amount, and what lies too deep keeps its text and loses its structure.

use html5ever::Attribute;
use html5gum::{StartTag, Token, Tokenizer, naive_next_state};
use markup5ever_rcdom::{Handle, Node, NodeData};
use url::Url;

use super::kind::{Kind, kind, kind_of};
use super::node::{attach, attribute, element, named, text_node};
use super::refresh;
use super::unseen::{has_class, is_unseen};

const MAX_DEPTH: usize = 128;
/// Each list item, quote or table around a line makes that line longer.
const MAX_INDENTS: usize = 10;
/// How much longer the page may get as its links become whole URLs.
const LINK_BYTES: usize = 8 << 20;
/// The attribute of a table that has a `th`, so that nothing in the table has to search for one.
pub(super) const HAS_HEADINGS: &str = "has-headings";

struct Open {
    name: String,
    kind: Kind,
    node: Handle,
    /// How many tags of its name are open within an unseen element.
    nested: usize,
}

struct Outline {
    root: Handle,
    open: Vec<Open>,
    base: Url,
    link_bytes: usize,
    /// The content of the first `<meta>` that asks for a refresh.
    refresh: Option<String>,
}

/// The tree, and where the page redirects to.
pub(super) fn of(page: &str, url: &Url) -> (Handle, Option<Url>) {
    let root = Node::new(NodeData::Document);
    let mut outline =
        Outline { root, open: Vec::new(), base: url.clone(), link_bytes: 0, refresh: None };
    let mut tokens = Tokenizer::new(page);
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::StartTag(tag) => {
                // No script runs here, so what is in a `noscript` counts.
                let has_raw_text = !tag.self_closing && tag.name != b"noscript";
                if let Some(state) = naive_next_state(&tag.name).filter(|_| has_raw_text) {
                    tokens.set_state(state);
                }
                outline.start(&tag);
            }
            Token::EndTag(tag) => outline.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => outline.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    (outline.root, outline.refresh.and_then(|it| refresh::target(&it, &outline.base)))
}

impl Outline {
    fn start(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name);
        if name == "base"
            && let Some(Ok(base)) = self.link(tag, "href").map(|link| link.parse())
        {
            self.base = base;
        }
        if name == "meta"
            && self.refresh.is_none()
            && attribute(tag, "http-equiv").is_some_and(|it| it.eq_ignore_ascii_case("refresh"))
            && self.open.iter().all(|open| open.kind != Kind::Hidden)
        {
            self.refresh = attribute(tag, "content");
        }
        if self.skips(&name, tag) {
            return;
        }
        self.describe(&name, tag);
        let Some(kind) = kind_of(&name, tag).filter(|_| self.counts(&name, tag)) else { return };
        self.close_implied(kind, &name);
        let kind = self.fitting(kind);
        let node = match kind {
            Kind::Block | Kind::Paragraph | Kind::Hidden => element("div", Vec::new()),
            Kind::Mark if name == "script" => element("math", Vec::new()),
            _ => element(&name, self.attributes(tag)),
        };
        let is_hidden = kind == Kind::Hidden;
        if kind.is_block() {
            attach(self.seen_parent(), node.clone());
        } else if !is_hidden {
            self.append(node.clone());
        }
        if let (Kind::Cell, "th", [.., table, _]) = (kind, &*name, &self.open[..])
            && let NodeData::Element { attrs, .. } = &table.node.data
        {
            attrs.replace(vec![named(HAS_HEADINGS, String::new())]);
        }
        let is_empty = tag.self_closing && matches!(kind, Kind::Hidden | Kind::Mark);
        let has_room = self.open.len() < MAX_DEPTH + usize::from(is_hidden);
        if has_room && kind != Kind::Void && !is_empty {
            self.open.push(Open { name: name.into_owned(), kind, node, nested: 0 });
        }
    }

    /// Takes a tag that starts an unseen element, or whose end tag would otherwise end one.
    fn skips(&mut self, name: &str, tag: &StartTag<()>) -> bool {
        // KaTeX draws a formula again after its MathML.
        let is_copy = has_class(tag, "katex-html") && self.follows_math();
        let is_unseen = is_copy || is_unseen(name, tag, self.is_in_code());
        if tag.self_closing || kind(name) == Some(Kind::Void) {
            return is_unseen;
        }
        if is_unseen && self.open.len() < MAX_DEPTH {
            // Not even a block within an `svg` is text.
            let kind = kind(name).filter(|&it| it == Kind::Hidden).unwrap_or(Kind::Unseen);
            let node = element("div", Vec::new());
            self.open.push(Open { name: name.to_owned(), kind, node, nested: 0 });
            return true;
        }
        // A link cannot lie within another, and ends it.
        let outer = self.nearest(name).filter(|open| open.kind == Kind::Unseen && name != "a");
        outer.map(|open| open.nested += 1).is_some()
    }

    /// Puts a label in the place of an icon, and a link in the place of a frame.
    fn describe(&mut self, name: &str, tag: &StartTag<()>) {
        if name == "svg"
            && !self.is_in_code()
            && let Some(label) = attribute(tag, "aria-label")
        {
            self.text(&format!(" {label} "));
        }
        if name == "frame"
            && let Some(url) = self.link(tag, "src")
        {
            let (line, link) = (element("div", Vec::new()), element("a", vec![named("href", url)]));
            attach(&link, text_node("Frame"));
            attach(&line, link);
            self.append(line);
        }
    }

    fn nearest(&mut self, name: &str) -> Option<&mut Open> {
        self.open.iter_mut().rfind(|open| open.name == name)
    }

    fn follows_math(&self) -> bool {
        let is_math = |node: &Handle| matches!(&node.data, NodeData::Element { name, .. } if &*name.local == "math");
        // White space can lie between them.
        self.parent().children.borrow().iter().rev().take(2).any(is_math)
    }

    fn is_in_code(&self) -> bool {
        self.open.iter().any(|open| open.kind == Kind::Code)
    }

    fn counts(&self, name: &str, tag: &StartTag<()>) -> bool {
        match name {
            // Its label, such as "Copy", would pass for code. Elsewhere that is plain text.
            "button" => self.is_in_code(),
            "input" => attribute(tag, "type")
                .is_some_and(|it| matches!(&*it.to_ascii_lowercase(), "checkbox" | "radio")),
            _ => true,
        }
    }

    /// Closes what HTML lets an author leave open.
    fn close_implied(&mut self, kind: Kind, name: &str) {
        match kind {
            Kind::Hidden | Kind::Void => {}
            Kind::Inline => {
                // It closes no block, or an unclosed `<a name>` would end at a table's first link.
                let mut line = self.open.iter().rev().take_while(|open| !open.kind.is_block());
                if line.any(|open| open.name == name) {
                    self.close(|open| open.name == name, &[]);
                }
            }
            Kind::Row => self.close_inside(&[Kind::Table]),
            Kind::Cell => self.close_inside(&[Kind::Table, Kind::Row]),
            Kind::Item => self.close(|open| open.kind == kind, &[Kind::List, Kind::Cell]),
            Kind::Heading | Kind::Code => self.close(|open| open.kind == kind, &[]),
            _ => {}
        }
        if kind.is_block() {
            self.close(|open| open.name == "math", &[Kind::Hidden]);
            self.close(|open| open.kind == Kind::Paragraph, &[Kind::Hidden]);
        }
        if kind == Kind::Cell && self.open.last().is_some_and(|open| open.kind == Kind::Table) {
            self.start(&StartTag { name: b"tr".to_vec().into(), ..StartTag::default() });
        }
    }

    /// A plain block stands in for what has no place here.
    fn fitting(&self, kind: Kind) -> Kind {
        let indents = |kind| matches!(kind, Kind::Item | Kind::Quote | Kind::Table);
        let parent = self.open.last().map(|open| open.kind);
        let fits = match kind {
            Kind::Row => parent == Some(Kind::Table),
            Kind::Cell => parent == Some(Kind::Row),
            _ if indents(kind) => {
                self.open.iter().filter(|it| indents(it.kind)).count() < MAX_INDENTS
            }
            _ => true,
        };
        if fits { kind } else { Kind::Block }
    }

    fn end(&mut self, name: &str) {
        if let Some(open) = self.nearest(name).filter(|open| open.nested > 0) {
            open.nested -= 1;
            return;
        }
        match kind(name) {
            Some(Kind::Heading) => self.close(|open| open.kind == Kind::Heading, &[Kind::Table]),
            _ => self.close(|open| open.name == name, &[Kind::Table]),
        }
    }

    /// Closes the nearest element that is `wanted`, unless one of `fences` is nearer.
    fn close(&mut self, wanted: impl Fn(&Open) -> bool, fences: &[Kind]) {
        let nearest = self.open.iter().rposition(|it| wanted(it) || fences.contains(&it.kind));
        if let Some(at) = nearest.filter(|&at| wanted(&self.open[at])) {
            self.open.truncate(at);
        }
    }

    fn close_inside(&mut self, kinds: &[Kind]) {
        if let Some(at) = self.open.iter().rposition(|open| kinds.contains(&open.kind)) {
            self.open.truncate(at + 1);
        }
    }

    fn text(&mut self, text: &str) {
        let text = text.replace('\0', "");
        let last = self.parent().children.borrow().last().cloned();
        let opens_code = last.is_none() && self.open.last().is_some_and(|it| it.kind == Kind::Code);
        let text = text.strip_prefix('\n').filter(|_| opens_code).unwrap_or(&text);
        match last.as_ref().map(|node| &node.data) {
            Some(NodeData::Text { contents }) => contents.borrow_mut().push_slice(text),
            // Otherwise the digit would read as part of the exponent or the index.
            Some(NodeData::Element { name, .. })
                if matches!(&*name.local, "sup" | "sub") && text.starts_with(char::is_numeric) =>
            {
                self.append(text_node(&format!(" {text}")));
            }
            _ => self.append(text_node(text)),
        }
    }

    fn parent(&self) -> &Handle {
        self.open.last().map_or(&self.root, |open| &open.node)
    }

    /// The parent for a block, which is outside the unseen elements of this line.
    fn seen_parent(&self) -> &Handle {
        let line = self.open.iter().rposition(|it| it.kind.is_block() || it.kind == Kind::Hidden);
        let mut inline = line.map_or(0, |at| at + 1)..self.open.len();
        let end = inline.find(|&at| self.open[at].kind == Kind::Unseen).unwrap_or(self.open.len());
        self.open[..end].last().map_or(&self.root, |open| &open.node)
    }

    fn append(&self, node: Handle) {
        attach(self.parent(), node);
    }

    fn attributes(&mut self, tag: &StartTag<()>) -> Vec<Attribute> {
        let plain = |name| (name, attribute(tag, name));
        let kept = match &tag.name[..] {
            b"a" => vec![("href", self.link(tag, "href"))],
            b"img" => vec![("src", self.link(tag, "src")), plain("alt")],
            b"ol" => vec![plain("start"), plain("reversed")],
            b"li" => vec![plain("value")],
            b"pre" | b"code" => vec![plain("class")],
            b"input" => vec![plain("checked")],
            b"math" => vec![plain("alttext")],
            b"td" | b"th" => vec![plain("colspan"), plain("rowspan")],
            _ => return Vec::new(),
        };
        kept.into_iter().filter_map(|(name, value)| Some(named(name, value?))).collect()
    }

    /// A whole URL, which the model can fetch. Inline data and places on this page are of no use.
    fn link(&mut self, tag: &StartTag<()>, name: &str) -> Option<String> {
        let link = attribute(tag, name).filter(|link| !link.starts_with('#'))?;
        self.link_bytes += self.base.as_str().len();
        if self.link_bytes > LINK_BYTES {
            return Some(link);
        }
        let url = self.base.join(&link).ok();
        url.filter(|url| !matches!(url.scheme(), "data" | "javascript")).map(String::from)
    }
}
