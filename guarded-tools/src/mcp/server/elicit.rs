//! Putting an approval request to the client's user, in both of the protocol's forms.

use std::time::SystemTime;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolResponse, ClientResult, InputRequest, InputRequiredResult, InputResponses,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};

use super::form::{self, Answer};
use super::waiting::Stay;
use crate::{ApprovalRequest, Decision, ToolInfo};

/// Our question's name in `inputRequests` and `inputResponses`.
const KEY: &str = "approval";

/// Whether the client shows forms. One that names no mode does.
pub(super) fn is_supported(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

pub(super) fn unsupported() -> Decision {
    Decision::unavailable().message(
        "Nothing ran. The call needs a person's approval, and this MCP client cannot ask for it: \
         it does not support form elicitation. Tell the user.",
    )
}

/// From 2026-07-28: the client asks its user, and calls again with the answer.
pub(super) fn input_required(request: &ApprovalRequest, tool: ToolInfo) -> CallToolResponse {
    let questions = [(KEY.to_owned(), InputRequest::Elicitation(form::question(request, tool)))];
    InputRequiredResult::new(Some(questions.into()), Some(request.id().to_owned())).into()
}

/// `None` if the answer is missing or malformed.
pub(super) fn answer_in(mut responses: InputResponses, tool: ToolInfo) -> Option<Answer> {
    form::read(serde_json::from_value(responses.remove(KEY)?).ok()?, tool)
}

/// Before 2026-07-28: the server sends a request of its own, and the call waits.
pub(super) async fn ask(
    context: &RequestContext<RoleServer>,
    request: &ApprovalRequest,
    tool: ToolInfo,
    stay: Stay<'_>,
) -> Answer {
    let unanswered = Answer::No(Decision::unavailable().message(
        "Nothing ran. The call needs a person's approval, and the MCP client gave no answer to the \
         request for it. Tell the user.",
    ));
    let question = ServerRequest::ElicitRequest(form::question(request, tool));
    let sent = context.peer.send_cancellable_request(question, PeerRequestOptions::no_options());
    let Some(Ok(mut asking)) = context.ct.run_until_cancelled(sent).await else {
        return unanswered;
    };
    let time_left = request.expires_at().duration_since(SystemTime::now()).unwrap_or_default();
    let answer = stay.until(tokio::time::timeout(time_left, &mut asking.rx));
    match context.ct.run_until_cancelled(answer).await.flatten().and_then(Result::ok) {
        Some(Ok(Ok(ClientResult::ElicitResult(answer)))) => {
            form::read(answer, tool).unwrap_or(unanswered)
        }
        Some(_) => unanswered,
        // The call is cancelled, or its request is displaced or has expired, so the client should
        // close its dialog.
        None => {
            tokio::spawn(asking.cancel(None));
            unanswered
        }
    }
}
