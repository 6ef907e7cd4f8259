//! The tools with enums and a map, with plain serde types.

use std::collections::HashMap;

use guarded_tools_bench::guarded::Receipt;
use serde::Deserialize;
use serde_json::Value;

use crate::plain::{Tool, arguments};

/// Declares an enum whose rules garde and schemars both read.
macro_rules! variants {
    (#[serde $how:tt] $name:ident { $($plain:ident(#[garde $plain_rules:tt] $content:ty),)? $(
        | $variant:ident { $(#[garde $rules:tt] $field:ident: $type:ty,)* }
    )* }) => {
        #[derive(Deserialize)]
        #[cfg_attr(feature = "peers", derive(garde::Validate, schemars::JsonSchema))]
        #[serde $how]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        #[allow(dead_code, reason = "a tool that does no work reads few of its fields")]
        pub enum $name {
            $($plain(#[cfg_attr(feature = "peers", garde $plain_rules)] $content),)?
            $($variant { $(#[cfg_attr(feature = "peers", garde $rules)] $field: $type,)* },)*
        }
    };
}

variants!(#[serde(tag = "type")] Edit {
    | Insert { #[garde(range(min = 1))] line: u32, #[garde(length(chars, max = 200))] text: String, }
    | Replace {
        #[garde(range(min = 1))] line: u32,
        #[garde(length(chars, max = 200))] old: String,
        #[garde(length(chars, max = 200))] new: String,
    }
    | Delete { #[garde(range(min = 1))] line: u32, #[garde(range(min = 1))] count: u32, }
});

arguments!(Edits {
    #[garde(length(chars, max = 200))]
    path: String,
    #[garde(length(min = 1, max = 10_000), dive)]
    edits: Vec<Edit>,
});

impl Tool for Edits {
    const NAME: &str = "edit_file";

    async fn run(self) -> Receipt {
        Receipt::new(self.path, self.edits.len())
    }
}

variants!(#[serde(untagged)] Assignee {
    Login(#[garde(length(chars, min = 1, max = 39))] String),
    | User {
        #[garde(length(chars, min = 1, max = 39))] login: String,
        #[garde(length(chars, max = 200))] reason: String,
    }
    | Team { #[garde(range(min = 1))] team_id: u32, #[garde(length(chars, max = 200))] reason: String, }
});

arguments!(Assignees {
    #[garde(length(chars, max = 32))]
    issue: String,
    #[garde(length(min = 1, max = 10_000), dive)]
    assignees: Vec<Assignee>,
});

impl Tool for Assignees {
    const NAME: &str = "assign_issue";

    async fn run(self) -> Receipt {
        Receipt::new(self.issue, self.assignees.len())
    }
}

arguments!(Event {
    #[garde(length(chars, min = 1, max = 32))]
    event: String,
    #[garde(length(max = 10_000))]
    properties: HashMap<String, Value>,
});

impl Tool for Event {
    const NAME: &str = "track_event";

    async fn run(self) -> Receipt {
        Receipt::new(self.event, self.properties.len())
    }
}
