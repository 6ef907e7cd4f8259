//! Reads a tag, and makes the nodes of a tree.

use std::cell::RefCell;
use std::rc::Rc;

use html5ever::{Attribute, QualName, ns};
use html5gum::StartTag;
use markup5ever_rcdom::{Handle, Node, NodeData};

pub(super) fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned())
}

pub(super) fn named(name: &str, value: String) -> Attribute {
    Attribute { name: QualName::new(None, ns!(), name.into()), value: value.into() }
}

pub(super) fn text_node(text: &str) -> Handle {
    Node::new(NodeData::Text { contents: RefCell::new(text.into()) })
}

pub(super) fn element(name: &str, attributes: Vec<Attribute>) -> Handle {
    Node::new(NodeData::Element {
        name: QualName::new(None, ns!(html), name.into()),
        attrs: RefCell::new(attributes),
        template_contents: RefCell::new(None),
        mathml_annotation_xml_integration_point: false,
    })
}

pub(super) fn attach(parent: &Handle, node: Handle) {
    node.parent.set(Some(Rc::downgrade(parent)));
    parent.children.borrow_mut().push(node);
}
