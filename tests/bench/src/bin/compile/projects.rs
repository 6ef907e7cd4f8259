//! The same tools as a user of each library writes them.

pub struct Project {
    pub name: &'static str,
    /// What a user adds to `Cargo.toml`, with the fewest features that will do.
    pub dependencies: &'static str,
    /// The source of a crate with so many tools, for a library that declares tools.
    pub source: Option<fn(usize) -> String>,
}

/// Stands in one tool's body, where each edit changes it.
pub const EDITED: &str = "EDITED";

pub const ALL: [Project; 6] = [
    Project {
        name: "rmcp",
        dependencies: r#"
            rmcp = { version = "3.16", default-features = false, features = ["macros", "server"] }
            serde = { version = "1", features = ["derive"] }"#,
        source: Some(rmcp),
    },
    Project {
        name: "guarded-tools",
        dependencies: r#"guarded-tools = { path = "../../../../../guarded-tools" }"#,
        source: Some(guarded),
    },
    Project {
        name: "guarded-tools-without-preserve_order",
        dependencies: r#"
            guarded-tools = { path = "../../../../../guarded-tools", default-features = false }"#,
        source: None,
    },
    Project {
        name: "rig",
        dependencies: r#"
            rig = { version = "0.44", default-features = false, features = ["agent", "derive"] }"#,
        source: Some(rig),
    },
    Project {
        name: "jsonschema",
        dependencies: r#"
            jsonschema = { version = "0.66", default-features = false }
            serde = { version = "1", features = ["derive"] }
            serde_json = "1""#,
        source: None,
    },
    Project {
        name: "garde",
        dependencies: r#"
            garde = { version = "0.23", features = ["derive"] }
            serde = { version = "1", features = ["derive"] }
            serde_json = "1""#,
        source: None,
    },
];

fn each(tools: usize, template: &str) -> String {
    let tool = |n: usize| {
        let literal = if n == tools / 2 { EDITED } else { "saved" };
        let body = format!(r#"format!("{literal} {{contact_id}} {{note:?}} {{priority}}")"#);
        template.replace("NUMBER", &n.to_string()).replace("BODY", &body)
    };
    (0..tools).map(tool).collect()
}

fn guarded(tools: usize) -> String {
    let functions = each(
        tools,
        r#"
        /// Change a contact.
        #[tool(permissions = "write:crm", irreversible = false, external_data = false)]
        async fn tool_NUMBER(
            /// The contact's id.
            #[arg(max_len = 32)] contact_id: String,
            #[arg(min_len = 1, max_len = 500)] note: Option<String>,
            #[arg(min = 1, max = 5)] priority: u8,
        ) -> String {
            BODY
        }
        "#,
    );
    let names = each(tools, "tool_NUMBER, ");
    format!(
        r#"use guarded_tools::{{agent, tool}};
        {functions}
        #[agent(permissions = "write:crm", tools({names}))]
        pub struct Tools;"#
    )
}

fn rmcp(tools: usize) -> String {
    let inputs = each(
        tools,
        r#"
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        struct InputNUMBER {
            /// The contact's id.
            #[schemars(length(max = 32))] contact_id: String,
            #[schemars(length(min = 1, max = 500))] note: Option<String>,
            #[schemars(range(min = 1, max = 5))] priority: u8,
        }
        "#,
    );
    let methods = each(
        tools,
        r#"
        /// Change a contact.
        #[tool]
        async fn tool_NUMBER(&self, input: Parameters<InputNUMBER>) -> String {
            let InputNUMBER { contact_id, note, priority } = input.0;
            BODY
        }
        "#,
    );
    format!(
        "use rmcp::{{handler::server::wrapper::Parameters, schemars, tool, tool_router}};
        {inputs}
        pub struct Tools;
        #[tool_router(vis = \"pub\")]
        impl Tools {{ {methods} }}"
    )
}

fn rig(tools: usize) -> String {
    let functions = each(
        tools,
        r#"
        /// Change a contact.
        #[rig::rig_tool(params(contact_id = "The contact's id."))]
        async fn tool_NUMBER(
            contact_id: String,
            note: Option<String>,
            priority: u8,
        ) -> Result<String, ToolExecutionError> {
            Ok(BODY)
        }
        "#,
    );
    let additions = each(tools, "tools.add_tool(ToolNUMBER);\n");
    format!(
        "use rig::tool::{{ToolExecutionError, ToolSet}};
        {functions}
        pub fn register(tools: &mut ToolSet) {{ {additions} }}"
    )
}
