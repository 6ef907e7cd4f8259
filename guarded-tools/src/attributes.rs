//! The attributes are documented here and not in their own crate, so that their examples can run.

/// Declares an agent: its grant, its tools, and in its fields the capabilities that it holds.
///
/// It can list no tool and hold no capability beyond its grant. A field is a
/// [`#[capability]`](crate::capability), a [`Delegate`](crate::Delegate) or a
/// [`#[toolset]`](crate::toolset), or an `Arc` of one, and there is one of a type.
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | the grant, written as for a [`#[tool]`](crate::tool); required |
/// | `tools(a, crm::b, field.c)` | its tools, as paths or as the methods of a field; required |
/// | `irreversible = true` | it may have irreversible tools |
/// | `external_data = true` | its tools and the host may bring in external data |
/// | `accept_risk(tool = "why")` | this reversible tool needs no approval, which it otherwise does after external data, and always if it has `execute` |
/// | `accept_risk(tool = "why" if path)` | the same, for the calls that pass this `fn(&Input) -> bool`; a panic is `false` |
/// | `allow_permits(tool = "why")` | a human may approve calls of this irreversible tool in advance |
/// | `name = "…"` | its name in stored sessions, events and threat models; by default the struct's |
/// | `autonomous = true` | no human is there, so whatever could need approval does not compile |
/// | `crate = path` | where this crate is, if it is renamed |
///
/// ```
/// use guarded_tools::{Agent, agent, tool};
///
/// #[tool(permissions = "read:mail:inbox", irreversible = false, external_data = true)]
/// fn read_email(id: u32) -> String {
///     format!("the text of message {id}")
/// }
///
/// #[tool(permissions = "write:mail", irreversible = false, external_data = false)]
/// fn mark_read(id: u32) {}
///
/// #[agent(
///     permissions = "read:mail, write:mail",
///     external_data = true,
///     tools(read_email, mark_read),
///     accept_risk(mark_read = "the flag can be cleared again"),
/// )]
/// struct Triage;
///
/// assert_eq!(Triage::tools()[1].name(), "mark_read");
/// ```
pub use guarded_tools_macros::agent;
/// Declares a handle through which tools act, and all that it can do.
///
/// It goes on a type, or on a `Send + Sync` trait that is used as `dyn Trait`, which is the way to
/// mock one. A tool that takes the handle must declare at least its permissions and its two flags.
/// One that holds another capability in a field must declare that one's verbs and flags.
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | written as for a [`#[tool]`](crate::tool); required |
/// | `external_data = bool` | it can return text that an outsider or a model wrote; required unless `none` |
/// | `irreversible = true` | its effects cannot be undone |
/// | `data_scope = "session"` | it reaches only this user's data; the default is `"all_users"` |
/// | `contained = "why"` | its effects matter to nobody until another tool releases them, so a tool with no other effect never asks |
/// | `crate = path` | where this crate is, if it is renamed |
///
/// ```
/// use guarded_tools::{capability, tool};
///
/// #[capability(permissions = "send:mail", external_data = false)]
/// trait Outbox: Send + Sync {
///     fn send(&self, to: &str, text: &str);
/// }
///
/// #[tool(permissions = "send:mail", irreversible = true, external_data = false)]
/// fn send_email(#[context] outbox: &dyn Outbox, #[arg(destination)] to: &str, text: &str) {
///     outbox.send(to, text);
/// }
/// ```
pub use guarded_tools_macros::capability;
/// Gives a struct, a newtype or an enum the same exact contract as a tool's parameters.
///
/// Fields take the `#[arg]` rules of [`#[tool]`](crate::tool). A unit enum is a snake_case string,
/// and an enum with data is an object whose `type` names the variant, or the key in
/// `#[serde(tag = "…")]`. With `#[serde(untagged)]` its variants must differ in JSON type or in a
/// required key.
///
/// The type gets a strict `Deserialize` and `JsonSchema`, and also `Debug` and `Clone` unless it
/// derives them. Put the attribute above any `#[derive]`. Its keys are `description = …` and
/// `crate = path`.
///
/// ```
/// #[guarded_tools::input]
/// enum Delivery {
///     Pickup,
///     Post {
///         #[arg(trim, max_len = 60)]
///         city: String,
///     },
/// }
///
/// let parse = serde_json::from_str::<Delivery>;
/// assert!(parse(r#"{"type":"post","city":"Oslo"}"#).is_ok());
/// assert!(parse(r#"{"type":"pickup","free":true}"#).is_err());
/// ```
pub use guarded_tools_macros::input;
/// Declares a function, sync or async, as a tool. It stays callable as written.
///
/// A method needs [`#[toolset]`](crate::toolset) on its block.
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | `none`, or a list of [verbs](crate::Verb), each with an optional system: `"read:crm, send:mail"`; required |
/// | `irreversible = bool` | a human approves every call; required |
/// | `external_data = bool` | the output or an error can hold text that an outsider or a model wrote; required |
/// | `name`, `description` | for the model; by default the function's name and doc comment. The description can be a constant |
/// | `notes`, `data_scope` | for the threat model |
/// | `timeout = "30s"` | replaces the session's; async only |
/// | `at_least_one(a, b)` | the model must give one of these optional parameters |
/// | `authorize = path` | gets the context parameters and `&Input`; returns `bool` or `Result<bool, E>` |
/// | `preview = path` | gets the same; returns the sentence that a human is asked to approve |
/// | `ambient = "…"` | which of `files`, `network`, `process` and `environment` it reaches without a capability |
/// | `crate = path` | where this crate is, if it is renamed |
///
/// A `#[context] x: &T` parameter is a [`#[capability]`](crate::capability) of the agent, or
/// [`CallInfo`](crate::CallInfo). The others come from the model and make up the generated
/// `<PascalName>Input`. Each is a string, a path, a number, a `bool`, an [`#[input]`](crate::input)
/// type, or an `Option`, a `Vec` or a set of those. In `Option<Option<T>>`, `null` is `Some(None)`.
/// Each can have rules in `#[arg(…)]`:
///
/// | Rule | Meaning |
/// |---|---|
/// | `trim`, `min_len`, `max_len`, `pattern` | for strings: in characters, after trimming, the whole value |
/// | `min`, `max` | inclusive, for numbers; in quotes for a `parse` type with `PartialOrd` |
/// | `one_of("EUR", "USD")`, `one_of(1, 7)` | the allowed values |
/// | `min_items`, `max_items` | for lists, sets and maps |
/// | `default`, `default = expr` | the value when the key is absent or `null` |
/// | `rename = "…"` | the key in JSON |
/// | `description = …` | a `&'static str` for the model, in place of the doc comment |
/// | `check = path` | a `fn(&T) -> Result<(), &'static str>` |
/// | `parse` | reads a `FromStr + Display` type from a string |
/// | `format = "date"` | with `parse`: one of JSON Schema's formats |
/// | `from = Mirror` | reads the `#[input]` type `Mirror`, and converts it with `TryFrom` |
/// | `open = "why"` | allows a map with `String` keys, or a `serde_json::Value` |
/// | `destination` | this value chooses who receives data or money, or what is fetched |
/// | `free` | an "always" for the tool covers any value. Not for a `destination`, nor in a tool that has `execute` or is irreversible |
///
/// The function returns `T` or `Result<T, E>`, where `T` is `Serialize`, [`Media`](crate::Media) or
/// `Vec<Media>`. An error's text is for the host only, unless it is or wraps
/// [`ToolError::visible`](crate::ToolError::visible). So is the text of an `Err` within `T`.
///
/// ```
/// use guarded_tools::tool;
///
/// /// Refund part of an order.
/// #[tool(permissions = "pay", irreversible = true, external_data = false, preview = describe)]
/// async fn refund(order: u32, #[arg(min = 1, max = 500)] euros: u16) -> std::io::Result<()> {
///     Ok(())
/// }
///
/// fn describe(input: &RefundInput) -> String {
///     format!("Refund {} EUR to the card of order {}", input.euros, input.order)
/// }
///
/// assert!(serde_json::from_str::<RefundInput>(r#"{"order":17,"euros":40}"#).is_ok());
/// assert!(serde_json::from_str::<RefundInput>(r#"{"order":17,"euros":4000}"#).is_err());
/// ```
pub use guarded_tools_macros::tool;
/// Lets [`#[tool]`](crate::tool) stand on the `&self` methods of an inherent `impl` block.
///
/// An [`#[agent]`](crate::agent) holds the type in a field, as it is or in an `Arc`, and lists
/// methods as `field.method`. Each is held to the grant by itself, so a viewer can hold the type
/// and list only its readers. A method's input is `<Type><Method>Input`, and its `authorize` and
/// `preview` get `&self` first.
///
/// What a method does with `self` is its author's word. The type cannot also be a
/// [`#[capability]`](crate::capability), so no other tool can take it.
///
/// | Key | Meaning |
/// |---|---|
/// | `ambient = "…"` | adds these kinds to each method's own |
/// | `imported = true` | the methods forward to another party's MCP server; for the threat model |
/// | `crate = path` | where this crate is, if it is renamed |
///
/// ```
/// use guarded_tools::{Agent, agent, tool, toolset};
///
/// struct Billing {
///     limit: u32,
/// }
///
/// #[toolset]
/// impl Billing {
///     /// Say how much one refund may be.
///     #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
///     fn refund_limit(&self) -> u32 {
///         self.limit
///     }
///
///     /// Refund an order.
///     #[tool(permissions = "pay:billing", irreversible = true, external_data = false,
///            authorize = Self::may_refund)]
///     async fn refund(&self, order: u32, #[arg(min = 1)] cents: u32) {}
///
///     fn may_refund(&self, input: &BillingRefundInput) -> bool {
///         input.cents <= self.limit
///     }
/// }
///
/// #[agent(permissions = "read:billing", tools(billing.refund_limit))]
/// struct Viewer {
///     billing: Billing,
/// }
///
/// assert_eq!(Viewer::tools().len(), 1);
/// ```
pub use guarded_tools_macros::toolset;
