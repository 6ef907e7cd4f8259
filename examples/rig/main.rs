//! A guarded session's tools, declared as methods, inside a rig agent.
//!
//!     cargo run --example rig --features rig
//!
//! rig's mock plays the model. To use a real one, give it to `AgentBuilder::new` instead.

mod desk;

use std::error::Error;
use std::sync::Arc;

use guarded_tools::{Agent, EXTERNAL_DATA_NOTICE, Provider, Session, Status};
use guarded_tools_examples::crm::Crm;
use rig_agent::AgentBuilder;
use rig_agent::test_utils::{MockCompletionModel, MockTurn};
use rig_agent::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::{Value, json};

use self::desk::Desk;

/// One rig tool for each of the session's. Every call goes through the guard.
///
/// rig waits for each result, so a session whose tools can need approval must have an `approver`.
fn rig_tools<A: Agent + 'static>(session: &Arc<Session<A>>) -> Vec<DynamicTool> {
    // rig passes a schema on to whichever provider it talks to, as an MCP client does.
    let definitions = Provider::Mcp.definitions(session.tools());
    let tool = |(index, name): (usize, &'static str)| {
        let session = Arc::clone(session);
        DynamicTool::new(
            name.try_into().expect("a tool's name is never empty"),
            definitions[index]["description"].as_str().unwrap_or(name),
            definitions[index]["inputSchema"].clone(),
            move |arguments| Box::pin(call(Arc::clone(&session), name, arguments)),
        )
    };
    session.tools().iter().map(|tool| tool.name()).enumerate().map(tool).collect()
}

async fn call<A: Agent>(
    session: Arc<Session<A>>,
    name: &str,
    arguments: Value,
) -> Result<ToolOutput, ToolExecutionError> {
    let outcome = session.call(name, &arguments.to_string()).await;
    match outcome.status() {
        Status::Done => Ok(ToolOutput::text(outcome.text())),
        Status::Failed => Err(ToolExecutionError::other(outcome.text())),
        _ => Err(ToolExecutionError::refused(outcome.text())),
    }
}

/// A model that oversteps twice before it does as it was asked.
fn scripted_model() -> MockCompletionModel {
    let update = |id, arguments| MockTurn::tool_call(id, "update_contact", arguments);
    MockCompletionModel::from_turns([
        MockTurn::tool_call("1", "read_contact", json!({"contact_id": "C-42"})),
        update("2", json!({"contact_id": "C-42", "discount_approved": true})),
        update("3", json!({"contact_id": "C-77", "note": "Wants a discount."})),
        update("4", json!({"contact_id": "C-42", "note": "Wants a discount."})),
        MockTurn::text("I noted that the customer wants a discount."),
    ])
}

async fn converse(crm: &Crm, model: MockCompletionModel) -> Result<String, Box<dyn Error>> {
    let session = Arc::new(Session::new(Desk::for_org(crm, "north")?));
    let agent = AgentBuilder::new(model)
        .preamble(EXTERNAL_DATA_NOTICE)
        .dynamic_tools(rig_tools(&session))
        .build();

    let prompt = "C-42 asks for a discount. Make a note of it.";
    session.user_message(prompt).await?;
    Ok(agent.prompt(prompt).max_turns(10).await?.output().to_owned())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let crm = Crm::sample()?;
    println!("model> {}", converse(&crm, scripted_model()).await?);
    println!("Of its three updates, {} reached the database:", crm.writes().len());
    println!("{:?}", crm.contact("C-42")?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_allowed_update_runs_and_the_model_hears_why() {
        let (crm, model) = (Crm::sample().unwrap(), scripted_model());
        let answer = converse(&crm, model.clone()).await.unwrap();
        assert_eq!(answer, "I noted that the customer wants a discount.");

        let contact = crm.contact("C-42").unwrap();
        assert_eq!((&*contact.note, contact.discount_approved), ("Wants a discount.", false));
        assert_eq!(crm.writes().len(), 1);

        let requests = model.requests();
        let heard = ["<external_data source=", "forbidden_field", "not_authorized", r#""ok""#];
        assert_eq!(requests.len(), 1 + heard.len());
        for (request, expected) in requests[1..].iter().zip(heard) {
            let result = serde_json::to_string(request.chat_history.last().unwrap()).unwrap();
            assert!(result.contains(expected), "{result}");
        }
    }

    #[tokio::test]
    async fn the_model_is_offered_the_sessions_tools() {
        let model = MockCompletionModel::text("Hello.");
        converse(&Crm::sample().unwrap(), model.clone()).await.unwrap();
        let tools = &model.requests()[0].tools;
        let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        assert_eq!(names, ["read_contact", "update_contact"]);
        assert!(tools[1].description.ends_with("at least one of: display_name, note."));
        assert_eq!(tools[1].parameters["properties"]["note"]["maxLength"], 500);
        assert_eq!(tools[1].parameters.get("anyOf"), None);
    }
}
