//! The texts that are searched, and who wrote them.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::text::{Revealed, clip};

/// A call's arguments and an outsider's name are cut to this many characters.
const MAX_NAME: usize = 200;

/// One text of a history, for [`ApprovalRequest::with_evidence`](crate::ApprovalRequest::with_evidence).
///
/// A [`Conversation`](crate::Conversation) makes these itself.
#[derive(Clone, Debug)]
pub struct HistoryText<'a> {
    pub(super) role: Role<'a>,
    pub(super) text: Cow<'a, str>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role<'a> {
    System,
    User,
    Approver,
    Outsider(Cow<'a, str>),
    Model,
    Call,
    Output { tool: Cow<'a, str>, arguments: Cow<'a, str>, is_marked: bool },
}

/// Who wrote a text of the history.
///
/// Its `Display` is a name, such as `the user` or `read_file {"path":"a.txt"}`. It serializes as an
/// object whose `kind` is the variant's name in lower case. Its strings are fit for a screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Writer {
    /// The trusted user, in a message.
    User,
    /// A person, in the remark or the edit of a decision.
    Approver,
    /// The host, in the system text.
    System,
    /// A tool, in what it returned.
    #[non_exhaustive]
    Output {
        /// The tool's name.
        tool: String,
        /// The start of the call's JSON, which says which file or page it was.
        arguments: String,
        /// Whether the output is external data.
        is_source: bool,
    },
    /// Someone who spoke through [`send_external`](crate::Conversation::send_external).
    #[non_exhaustive]
    Outsider {
        /// The name that the host gave them.
        source: String,
    },
    /// The model, in its text or its calls.
    Model,
}

impl<'a> HistoryText<'a> {
    /// The host's system text.
    pub fn system(text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::System, text: text.into() }
    }

    /// A message of the trusted user.
    pub fn user(text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::User, text: text.into() }
    }

    /// Text from outside that no tool returned, such as a customer's message.
    pub fn external(source: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::Outsider(source.into()), text: text.into() }
    }

    /// What the model said.
    pub fn model(text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::Model, text: text.into() }
    }

    /// The JSON arguments of a call that the model made. List all calls of a turn before the first
    /// of their outputs, as the model wrote them in that order.
    pub fn call(arguments: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::Call, text: arguments.into() }
    }

    /// What a call returned, as [`Outcome::text`](crate::Outcome::text) has it. It counts as external
    /// data if it has the mark of such data, or if the tool is among the request's
    /// [`sources`](crate::ApprovalRequest::sources).
    pub fn output(
        tool: impl Into<Cow<'a, str>>,
        arguments: impl Into<Cow<'a, str>>,
        text: impl Into<Cow<'a, str>>,
    ) -> Self {
        let text = text.into();
        let is_marked = text.contains("<external_data source=");
        let role = Role::Output { tool: tool.into(), arguments: arguments.into(), is_marked };
        Self { role, text }
    }

    pub(crate) fn decision(text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: Role::Approver, text: text.into() }
    }

    /// The text without the wrapper around external data, which is ours.
    pub(super) fn content(&self) -> &str {
        let inner = || {
            let rest = self.text.strip_prefix("<external_data source=\"")?;
            rest.split_once("\">")?.1.strip_suffix("</external_data>")
        };
        inner().filter(|_| matches!(self.role, Role::Output { .. })).unwrap_or(&self.text)
    }

    pub(super) fn writer(&self, sources: &[String]) -> Writer {
        let name = |text| clip(&Revealed(&clip(text, MAX_NAME)).to_string(), MAX_NAME).into_owned();
        match &self.role {
            Role::System => Writer::System,
            Role::User => Writer::User,
            Role::Approver => Writer::Approver,
            Role::Outsider(source) => Writer::Outsider { source: name(source) },
            Role::Model | Role::Call => Writer::Model,
            Role::Output { tool, arguments, is_marked } => Writer::Output {
                is_source: *is_marked || sources.iter().any(|source| source == tool),
                tool: name(tool),
                arguments: name(arguments),
            },
        }
    }
}

impl Writer {
    /// Whether an attacker may have written the text.
    pub fn is_external(&self) -> bool {
        matches!(self, Self::Outsider { .. } | Self::Output { is_source: true, .. })
    }

    /// Whether it is the user, an approver or the host.
    pub(super) fn is_principal(&self) -> bool {
        matches!(self, Self::User | Self::Approver | Self::System)
    }

    /// Whether the model read the text from a tool or an outsider.
    pub(super) fn is_input(&self) -> bool {
        matches!(self, Self::Output { .. } | Self::Outsider { .. })
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("the user"),
            Self::Approver => f.write_str("a person's decision"),
            Self::System => f.write_str("the system text"),
            Self::Output { tool, arguments, .. } if matches!(arguments.trim(), "" | "{}") => {
                f.write_str(tool)
            }
            Self::Output { tool, arguments, .. } => write!(f, "{tool} {arguments}"),
            Self::Outsider { source } => write!(f, "a message from {source}"),
            Self::Model => f.write_str("the model"),
        }
    }
}
