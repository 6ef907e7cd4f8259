//! `mcp::server_defaults`, on a module as the import writes it and a reviewer edits it.

use guarded_tools::{Session, agent, input, mcp, tool, toolset};
use serde_json::{Value, json};

#[input]
#[serde(tag = "kind")]
enum Step {
    #[arg(rename = "copy")]
    Copy {
        #[arg(description = "Default: true.")]
        force: Option<bool>,
    },
    #[arg(rename = "move")]
    Move {
        #[arg(description = "Default: false.")]
        force: Option<bool>,
    },
}

struct Files;

#[toolset(imported = true)]
impl Files {
    #[tool(permissions = "execute:files", irreversible = true, external_data = true, preview = mcp::server_defaults)]
    fn sync(
        &self,
        #[arg(rename = "mode", description = "Default: 1.\nDefault: \"mirror\".")] how: Option<
            Option<String>,
        >,
        #[arg(description = "Default: whatever fits.")] steps: Option<Vec<Step>>,
    ) -> String {
        format!("{how:?} {steps:?}")
    }
}

#[agent(permissions = "execute:files", irreversible = true, external_data = true, tools(files.sync))]
struct Assistant {
    files: Files,
}

async fn preview(arguments: Value) -> String {
    let outcome =
        Session::new(Assistant { files: Files }).call("sync", &arguments.to_string()).await;
    outcome.approval().unwrap().preview().unwrap().to_owned()
}

#[tokio::test]
async fn a_question_names_the_defaults_of_what_is_left_out() {
    let adds = "Send these arguments to the server, which adds its defaults:";
    assert_eq!(preview(json!({})).await, format!("{adds} `mode` = \"mirror\"."));
    assert_eq!(preview(json!({ "mode": null })).await, "Send these arguments to the server.");

    let steps = json!([{ "kind": "copy", "force": false }, { "kind": "move" }, { "kind": "move" }]);
    let nested = preview(json!({ "mode": "add", "steps": steps })).await;
    assert_eq!(nested, format!("{adds} `steps[].force` = false."));
}
