//! The text of a module. Every identifier comes from `names`, and all other text of the server's
//! goes through `literal`.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use heck::ToSnakeCase;

use super::attribute::{Key, attribute};
use super::literal;
use super::names::{self, Scope};
use super::tool::{Tool, Verb};
use super::types::{Items, unchecked};

/// Names that clippy takes for placeholders.
const PLACEHOLDERS: &[&str] = &["foo", "baz", "quux"];
/// clippy's limit on parameters, less `self`.
const MANY_PARAMETERS: usize = 6;

pub fn module(name: &str, tools: &[Tool]) -> String {
    let inputs = tools.iter().map(|tool| format!("{name}_{}_Input", tool.method));
    let mut items = Items::new(inputs.chain([name.to_owned()]).collect());
    let system = name.to_snake_case();
    let methods: String = tools.iter().map(|tool| method(tool, &system, &mut items)).collect();
    let (header, uses, lints) = (header(name, tools), uses(&items.uses), lints(tools));
    let items: String = items.code.iter().map(|item| format!("\n{item}")).collect();
    format!(
        r#"{header}
{uses}
/// Tools that forward to an MCP server.
#[derive(Clone, Debug)]
pub struct {name} {{
    client: mcp::Client,
}}

impl {name} {{
    /// `client` is connected to the server that these tools were imported from.
    pub fn new(client: mcp::Client) -> Self {{
        Self {{ client }}
    }}
}}

#[toolset(imported = true, ambient = "network, process")]
{lints}impl {name} {{{methods}}}
{items}"#
    )
}

fn header(name: &str, tools: &[Tool]) -> String {
    let system = name.to_snake_case();
    let field = Scope::default().identifier(name, "server");
    let has = |verb| tools.iter().any(|tool| tool.verb == verb);
    let verbs = [Verb::Read, Verb::Write, Verb::Execute].into_iter().filter(|&verb| has(verb));
    let permissions: Vec<_> = verbs.map(|verb| format!("{}:{system}", verb.as_str())).collect();
    let permissions = permissions.join(", ");
    let irreversible = if has(Verb::Execute) { "//         irreversible = true,\n" } else { "" };
    let authority = match has(Verb::Read) || has(Verb::Write) {
        true => {
            "`read` and `write` are the server's own word, and such a tool can run with no\n//    question. Is each one true?"
        }
        false => {
            "Every tool is irreversible, so every call asks a human. Where you know that one\n//    only reads, make it `read` and `irreversible = false`."
        }
    };
    let list: String =
        tools.iter().map(|tool| format!("//             {field}.{},\n", tool.method)).collect();
    format!(
        r#"// Written by `cargo guarded-tools import`, for you to review, edit and commit. The model sees
// only this text, whatever the server lists later. Check these first:
//
// 1. Delete each tool and argument that the agent can do without. To fix an argument's value,
//    delete the parameter and write the value in its `.arg(…)`.
// 2. Read each `description`. The server's author wrote it, and the model will follow it. An
//    escape such as `\u{{200b}}` is a character that you would not have seen.
// 3. {authority}
// 4. Mark as a `destination` each argument that chooses who receives data or what is fetched.
//    The marks below are guesses.
// 5. Tighten the bounds, above all where an argument is `open` or a rule is left to the server.
//
// An agent with all of these tools:
//
//     #[agent(
//         permissions = "{permissions}",
{irreversible}//         external_data = true,
//         tools(
{list}//         )
//     )]
//     struct Assistant {{
//         {field}: {name},
//     }}
"#
    )
}

fn uses(used: &BTreeSet<&str>) -> String {
    let when = |name, text| if used.contains(name) { text } else { "" };
    let map = when("BTreeMap", "use std::collections::BTreeMap;\n\n");
    let (input, value) = (when("input", "input, "), when("Value", "use serde_json::Value;\n"));
    format!("{map}use guarded_tools::{{ToolError, {input}mcp, tool, toolset}};\n{value}")
}

/// Allows the lints that the server's names and shapes would set off.
fn lints(tools: &[Tool]) -> String {
    let is_conversion = |tool: &Tool| {
        ["from_", "into_", "to_"].iter().any(|prefix| tool.method.starts_with(prefix))
    };
    let is_long = |tool: &Tool| tool.parameters.fields.len() > MANY_PARAMETERS;
    let lints = [
        (tools.iter().any(Tool::has_long_fraction), "clippy::approx_constant"),
        (tools.iter().any(is_long), "clippy::too_many_arguments"),
        (tools.iter().any(is_conversion), "clippy::wrong_self_convention"),
    ];
    let needed = lints.iter().filter(|(is_needed, _)| *is_needed);
    attribute(
        "allow",
        &needed.map(|(_, lint)| Key::Code((*lint).to_owned())).collect::<Vec<_>>(),
        0,
    )
}

fn method(tool: &Tool, system: &str, items: &mut Items) -> String {
    let Tool { method, parameters, .. } = tool;
    items.begin_tool(tool);
    let keys: Vec<_> = parameters.fields.iter().map(|field| field.key.as_str()).collect();
    let mut scope = Scope::without(PLACEHOLDERS);
    let (mut signature, mut forwarded, mut at_least_one) =
        (String::new(), String::new(), Vec::new());
    for (field, name) in
        parameters.fields.iter().zip(names::for_the_model(&keys, names::is_key, "arg"))
    {
        let identifier = scope.identifier(&name, "arg");
        signature += &items.field(&field.form, &name, &identifier, 8);
        forwarded += &format!("            .arg({}, {identifier})\n", literal::string(&field.key));
        at_least_one.extend(parameters.at_least_one.contains(&field.key).then_some(identifier));
    }

    let mut keys =
        Vec::from_iter((tool.name != *method).then(|| Key::Text("name", tool.name.clone())));
    keys.extend(tool.description.clone().map(|text| Key::Text("description", text)));
    keys.push(Key::Text("permissions", format!("{}:{system}", tool.verb.as_str())));
    keys.push(Key::Code(format!("irreversible = {}", tool.verb == Verb::Execute)));
    keys.push(Key::Code("external_data = true".to_owned()));
    keys.extend(tool.has_default().then(|| Key::Code("preview = mcp::server_defaults".to_owned())));
    keys.extend((!at_least_one.is_empty()).then_some(Key::List("at_least_one", at_least_one)));
    let attribute = unchecked(parameters.unchecked, 4) + &attribute("tool", &keys, 4);
    let listed = literal::string(&tool.listed);
    format!(
        "
{attribute}    pub async fn {method}(
        &self,
{signature}    ) -> Result<mcp::Output, ToolError> {{
        self.client
            .call({listed})
{forwarded}            .send()
            .await
    }}
"
    )
}

/// The module in the style of the project in the current folder, or as it is without rustfmt.
pub fn formatted(module: String) -> String {
    rustfmt(&module).unwrap_or_else(|| {
        eprintln!("warning: rustfmt did not run, so the module is not in your project's style");
        module
    })
}

fn rustfmt(module: &str) -> Option<String> {
    let mut command = Command::new("rustfmt");
    command.args(["--edition", "2024"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().ok()?;
    // rustfmt reads all of its input before it writes.
    let written = child.stdin.take()?.write_all(module.as_bytes());
    let output = child.wait_with_output().ok()?;
    (written.is_ok() && output.status.success()).then(|| String::from_utf8(output.stdout).ok())?
}
