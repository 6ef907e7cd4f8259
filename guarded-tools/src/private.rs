//! All that expansions, the command and the kit call. Not public API: it changes in any release.

pub use std::any::Any;
pub use std::borrow::Cow;
pub use std::clone::Clone;
pub use std::convert::From;
pub use std::default::Default;
pub use std::fmt::{Debug, Formatter, Result as FmtResult};
pub use std::future::{Future, ready};
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f64, i128, str, u64};
pub use std::result::Result::{self, Err, Ok};
pub use std::string::String;
pub use std::time::Duration;
pub use std::{concat, module_path, unreachable};

pub use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use serde::de::MapAccess;
pub use serde::{Deserialize, Deserializer};
pub use serde_json::Value;

pub use crate::declare::check::{enforce, require};
pub use crate::declare::mark::Mark;
pub use crate::declare::returns::{Caught, Hook, Output, Returned, Sentence, Verdict};
pub use crate::declare::{
    Agent, Capability, CapabilityOf, Cons, Declared, Entry, Failure, Has, Nil, NotATool, Probe,
    Produced, Refs, Run, Tool, ToolDecl, Toolset, ToolsetDecl, check, child, is_way_out, method,
    sendable, waiver,
};
pub use crate::declare::{Ambient, Authority, CapabilityDecl, DataScope, Grant, Verb, permission};
pub use crate::input::{
    Arg, ArgOf, Bound, Checked, Comparable, Converted, Fallback, Field, Gathering, Node, Object,
    Parsed, Pattern, Reaches, Rules, Shape, Spelling, TextBounds, Union, Variants, Widens,
    deserialize, direct, fit, object_json, schema,
};
#[cfg(feature = "mcp-client")]
pub use crate::mcp::client::{MAX_LISTING_BYTES, list_tools};
#[cfg(feature = "mcp-client")]
pub use crate::threat_model::looks_like_destination;

/// What a tool's `authorize` or its `preview` gives.
pub type Ran<'a, T> = Run<'a, Result<T, Failure>>;

/// For a glob import.
pub mod attribute {
    pub use crate::attributes::tool;
}

/// The fallback methods of the wrappers above, for a glob import.
pub mod dispatch {
    pub use crate::declare::NoCapability as _;
    pub use crate::declare::returns::{AsJson as _, Boxed as _, Displayed as _};
    pub use crate::declare::returns::{Immediate as _, Plain as _};
    pub use crate::declare::waiver::Meets as _;
}
