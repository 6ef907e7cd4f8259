//! Putting an approval request to the client's user, in both of the protocol's forms.

use std::time::SystemTime;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolResponse, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};

use crate::session::approval::prompt::Prompt;
use crate::{ApprovalRequest, Decision};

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
pub(super) fn input_required(request: &ApprovalRequest) -> CallToolResponse {
    let questions = [(KEY.to_owned(), InputRequest::Elicitation(question(request)))];
    InputRequiredResult::new(Some(questions.into()), Some(request.id().to_owned())).into()
}

/// `None` if the answer is missing or malformed.
pub(super) fn answer_in(mut responses: InputResponses) -> Option<Decision> {
    serde_json::from_value(responses.remove(KEY)?).ok().map(decision)
}

/// Before 2026-07-28: the server sends a request of its own, and the call waits.
pub(super) async fn ask(
    context: &RequestContext<RoleServer>,
    request: &ApprovalRequest,
) -> Decision {
    let unanswered = Decision::unavailable().message(
        "Nothing ran. The call needs a person's approval, and the MCP client gave no answer to the \
         request for it. Tell the user.",
    );
    let question = ServerRequest::ElicitRequest(question(request));
    let sent = context.peer.send_cancellable_request(question, PeerRequestOptions::no_options());
    let Some(Ok(mut asking)) = context.ct.run_until_cancelled(sent).await else {
        return unanswered;
    };
    let time_left = request.expires_at().duration_since(SystemTime::now()).unwrap_or_default();
    let answer = tokio::time::timeout(time_left, &mut asking.rx);
    match context.ct.run_until_cancelled(answer).await {
        Some(Ok(Ok(Ok(ClientResult::ElicitResult(answer))))) => decision(answer),
        Some(Ok(_)) => unanswered,
        // The call is cancelled or the request has expired, so the client should close its dialog.
        None | Some(Err(_)) => {
            tokio::spawn(asking.cancel(None));
            unanswered
        }
    }
}

/// A form with no fields: its accept and decline buttons are the answer.
fn question(request: &ApprovalRequest) -> ElicitRequest {
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: Prompt { request, heard_user: false }.to_string(),
        requested_schema: ElicitationSchema::new([].into()),
    })
}

fn decision(answer: ElicitResult) -> Decision {
    match answer.action {
        ElicitationAction::Accept => Decision::approve(),
        ElicitationAction::Decline => Decision::decline(),
        _ => Decision::decline().message("The user closed the request without approving it."),
    }
}
