//! The tools that take structs, with plain serde types, for the floor and the peers.

use guarded_tools_bench::guarded::Receipt;
use guarded_tools_bench::timing::ready;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Contender;

pub trait Tool: DeserializeOwned + 'static {
    const NAME: &str;

    fn run(self) -> impl Future<Output = Receipt> + Send;

    fn run_to_text(self) -> Option<String> {
        serde_json::to_string(&ready(self.run())).ok()
    }
}

/// No look-up and no rules: the least that any caller of a tool must do.
pub fn floor<T: Tool>() -> impl Contender {
    |arguments: &str| serde_json::from_str::<T>(arguments).ok()?.run_to_text()
}

/// Declares a struct whose rules garde and schemars both read.
macro_rules! arguments {
    ($name:ident { $(#[garde $rules:tt] $field:ident: $type:ty,)* }) => {
        #[derive(Deserialize)]
        #[cfg_attr(feature = "peers", derive(garde::Validate, schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        #[allow(dead_code, reason = "a tool that does no work reads few of its fields")]
        pub struct $name {
            $(#[cfg_attr(feature = "peers", garde $rules)] pub $field: $type,)*
        }
    };
}
pub(crate) use arguments;

arguments!(Contact {
    #[garde(length(chars, max = 32))]
    contact_id: String,
    #[garde(length(chars, min = 1, max = 80))]
    display_name: Option<String>,
    #[garde(length(chars, min = 1, max = 500))]
    note: Option<String>,
    #[garde(range(min = 1, max = 5))]
    priority: u8,
});

impl Tool for Contact {
    const NAME: &str = "update_contact";

    async fn run(self) -> Receipt {
        let size = self.display_name.iter().chain(&self.note).map(String::len).sum::<usize>();
        Receipt::new(self.contact_id, size + usize::from(self.priority))
    }
}

arguments!(Document {
    #[garde(length(chars, min = 1, max = 200))]
    title: String,
    #[garde(length(chars, min = 1, max = 1_000_000))]
    body: String,
});

impl Tool for Document {
    const NAME: &str = "save_document";

    async fn run(self) -> Receipt {
        Receipt::new(self.title, self.body.len())
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "peers", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Piece,
    Box,
    Pallet,
}

arguments!(Line {
    #[garde(length(chars, min = 1, max = 32))]
    sku: String,
    #[garde(length(chars, max = 200))]
    description: String,
    #[garde(range(min = 1, max = 1000))]
    quantity: u32,
    #[garde(skip)]
    unit: Unit,
    #[garde(range(max = 1_000_000))]
    price_cents: u64,
});

arguments!(Order {
    #[garde(length(chars, max = 32))]
    customer_id: String,
    #[garde(length(min = 1, max = 10_000), dive)]
    lines: Vec<Line>,
});

impl Tool for Order {
    const NAME: &str = "draft_order";

    async fn run(self) -> Receipt {
        Receipt::new(self.customer_id, self.lines.len())
    }
}
