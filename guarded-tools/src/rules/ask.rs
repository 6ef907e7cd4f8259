//! The rule for when a human is asked. The session and the threat model both call it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a call needs approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Why {
    /// The tool is irreversible. The model may have seen external data as well.
    Irreversible,
    /// The tool is a [sink](crate#sink), and the session was [exposed](crate#exposed).
    ExternalData,
    /// The model wants to replace its plan, and the session is exposed.
    NewPlan,
    /// The tool has `execute`. The model may have seen external data as well.
    Execute,
}

/// All that the rule needs to know about a call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Risk {
    pub irreversible: bool,
    pub executes: bool,
    pub sink: bool,
    /// Whether all its effects stay within contained capabilities.
    pub contained: bool,
    /// Whether the agent's `accept_risk` covers the call.
    pub waived: bool,
}

/// `exposed` says whether the model had seen external data when it made the call.
#[inline]
pub(crate) fn why_ask(risk: Risk, exposed: bool) -> Option<Why> {
    if risk.irreversible {
        Some(Why::Irreversible)
    } else if risk.contained || risk.waived {
        None
    } else if risk.executes {
        Some(Why::Execute)
    } else if risk.sink && exposed {
        Some(Why::ExternalData)
    } else {
        None
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Irreversible => "it cannot be undone",
            Self::ExternalData => "external data may have steered this call",
            Self::NewPlan => "it replaces the plan, and external data may have steered it",
            Self::Execute => "it runs a program or a query",
        })
    }
}
