//! One `tools/call`, from its parameters to its result.
//!
//! The session does the guarding. A call that needs approval comes back from it as pending, and the
//! client's answer resolves it. `requestState` is only the request's random id: all that is bound
//! to it stays in the caller's session.

use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ProtocolVersion};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::callers::{Served, Server, session_id};
use super::form::Answer;
use super::isolate::isolated;
use super::retry::Retry;
use super::{displace, elicit, retry, waiting};
use crate::provider::mcp_result;
use crate::text::shorten;
use crate::{Agent, ApprovalRequest, Decision, Outcome, Reason, ToolInfo};

pub(super) struct Call<'a, A> {
    server: &'a Server,
    served: Arc<Served<A>>,
    tool: String,
    context: RequestContext<RoleServer>,
}

/// Why a call has no outcome of the session's own making.
enum Stop {
    Cancelled,
    Blocked,
    UnknownState,
}

type Step<T = CallToolResponse> = Result<T, Stop>;

impl<'a, A: Agent> Call<'a, A> {
    pub fn new(
        server: &'a Server,
        served: Arc<Served<A>>,
        tool: &str,
        context: RequestContext<RoleServer>,
    ) -> Self {
        // No tool's name is long enough to be shortened.
        Self { server, served, tool: shorten(tool), context }
    }

    pub async fn answer(
        self,
        params: CallToolRequestParams,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(params.arguments.unwrap_or_default());
        let found = self.served.session.guard.look_up(&self.tool);
        let Some(tool) = found.filter(|tool| !tool.declares_plan).map(|tool| tool.info) else {
            // The session refuses it too, and tells the observer.
            return Err(unknown_tool(self.call(arguments).await.ok()));
        };
        let result = match params.request_state {
            // Without a state, any `inputResponses` answer a question that nobody asked.
            None => async { self.conclude(tool, self.call(arguments).await?).await }.await,
            Some(state) => {
                let answer = params.input_responses.and_then(|sent| elicit::answer_in(sent, tool));
                self.again(tool, state, arguments, answer).await
            }
        };
        result.or_else(|stop| match stop {
            Stop::Blocked => Ok(response(retry::blocked(&self.served.session.guard, &self.tool))),
            Stop::Cancelled => Err(ErrorData::internal_error("the call was cancelled", None)),
            Stop::UnknownState => Err(ErrorData::invalid_params(
                "nothing ran: requestState is not one of this caller's, or is too old",
                None,
            )),
        })
    }

    async fn call(&self, arguments: Value) -> Step<Outcome> {
        let (tool, room) = (self.tool.clone(), Arc::clone(&self.server.subject.waiting));
        let call = async move |served: Arc<Served<A>>| {
            displace::call(&served.session, &room, &tool, &arguments.to_string()).await
        };
        self.cancellable(call).await
    }

    /// Puts the call's question to the client, if it has one. An approved call asks anew if its
    /// preview has changed.
    async fn conclude(&self, tool: ToolInfo, mut outcome: Outcome) -> Step {
        let room = &self.server.subject.waiting;
        while let Some(request) = outcome.approval() {
            let answer = if !elicit::is_supported(&self.context) {
                Answer::No(elicit::unsupported())
            } else if let Some(seat) = room.seat().await {
                if self.is_stateless() && !self.context.ct.is_cancelled() {
                    let store = self.server.subject.store.clone();
                    let home = store.map(|store| (store, session_id::<A>(&self.served.caller)));
                    room.park(seat, request, A::GRANT.name, home);
                    return Ok(elicit::input_required(request, tool));
                }
                let stay = room.stay(seat, request.id(), self.served.client.clone());
                elicit::ask(&self.context, request, tool, stay).await
            } else {
                Answer::No(waiting::full())
            };
            outcome = self.settle(request, answer).await?;
        }
        Ok(response(outcome))
    }

    async fn again(
        &self,
        tool: ToolInfo,
        state: String,
        arguments: Value,
        answer: Option<Answer>,
    ) -> Step {
        // The host's approver knows the ids of its requests, and may show them to anyone.
        if self.server.settings.approver.is_some() || !self.is_stateless() {
            return Err(Stop::UnknownState);
        }
        let (id, name) = (state.clone(), self.tool.clone());
        let retry = async move |served: Arc<Served<A>>| {
            retry::retry(&served.session.guard, &id, &name, arguments).await
        };
        let result = match (self.cancellable(retry).await?, answer) {
            (Retry::Unknown, _) => return Err(Stop::UnknownState),
            (Retry::Waiting(request), None) => return Ok(elicit::input_required(&request, tool)),
            (Retry::Waiting(request), Some(answer)) => self.settle(&request, answer).await,
            (Retry::Refused(outcome), _) => Ok(outcome),
        };
        // After an outage the request still waits.
        if !result.as_ref().is_ok_and(|end| end.reason() == Some(Reason::StoreUnavailable)) {
            self.server.subject.waiting.release(&state);
        }
        self.conclude(tool, result?).await
    }

    async fn settle(&self, request: &ApprovalRequest, answer: Answer) -> Step<Outcome> {
        let (request, approves) = (request.clone(), matches!(answer, Answer::Yes { .. }));
        let settle = async move |served: Arc<Served<A>>| {
            let (guard, caller) = (&served.session.guard, &served.caller);
            let decision = match answer {
                Answer::Yes { remember: true } => {
                    return retry::approve_with_permit(guard, &request, caller).await;
                }
                Answer::Yes { remember: false } => Decision::approve(),
                Answer::No(decision) => decision,
            };
            retry::settle_one(guard, &request, decision.by(caller)).await
        };
        if approves {
            self.cancellable(settle).await
        } else {
            // A refusal runs nothing, and must free the caller's place also after a cancellation.
            self.isolated(settle(Arc::clone(&self.served))).await
        }
    }

    async fn cancellable<T, Fut>(&self, work: impl FnOnce(Arc<Served<A>>) -> Fut) -> Step<T>
    where
        T: Send + 'static,
        Fut: Future<Output = T> + Send + 'static,
    {
        let (served, token) = (Arc::clone(&self.served), self.context.ct.clone());
        let work = work(Arc::clone(&served));
        self.isolated(async move {
            if let Some(value) = token.run_until_cancelled(work).await {
                return Ok(value);
            }
            // A dropped call leaves its last change for the next one, and there may be no next.
            let _ = served.session.pending().await;
            Err(Stop::Cancelled)
        })
        .await?
    }

    async fn isolated<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Step<T> {
        let guard = &self.served.session.guard;
        isolated(guard.timeout(guard.look_up(&self.tool)), work).await.ok_or(Stop::Blocked)
    }

    fn is_stateless(&self) -> bool {
        // Revisions are ISO dates, which sort as text.
        let version = self.context.protocol_version();
        version.is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
    }
}

/// The session's refusal names the tools that there are.
fn unknown_tool(outcome: Option<Outcome>) -> ErrorData {
    let refusal = outcome.and_then(|outcome| outcome.text().parse::<Value>().ok());
    let advice = refusal.as_ref().and_then(|refusal| refusal["message"].as_str());
    ErrorData::invalid_params(advice.unwrap_or("There is no such tool.").to_owned(), None)
}

fn response(outcome: Outcome) -> CallToolResponse {
    let result = serde_json::from_value::<CallToolResult>(mcp_result(&outcome));
    result.expect("the result is MCP's").into()
}
