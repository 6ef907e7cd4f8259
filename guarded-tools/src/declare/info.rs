use std::any::TypeId;
use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::declare::{Ambient, Authority, DataScope, Grant, Permission, Verb};
use crate::input::{self, Shape};

/// What `#[tool]` says.
#[derive(Debug)]
pub struct ToolDecl {
    pub name: &'static str,
    /// The doc comment as the compiler gives it, or the text that stands in for one.
    pub description: &'static str,
    pub notes: Option<&'static str>,
    pub authority: Authority,
    pub data_scope: Option<DataScope>,
    pub timeout: Option<Duration>,
    pub capabilities: &'static [&'static CapabilityDecl],
    pub input: &'static Shape,
    pub has_authorize: bool,
    pub has_preview: bool,
    /// The tool's own kinds and its toolset's, each once, in the order of the enum.
    pub ambient: &'static [Ambient],
    /// Set if the tool is a method.
    pub toolset: Option<&'static ToolsetDecl>,
}

/// What `#[toolset]` says.
#[derive(Debug)]
pub struct ToolsetDecl {
    /// The name of the type.
    pub name: &'static str,
    pub ambient: &'static [Ambient],
    /// Whether its methods forward to another party's MCP server.
    pub imported: bool,
}

/// What `#[capability]` says.
#[derive(Debug)]
pub struct CapabilityDecl {
    pub name: &'static str,
    /// With `name`, this tells one capability from another.
    pub module: &'static str,
    pub authority: Authority,
    pub data_scope: DataScope,
    /// Why its effects matter to nobody until another tool releases them.
    pub contained: Option<&'static str>,
    /// For each type in its fields, the capability that it is. A function, since one may be itself.
    pub fields: fn() -> &'static [Option<&'static CapabilityDecl>],
    /// Set for a `Delegate`.
    pub child: Option<&'static Child>,
}

/// The agent behind a `Delegate`. Its tools are behind a function, since they may take that very
/// capability.
#[derive(Debug)]
pub struct Child {
    pub(crate) grant: &'static Grant,
    /// Tells one agent from another.
    pub(crate) type_id: fn() -> TypeId,
    /// Whether a tool of the child, or of a child of its own, is a way out. Its other sinks
    /// show in its grant.
    pub(crate) has_way_out: bool,
    pub(crate) held: fn() -> &'static [&'static CapabilityDecl],
    pub(crate) tools: fn() -> Vec<ChildTool>,
}

/// An [`Entry`](super::Entry) without its agent's type.
pub(crate) struct ChildTool {
    pub info: ToolInfo,
    pub is_sink: bool,
    pub waiver: Option<&'static str>,
    pub waiver_condition: Option<&'static str>,
    pub allow_permits: Option<&'static str>,
}

impl ToolDecl {
    /// Stands in for a tool that has a compile error of its own, so that it causes no more.
    pub const BROKEN: Self = Self {
        name: "",
        description: "",
        notes: None,
        authority: Authority::NONE,
        data_scope: None,
        timeout: None,
        capabilities: &[],
        input: &Shape::Bool,
        has_authorize: false,
        has_preview: false,
        ambient: &[],
        toolset: None,
    };

    /// Whether external data could do harm by steering this tool.
    pub(crate) const fn is_sink(&self) -> bool {
        const_for!(capability in self.capabilities => {
            if let Some(child) = capability.child
                && child.has_way_out
            {
                return true;
            }
        });
        self.has_effect() || is_way_out(self.input, self.ambient, self.toolset)
    }

    /// Whether it does more than read.
    pub(crate) const fn has_effect(&self) -> bool {
        self.authority.has_effect()
    }

    /// Whether it has effects, and all of them stay within contained capabilities.
    pub(crate) const fn is_contained(&self) -> bool {
        if self.authority.irreversible || self.toolset.is_some() || !self.ambient.is_empty() {
            return false;
        }
        const_for!(taken in self.capabilities => {
            if taken.child.is_some() || taken.contained.is_none() && taken.authority.has_effect() {
                return false;
            }
        });
        const_for!(permission in self.authority.permissions => {
            if !matches!(permission.verb(), Verb::Read) && !self.contains(permission) {
                return false;
            }
        });
        self.has_effect() && !self.input.has_destination()
    }

    const fn contains(&self, permission: &Permission) -> bool {
        const_for!(taken in self.capabilities => {
            if taken.contained.is_some() && taken.authority.allows(permission) {
                return true;
            }
        });
        false
    }

    pub(crate) const fn executes(&self) -> bool {
        self.authority.has_verb(Verb::Execute)
    }
}

/// Whether a tool's arguments can leave this program, whatever its permissions say.
///
/// It takes the parts of a [`ToolDecl`], since the whole depends on this if the tool can start its
/// own agent.
pub const fn is_way_out(input: &Shape, ambient: &[Ambient], toolset: Option<&ToolsetDecl>) -> bool {
    if matches!(input, Shape::Object(parameters) if parameters.fields.is_empty()) {
        return false;
    }
    const_for!(kind in ambient => {
        if matches!(kind, Ambient::Network | Ambient::Process) {
            return true;
        }
    });
    matches!(toolset, Some(toolset) if toolset.imported) || input.has_destination()
}

/// A tool's name, description, declaration and input schema.
///
/// [`Agent::tools`](crate::Agent::tools) lists them. A `ToolInfo` cannot run its tool.
#[derive(Clone, Copy)]
pub struct ToolInfo {
    pub(crate) decl: &'static ToolDecl,
}

impl ToolInfo {
    /// The name by which a model calls the tool.
    pub fn name(&self) -> &'static str {
        self.decl.name
    }

    /// What the model is told: the `description`, else the doc comment, else the name in words.
    pub fn description(&self) -> &'static str {
        self.decl.description.trim()
    }

    /// The declared permissions. Empty for `none`.
    pub fn permissions(&self) -> &'static [Permission] {
        self.decl.authority.permissions
    }

    /// Whether every call needs a human's approval.
    pub fn irreversible(&self) -> bool {
        self.decl.authority.irreversible
    }

    /// Whether the tool is a [source](crate#source): its output or errors can hold external data.
    pub fn external_data(&self) -> bool {
        self.decl.authority.external_data
    }

    /// The declared scope, else the widest of the tool's capabilities, else all users.
    pub fn data_scope(&self) -> DataScope {
        self.decl.data_scope.unwrap_or_else(|| {
            let capabilities = self.decl.capabilities.iter();
            let mut touching = capabilities.filter(|c| !c.authority.permissions.is_empty());
            let narrow = |c: &&CapabilityDecl| c.data_scope == DataScope::Session;
            if touching.next().is_some_and(narrow) && touching.all(narrow) {
                DataScope::Session
            } else {
                DataScope::AllUsers
            }
        })
    }

    /// The author's `notes` for the threat model. A model never sees them.
    pub fn notes(&self) -> Option<&'static str> {
        self.decl.notes
    }

    /// The arguments as JSON Schema 2020-12, with no `$ref`, no undeclared keys and every bound.
    ///
    /// The schema cannot express `trim`, `check`, `parse` or `from`, and leaves out the range of
    /// the 64-bit types. A session also accepts a few spellings that the schema does not: `null`
    /// for an optional field, no text for `{}`, and an enum value in another ASCII letter case.
    pub fn input_schema(&self) -> Value {
        input::schema(self.decl.input).to_value()
    }
}

impl fmt::Debug for ToolInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolInfo")
            .field("name", &self.name())
            .field("permissions", &self.permissions())
            .field("irreversible", &self.irreversible())
            .field("external_data", &self.external_data())
            .finish_non_exhaustive()
    }
}
