//! The attributes are documented here and not in their own crate, so that their examples can run.

/// Declares an agent: what it is granted, which tools it has, and which capabilities it holds.
///
/// It goes on a struct with no generics. Each field is a [`#[capability]`](crate::capability), a
/// [`Delegate`](crate::Delegate) or a [`#[toolset]`](crate::toolset), or an `Arc` of one. No two
/// fields have the same type. A tool or a capability that needs more than the grant is a compile
/// error.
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
///
/// # Keys
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | Required. The granted permissions, written as for a [`#[tool]`](crate::tool) |
/// | `tools(a, crm::b, field.c)` | Required. Paths of tools, or methods of a field. An entry may have `#[cfg(…)]` |
/// | `irreversible = true` | The agent may have irreversible tools |
/// | `external_data = true` | Its tools and the host may bring in [external data](crate#source) |
/// | `accept_risk(tool = "why")` | A waiver: this reversible [sink](crate#sink) runs without approval. The threat model shows the reason |
/// | `accept_risk(tool = "why" if path)` | A waiver for the calls for which this sync `fn(&Input) -> bool` returns `true` |
/// | `allow_permits(tool = "why")` | A [`Permit`](crate::Permit) may cover this irreversible tool. Reversible tools need no such key |
/// | `autonomous = true` | No human is available, so a tool that could need approval is a compile error |
/// | `name = "…"` | The name in stored sessions, events and threat models: one line with no `:`. The default is the struct's name |
/// | `crate = path` | The path of this crate, if it is renamed or re-exported |
///
/// `accept_risk` and `allow_permits` name a tool as `tools(…)` does, or by the end of that path,
/// such as `refund` for `billing.refund`.
///
/// A waiver's condition gets the validated input. If it returns `false` or panics, the call is
/// treated as if there were no waiver. An `autonomous` agent with such a waiver compiles, and
/// refuses that call. An irreversible tool cannot be waived, so an `autonomous` agent cannot have
/// one.
pub use guarded_tools_macros::agent;
/// Declares a handle through which tools act, and everything that its methods can do.
///
/// It goes on a struct, an enum, or a `Send + Sync` trait that is used as `dyn Trait`. Use a trait
/// if tests should mock the handle. Such a trait cannot have an `async fn`, so return a boxed
/// future. A tool that takes the handle must declare at least its permissions, `irreversible` and
/// `external_data`.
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
///
/// # Keys
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | Required. Written as for a [`#[tool]`](crate::tool) |
/// | `external_data = bool` | Required unless the permissions are `none`. Whether it can return [external data](crate#source) |
/// | `irreversible = true` | Its effects cannot be undone |
/// | `data_scope = "session"` | It reaches only the data of this session's user. The default is `"all_users"` |
/// | `contained = "why"` | Its effects are [contained](crate#contained), for this reason. It cannot also be `irreversible` |
/// | `crate = path` | The path of this crate, if it is renamed or re-exported |
///
/// # Wrapping another capability
///
/// If a field is itself a capability, the wrapper must declare that field's verbs, `irreversible`
/// and `external_data`. It may name other systems, which lets an agent hold two handles of the same
/// type. It may be `contained` only if each such field is contained or only reads.
///
/// ```
/// # use guarded_tools::capability;
/// #[capability(permissions = "read:files", external_data = true)]
/// struct Folder;
///
/// #[capability(permissions = "read:handbook", external_data = true)]
/// struct Handbook(Folder);
/// ```
///
/// The compiler also finds a capability inside `Arc`, `Box`, `Option`, tuples, and the standard
/// lists, maps and locks. It does not look inside a type parameter, or inside a struct that is not
/// a capability.
pub use guarded_tools_macros::capability;
/// Makes a struct, a newtype or an enum usable as a tool's argument.
///
/// The type gets a `Deserialize` that enforces every rule, a matching `JsonSchema`, and `Debug` and
/// `Clone` unless it derives those itself. Put the attribute above any `#[derive]`. Its keys are
/// `description = expr`, which replaces the doc comment, and `crate = path`.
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
///
/// | Rust | JSON |
/// |---|---|
/// | `struct Item { sku: String }` | `{"sku":"AB-1"}` |
/// | `struct Sku(#[arg(max_len = 8)] String);` | `"AB-1"` |
/// | `enum Priority { Low, VeryHigh }` | `"very_high"` |
/// | `enum Delivery { Pickup, Post { city: String } }` | `{"type":"post","city":"Oslo"}`. `#[serde(tag = "kind")]` chooses another key |
/// | `#[serde(untagged)] enum Due { Day(String), In { days: u8 }, Never }` | `"monday"`, `{"days":3}` or `null` |
///
/// An untagged enum has at most 64 variants, and no value may fit two of them. Any two must differ
/// in JSON type, where all numbers count as one type, or be structs of which one requires a key
/// that the other does not declare. A unit variant stands for `null`, which is how to declare a key
/// that is required but may be `null`.
///
/// serde's `rename` and `rename_all` are honoured, and attributes that concern only `Serialize` are
/// left alone. `flatten`, `alias` and `other` would accept undeclared input, so they do not
/// compile. A derived `Serialize` follows serde's own defaults. If an enum is also output, give it
/// `#[serde(rename_all = "snake_case")]`, and `tag = "type"` if it has data.
///
/// # Types
///
/// These can be a field of an `#[input]` type or a parameter of a [`#[tool]`](crate::tool). Generic
/// types, recursive types and plain `Deserialize` types do not compile.
///
/// | Rust | JSON |
/// |---|---|
/// | `String`, `PathBuf` | A string. A parameter can also be `&str` or `Option<&str>` |
/// | `bool`, `f32`, `f64` | A boolean, a number |
/// | An integer of up to 64 bits, or its `NonZero` | An integer within the type's range |
/// | `Option<T>` | A `T`. An absent key and `null` are both `None` |
/// | `Option<Option<T>>` | A `T`. An absent key is `None`. `null` is `Some(None)`, and counts for `at_least_one` |
/// | `Vec<T>` | An array |
/// | `BTreeSet<T>`, `HashSet<T>` | An array in which no two items are equal as Rust values |
/// | An `#[input]` type | See above |
/// | A `FromStr` type, with `parse` | A string |
/// | Any `Clone + Debug` type, with `from` | The JSON of its mirror |
/// | `BTreeMap<String, T>`, `HashMap<String, T>` or `serde_json::Map`, with `open` | An object with any keys |
/// | `serde_json::Value`, with `open` | Any value |
///
/// If `T` itself can be `null`, as a `Value` can, then `null` in an `Option<T>` is `Some` of that
/// value.
///
/// # Rules
///
/// `#[arg(…)]` goes on a field or a parameter. A rule applies through `Option`, lists, sets and a
/// map's values, and a bound may be a constant. A rule that does not fit its type is a compile
/// error.
///
/// | Rule | For | Meaning |
/// |---|---|---|
/// | `trim` | Strings | Removes white space at both ends, before the other rules |
/// | `min_len`, `max_len` | Strings | The length in Unicode scalar values |
/// | `pattern = "…"` | Strings | A [regular expression](#patterns) that must match the whole value |
/// | `min`, `max` | Numbers | Inclusive bounds |
/// | `min = "…"`, `max = "…"` | A `parse` type with `PartialOrd` | Inclusive bounds. If one does not parse, or `min` is above `max`, every call fails and `Outcome::error` says why |
/// | `one_of("EUR", "USD")`, `one_of(1, 7)` | Strings, numbers, `parse` types | The allowed values, as literals. A `parse` type is compared as text |
/// | `min_items`, `max_items` | Lists, sets, maps | The size of the outermost one. Use a newtype to bound an inner one |
/// | `default`, `default = expr` | Any | [The value](#defaults) of an absent key. A string literal can also stand for an enum value or for text to `parse` |
/// | `rename = "…"` | Any, and variants | The name in JSON. A key has at most 64 of `A-Z a-z 0-9 _ -`, and no digit first |
/// | `description = expr` | Any, and variants | A `&'static str` constant for the model, in place of the doc comment |
/// | `check = path` | Any | A `fn(&T) -> Result<(), &'static str>` that runs after the other rules. It may take `&str`, `&Path` or `&[T]`. The model gets the error |
/// | `parse` | `FromStr + Display + Clone + Debug` | Reads the value from a string, after the rules for strings |
/// | `format = "date"` | With `parse` | A JSON Schema format, for the schema and for the sample in a refusal. `FromStr` still decides what passes |
/// | `from = Mirror` | `Clone + Debug` | Reads [a mirror](#types-of-other-crates), and converts it with `TryFrom` |
/// | `open = "why"` | Maps, `Value` | Allows [undeclared keys or values](#open-arguments) |
/// | `destination` | Any that is not `open` | The value chooses who receives data or money, or what is fetched. The tool becomes a [sink](crate#sink) |
/// | `free` | Any with no destination in it | [`Permit::like`](crate::Permit::like) allows any value. Not allowed in a tool that is irreversible or has `execute` |
///
/// A call that is refused or needs approval is read more than once, so `check`, `parse`, `from` and
/// `default` must have no side effects. Checking takes time and memory in proportion to the input,
/// apart from sorting the keys of a map and the items of a set.
///
/// A refusal of a `parse` type shows the model a sample: that of its `format`, or else a common
/// spelling that its `FromStr` accepts, or else the argument's description. A refusal names a map's
/// value by position, as in `labels.(entry 2)`, so that it never quotes the model.
///
/// ## Defaults
///
/// A default is checked like a value from the model. The default of a `parse` type is written with
/// `Display`, or with `Debug` if only that text parses, and is then read back.
///
/// The schema shows a default that consists of literals, constants, constructors, struct literals,
/// `vec![…]`, the standard collections' `new` and `from`, and conversions such as `.into()`. Any
/// other default, such as `today()`, is computed for each call and is left out of the schema. So is
/// a bare `default` on a struct, an enum with data or a `parse` type. The items of a set cannot
/// have a computed default.
///
/// The threat model and a stored request record only a default that is a literal, a constant or a
/// constructor of those, and record any other as `computed`. Use a constant if a change to the
/// value should show there.
///
/// ## Patterns
///
/// The syntax is the part that Rust's and JSON Schema's regular expressions share, without flags,
/// lookaround or Unicode classes. Matching takes linear time. Schemas contain an equivalent that is
/// valid in ECMAScript's Unicode mode. Two differences from ECMAScript remain: `\s` matches only
/// ASCII spaces, and `.` also matches a carriage return and the Unicode line separators.
///
/// ## Types of other crates
///
/// Use `parse` if the type is written as a string. Otherwise declare a mirror:
///
/// ```
/// use std::time::Duration;
///
/// use guarded_tools::{input, tool};
///
/// #[input]
/// struct Seconds(#[arg(max = 3600)] u64);
///
/// impl From<Seconds> for Duration {
///     fn from(Seconds(seconds): Seconds) -> Self {
///         Self::from_secs(seconds)
///     }
/// }
///
/// #[tool(permissions = "none", irreversible = false, external_data = false)]
/// fn snooze(#[arg(from = Seconds, default = 60)] wait: Duration) {}
///
/// assert_eq!(serde_json::from_str::<SnoozeInput>("{}").unwrap().wait, Duration::from_secs(60));
/// ```
///
/// Rules, defaults, approval requests and permits use the mirror. `check`, `authorize` and the tool
/// get the converted value. If `TryFrom` fails, the call is refused, and only the host gets the
/// error.
///
/// ## Open arguments
///
/// A map or a `Value` lets the model write what no declaration names, so it needs a reason, which
/// the threat model records. Prefer a struct, or a `Vec` of structs with a key and a value.
///
/// Repeated keys, the limits on size and depth, and `max_items` still apply. A key that starts with
/// `$serde_json::private::` is refused, because serde_json would read it back as another value. A
/// number that fits no 64-bit integer becomes an `f64`. An open argument cannot be or contain a
/// destination.
pub use guarded_tools_macros::input;
/// Declares a function, sync or async, as a tool. The function can still be called directly.
///
/// It may have lifetimes but no generic types. For a method, put [`#[toolset]`](crate::toolset) on
/// its `impl` block.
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
///
/// # Keys
///
/// | Key | Meaning |
/// |---|---|
/// | `permissions = "…"` | Required. `none`, or a list of [verbs](crate::Verb), as in `"read:crm, send:mail"`. A verb may name a system, in segments of `a-z 0-9 _ -`. `read:mail` covers `read:mail:inbox` |
/// | `irreversible = bool` | Required. Whether a call cannot be undone. If so, a human approves each call |
/// | `external_data = bool` | Required. Whether the output or an error can hold [external data](crate#source) |
/// | `name = "…"` | The name for the model: at most 64 of `A-Z a-z 0-9 _ -`, with a letter or `_` first. The default is the function's name |
/// | `description = …` | A literal or a constant for the model. The default is the doc comment, or else the name in words |
/// | `notes = "…"` | Text for the threat model. The model does not see it |
/// | `data_scope = "…"` | `session` or `all_users`, for the threat model. The default is the widest scope of the tool's capabilities that have permissions, or else `all_users` |
/// | `timeout = "30s"` | Replaces the session's time-out, and cuts off even a tool that writes. The unit is `ms`, `s`, `m`, `min` or `h`. Only for async tools |
/// | `at_least_one(a, b)` | The model must give at least one of these optional parameters |
/// | `authorize = path` | A function that returns `bool` or `Result<bool, E>`. `false` or an error refuses the call |
/// | `preview = path` | A function that returns the text that a human is asked to approve, or a `Result` of it |
/// | `ambient = "…"` | Which of `files`, `network`, `process` and `environment` the tool reaches without a capability. The threat model shows it, and `cargo guarded-tools check` verifies it |
/// | `crate = path` | The path of this crate, if it is renamed or re-exported |
///
/// `authorize` and `preview` may be sync or async. Each gets the tool's context parameters in
/// order, and then `&Input`. They can run more than once for a call, so they must have no side
/// effects.
///
/// # Parameters
///
/// A `#[context] x: &T` parameter comes from the agent and is not in the schema. `T` is a
/// [`#[capability]`](crate::capability), a [`Delegate`](crate::Delegate) or
/// [`CallInfo`](crate::CallInfo).
///
/// The model supplies the other parameters, and sees their doc comments.
/// [`#[input]`](macro@crate::input) lists their [types](macro@crate::input#types) and the
/// [rules](macro@crate::input#rules) of `#[arg(…)]`. A parameter's name is its JSON key, including
/// any leading `_`. For an unused argument, keep the name and add `#[expect(unused_variables)]`.
///
/// # Output
///
/// The function returns `T` or `Result<T, E>`. `T` is `Serialize`, [`Media`](crate::Media),
/// `Vec<Media>` or [`Content`](crate::Content). The model gets a string unchanged, `()` as `ok`,
/// and any other value as JSON.
///
/// `E` is any type with `Display`. Its text goes to [`Outcome::error`](crate::Outcome::error) and
/// not to the model, unless the error is or wraps
/// [`ToolError::visible`](crate::ToolError::visible). The same holds for any text under a JSON key
/// `Err` in the output, as in a `Vec` of results: the model reads only that this part failed. A
/// `Result` directly inside a `Result` or an `Option` does not compile, because its error would
/// look like a success.
///
/// # Generated items
///
/// `<PascalName>Input` has a public field for each argument. It implements `Debug`, `Clone`,
/// `JsonSchema`, and a `Deserialize` that enforces every rule. A hidden struct has the function's
/// name, so that one `use` imports both.
///
/// # Errors in the compiler's own words
///
/// A macro sees only one item, so rustc reports these mistakes itself:
///
/// | Message | Cause | Fix |
/// |---|---|---|
/// | cycle detected when simplifying constant | Two `#[input]` types contain each other | Give each level a type of its own |
/// | conflicting implementations of `Debug` or `Clone` | A `#[derive]` is above `#[input]` | Put `#[input]` first |
/// | struct is not supported in `trait`s or `impl`s | `#[tool]` is on an associated function outside a `#[toolset]` | Add `#[toolset]` and `&self`, or use a free function |
/// | this function takes 1 argument but 2 were supplied | A method's `authorize` or `preview` lacks `&self` | Take `&self` first |
/// | the name is defined multiple times | A module or a type has the name of a tool or of its input | Rename one. `name = "…"` keeps the name that the model sees |
/// | the name is ambiguous, in `tools(…)` | A crate or a glob import has the tool's name | Write `self::name` |
/// | the trait is not dyn compatible | A `#[capability]` trait has an `async fn` | Return a boxed future |
pub use guarded_tools_macros::tool;
/// Allows [`#[tool]`](crate::tool) on the `&self` methods of an inherent `impl` block.
///
/// An [`#[agent]`](crate::agent) holds the type in a field, directly or in an `Arc`, and lists each
/// method as `field.method`. The method must be visible there. Only the listed methods are compared
/// with the grant, so a read-only agent can hold the type and list only the methods that read. A
/// method's input is `<Type><Method>Input`, and its `authorize` and `preview` get `&self` first.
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
///
/// Nothing checks what a method does with `self`, so `refund_limit` could call `refund`. For that
/// reason the type cannot also be a [`#[capability]`](crate::capability), and no other tool can
/// take it.
///
/// A type can have several such blocks, and `cfg` and `cfg_attr` work inside them. A block cannot
/// be generic or implement a trait, and `#[tool]` must not be renamed in it.
///
/// # Keys
///
/// | Key | Meaning |
/// |---|---|
/// | `ambient = "…"` | Adds this reach to the `ambient` of every method |
/// | `imported = true` | The methods forward to another party's MCP server, so each that has arguments is a [sink](crate#sink) |
/// | `crate = path` | The path of this crate, if it is renamed or re-exported. It also applies to the methods |
pub use guarded_tools_macros::toolset;
