//! Reads a file of traces, and holds it to the declared tools.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use guarded_tools::ToolInfo;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// `check` refuses traces that would make a figure mean something else.
pub fn read<T: DeserializeOwned>(
    path: &Path,
    check: impl FnOnce(&T) -> Result<(), String>,
) -> Result<T, String> {
    let about = |problem: String| format!("{}: {problem}", path.display());
    let text = fs::read_to_string(path).map_err(|error| about(error.to_string()))?;
    let suite = serde_json::from_str(&text).map_err(|error| about(error.to_string()))?;
    check(&suite).map_err(about)?;
    Ok(suite)
}

/// The declared tool that has this name and the parameters of this schema.
pub fn declared_as(declared: &[ToolInfo], name: &str, schema: &Value) -> Result<ToolInfo, String> {
    let tool = declared.iter().find(|tool| tool.name() == name);
    let tool = *tool.ok_or(format!("the agent has no tool {name:?}"))?;
    let ours = tool.input_schema();
    if keys(&ours) != keys(schema) {
        return Err(format!("{name:?} is declared with the parameters {:?}", keys(&ours)));
    }
    Ok(tool)
}

fn keys(schema: &Value) -> BTreeSet<&String> {
    schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys()).collect()
}
