//! Permits and plans, as they are stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hex::Hex;
use crate::approval::PermitInfo;
use crate::digest::Digest;
use crate::rules::{self, Amount, Prefix};
use crate::session::state;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Permit {
    id: String,
    by: String,
    expires_at_ms: u64,
    declaration: Hex,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_type: Option<String>,
    allows: Allowance,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Plans {
    planning: Planning,
    #[serde(deserialize_with = "Option::deserialize")]
    host: Option<Vec<Allowance>>,
    model: ModelPlan,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Planning {
    Off,
    Replaceable,
    Fixed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ModelPlan {
    Undeclared,
    Unrestricted,
    Steps(Vec<Allowance>),
}

/// Amounts are decimal text, since a JSON number could lose digits.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowance {
    tool: String,
    #[serde(deserialize_with = "Option::deserialize")]
    exactly: Option<Arc<Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    except: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    no_other_destination: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    preview: Option<String>,
    conditions: Vec<(String, Test)>,
    #[serde(deserialize_with = "Option::deserialize")]
    uses_left: Option<u32>,
    totals_left: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Test {
    OneOf(Vec<Value>),
    /// It does not say whether its tool executes, so one with a space counts as a command.
    Under(String),
    Prefix {
        text: String,
        is_word: bool,
    },
    AtMost(String),
    Absent,
    Same(Vec<Value>),
}

impl Permit {
    pub fn new(permit: &PermitInfo) -> Self {
        Self {
            id: permit.id.clone(),
            by: permit.by.clone(),
            expires_at_ms: permit.expires_at_ms,
            declaration: Hex(permit.declaration.0),
            agent_type: permit.agent.clone(),
            allows: Allowance::new(&permit.allowance),
        }
    }

    pub fn restore(self) -> Result<PermitInfo, &'static str> {
        let Self { id, by, expires_at_ms, declaration, agent_type: agent, allows } = self;
        let (declaration, allowance) = (Digest(declaration.0), allows.restore()?);
        Ok(PermitInfo { id, by, expires_at_ms, declaration, agent, allowance })
    }
}

impl Plans {
    pub fn new(plans: &state::Plans) -> Self {
        let steps = |steps: &Vec<_>| steps.iter().map(Allowance::new).collect();
        Self {
            planning: match plans.planning {
                state::Planning::Off => Planning::Off,
                state::Planning::Replaceable => Planning::Replaceable,
                state::Planning::Fixed => Planning::Fixed,
            },
            host: plans.host.as_ref().map(steps),
            model: match &plans.model {
                state::ModelPlan::Undeclared => ModelPlan::Undeclared,
                state::ModelPlan::Unrestricted => ModelPlan::Unrestricted,
                state::ModelPlan::Steps(declared) => ModelPlan::Steps(steps(declared)),
            },
        }
    }

    pub fn restore(self) -> Result<state::Plans, &'static str> {
        let steps =
            |steps: Vec<_>| steps.into_iter().map(Allowance::restore).collect::<Result<_, _>>();
        Ok(state::Plans {
            planning: match self.planning {
                Planning::Off => state::Planning::Off,
                Planning::Replaceable => state::Planning::Replaceable,
                Planning::Fixed => state::Planning::Fixed,
            },
            host: self.host.map(steps).transpose()?,
            model: match self.model {
                ModelPlan::Undeclared => state::ModelPlan::Undeclared,
                ModelPlan::Unrestricted => state::ModelPlan::Unrestricted,
                ModelPlan::Steps(declared) => state::ModelPlan::Steps(steps(declared)?),
            },
        })
    }
}

impl Allowance {
    fn new(allowance: &rules::Allowance) -> Self {
        let conditions = allowance.conditions.iter().map(|condition| {
            let test = match &condition.test {
                rules::Test::OneOf(values) => Test::OneOf(values.clone()),
                rules::Test::Under(prefix)
                    if !prefix.is_word() && !prefix.as_str().contains(' ') =>
                {
                    Test::Under(prefix.as_str().to_owned())
                }
                rules::Test::Under(prefix) => {
                    Test::Prefix { text: prefix.as_str().to_owned(), is_word: prefix.is_word() }
                }
                rules::Test::AtMost(limit) => Test::AtMost(limit.to_string()),
                rules::Test::Absent => Test::Absent,
                rules::Test::Same(values) => Test::Same(values.clone()),
            };
            (condition.path.clone(), test)
        });
        let totals =
            allowance.totals.iter().map(|total| (total.path.clone(), total.left.to_string()));
        Self {
            tool: allowance.tool.clone(),
            exactly: allowance.exactly.clone(),
            except: allowance.except.to_vec(),
            no_other_destination: allowance.no_other_destination,
            preview: allowance.preview.as_deref().map(Into::into),
            conditions: conditions.collect(),
            uses_left: allowance.uses_left,
            totals_left: totals.collect(),
        }
    }

    fn restore(self) -> Result<rules::Allowance, &'static str> {
        let amount = |text: &str| Amount::parse(text).ok_or("an amount is not a number");
        let conditions = self.conditions.into_iter().map(|(path, test)| {
            let test = match test {
                Test::OneOf(values) => rules::Test::OneOf(values),
                Test::Under(text) => {
                    let is_command = text.contains(' ');
                    rules::Test::Under(Prefix::stored(text, is_command))
                }
                Test::Prefix { text, is_word } => rules::Test::Under(Prefix::stored(text, is_word)),
                Test::AtMost(limit) => rules::Test::AtMost(amount(&limit)?),
                Test::Absent => rules::Test::Absent,
                Test::Same(values) => rules::Test::Same(values),
            };
            Ok(rules::Condition { path, test })
        });
        let totals = self.totals_left.into_iter();
        let totals = totals.map(|(path, left)| Ok(rules::Total { path, left: amount(&left)? }));
        Ok(rules::Allowance {
            tool: self.tool,
            exactly: self.exactly,
            except: self.except.into(),
            no_other_destination: self.no_other_destination,
            preview: self.preview.map(Into::into),
            conditions: conditions.collect::<Result<_, &'static str>>()?,
            uses_left: self.uses_left,
            totals: totals.collect::<Result<_, &'static str>>()?,
        })
    }
}
