//! The form that the client shows its user, and what the answer to it means.

use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Value, json};

use crate::approval::prompt::Prompt;
use crate::{ApprovalRequest, Decision, ToolInfo, input};

const APPROVE: &str = "approve";
const REMEMBER: &str = "remember";

/// What came of asking the client's user.
pub(super) enum Answer {
    Yes { remember: bool },
    No(Decision),
}

/// The required field has no default, since some clients accept a form unseen if they can fill it
/// in themselves.
pub(super) fn question(request: &ApprovalRequest, tool: ToolInfo) -> ElicitRequest {
    let approve = json!({ "type": "boolean", "title": "Run this call" });
    let mut schema =
        json!({ "type": "object", "properties": { APPROVE: approve }, "required": [APPROVE] });
    if can_be_remembered(tool) {
        schema["properties"][REMEMBER] = json!({
            "type": "boolean",
            "title": "Do not ask again for calls like this",
            "description": permit_in_words(tool),
            "default": false,
        });
    }
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: Prompt { request, heard_user: false }.to_string(),
        requested_schema: serde_json::from_value(schema).expect("the schema is MCP's"),
    })
}

/// `None` if the answer is malformed.
pub(super) fn read(answer: ElicitResult, tool: ToolInfo) -> Option<Answer> {
    let fields = match (answer.action, answer.content) {
        (ElicitationAction::Accept, None) => serde_json::Map::new(),
        (ElicitationAction::Accept, Some(Value::Object(fields))) => fields,
        (ElicitationAction::Accept, Some(_)) => return None,
        (ElicitationAction::Decline, _) => return Some(Answer::No(Decision::decline())),
        _ => {
            let closed = "The user closed the request without approving it.";
            return Some(Answer::No(Decision::decline().message(closed)));
        }
    };
    // A client can accept a form that nobody saw, so only the field itself is a yes.
    let Some(approve) = fields.get(APPROVE) else {
        return Some(Answer::No(Decision::unavailable().message(
            "Nothing ran. The call needs a person's approval, and the MCP client sent its form back \
             without the field `approve`. Tell the user.",
        )));
    };
    if !approve.as_bool()? {
        return Some(Answer::No(Decision::decline()));
    }
    let remember = can_be_remembered(tool) && fields.get(REMEMBER) == Some(&Value::Bool(true));
    Some(Answer::Yes { remember })
}

/// An agent's `allow_permits` is for the host, who can bound a permit. A tick in a form cannot.
fn can_be_remembered(tool: ToolInfo) -> bool {
    !tool.irreversible()
}

/// What [`Permit::like`](crate::Permit::like) allows.
fn permit_in_words(tool: ToolInfo) -> String {
    let mut free = input::arguments(tool.decl.input);
    free.retain(|leaf| leaf.free);
    let free: Vec<_> = free.iter().map(|leaf| format!("`{}`", leaf.path)).collect();
    let but =
        if free.is_empty() { String::new() } else { format!(", but any {}", free.join(", ")) };
    format!("For one hour, `{}` runs unasked with the same arguments{but}.", tool.name())
}
