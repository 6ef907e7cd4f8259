//! The part of a page that Markdown can show, as a tree of bounded depth.
//!
//! The standard's tree builder takes quadratic time on deep nesting, on many attributes and on
//! stray tags in a table, and it copies unclosed tags into each later paragraph. Here each token
//! costs a bounded amount, and what lies too deep keeps its text and loses its structure.

use std::cell::RefCell;
use std::rc::Rc;

use html5ever::{Attribute, QualName, ns};
use html5gum::{StartTag, Token, Tokenizer, naive_next_state};
use markup5ever_rcdom::{Handle, Node, NodeData};
use url::Url;

use super::refresh;

const MAX_DEPTH: usize = 128;
/// Each list item, quote or table around a line makes that line longer.
const MAX_INDENTS: usize = 10;
/// How much longer the page may get as its links become whole URLs.
const LINK_BYTES: usize = 8 << 20;
/// The attribute of a table that has a `th`, so that nothing in the table has to search for one.
pub(super) const HAS_HEADINGS: &str = "has-headings";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Hidden,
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
    fn is_block(self) -> bool {
        !matches!(self, Self::Hidden | Self::Void | Self::Inline | Self::Mark)
    }
}

/// `None` for a tag that Markdown has no use for, such as `span`.
fn kind(name: &str) -> Option<Kind> {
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

struct Open {
    name: String,
    kind: Kind,
    node: Handle,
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
        let Some(kind) = kind(&name).filter(|_| self.counts(&name, tag)) else { return };
        self.close_implied(kind, &name);
        let kind = self.fitting(kind);
        let node = match kind {
            Kind::Block | Kind::Paragraph | Kind::Hidden => element("div", Vec::new()),
            _ => element(&name, self.attributes(tag)),
        };
        let is_hidden = kind == Kind::Hidden;
        if !is_hidden {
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
            self.open.push(Open { name: name.into_owned(), kind, node });
        }
    }

    fn counts(&self, name: &str, tag: &StartTag<()>) -> bool {
        match name {
            // Its label, such as "Copy", would pass for code. Elsewhere that is plain text.
            "button" => self.open.iter().any(|open| open.kind == Kind::Code),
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
        match kind(name) {
            None => {}
            Some(Kind::Heading) => self.close(|open| open.kind == Kind::Heading, &[Kind::Table]),
            Some(_) => self.close(|open| open.name == name, &[Kind::Table]),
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

    fn append(&self, node: Handle) {
        node.parent.set(Some(Rc::downgrade(self.parent())));
        self.parent().children.borrow_mut().push(node);
    }

    fn attributes(&mut self, tag: &StartTag<()>) -> Vec<Attribute> {
        let plain = |name| (name, attribute(tag, name));
        let kept = match &tag.name[..] {
            b"a" => vec![("href", self.link(tag, "href"))],
            b"img" => vec![("src", self.link(tag, "src")), plain("alt")],
            b"ol" => vec![("start", attribute(tag, "start").filter(|it| it.len() <= 4))],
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

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned())
}

fn named(name: &str, value: String) -> Attribute {
    Attribute { name: QualName::new(None, ns!(), name.into()), value: value.into() }
}

fn text_node(text: &str) -> Handle {
    Node::new(NodeData::Text { contents: RefCell::new(text.into()) })
}

fn element(name: &str, attributes: Vec<Attribute>) -> Handle {
    Node::new(NodeData::Element {
        name: QualName::new(None, ns!(html), name.into()),
        attrs: RefCell::new(attributes),
        template_contents: RefCell::new(None),
        mathml_annotation_xml_integration_point: false,
    })
}
