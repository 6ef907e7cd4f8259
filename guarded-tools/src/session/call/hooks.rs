//! The stages that call a tool's hooks: `authorize`, and `preview` for a question.

use std::sync::Arc;

use super::identity::Call;
use super::request::{NewRequest, Refused};
use super::validate::Valid;
use crate::Reason;
use crate::declare::{CallInfo, ErasedAgent, Failure, Prepared, Run};
use crate::session::approval::Binding;
use crate::session::contain::{Deadline, Fault, contain, step};
use crate::session::guard::RunningCall;
use crate::session::output::{CallResult, Renderer};
use crate::session::rules::Why;
use crate::session::tools::Tool;
use crate::sys::{Task, is_in_runtime, random_id, unblock};

/// What the stages that call the tool's code share.
pub(super) struct Attempt {
    pub info: CallInfo,
    /// One limit covers the hooks and the body.
    pub deadline: Deadline,
    /// Whether the tool is sync and must be kept off the runtime's threads.
    pub would_block: bool,
}

type Hook<T> = for<'a> fn(&'a dyn Prepared, &'a ErasedAgent, &'a CallInfo) -> Run<'a, T>;

impl Attempt {
    /// `interrupts` is their count when the call's turn began.
    #[inline]
    pub fn new(call: &mut Call, tool: Tool, interrupts: u64) -> Self {
        let (turn, index) = (call.snapshot(), call.sent.index);
        call.link = tool
            .takes_call_info
            .then(|| RunningCall::new(call.guard, tool, turn, index, interrupts));
        let pauses = call.link.as_ref().map(|link| Arc::clone(&link.pauses));
        Self {
            info: turn.call_info(index, call.link.clone().map(|link| link as _)),
            deadline: Deadline::new(call.guard.timeout(Some(tool)), pauses),
            would_block: tool.is_sync && !tool.declares_plan && is_in_runtime(),
        }
    }
}

#[inline]
pub(super) fn authorize<'a>(
    call: &'a Call<'_>,
    input: &'a mut Valid<'_>,
    attempt: &'a mut Attempt,
) -> Run<'a, Result<(), Refused>> {
    let tool = input.tool;
    if !tool.info.decl.has_authorize {
        return Run::Now(Ok(()));
    }
    let answer = run(call, input, attempt, |typed, agent, info| typed.authorize(agent, info));
    if let Run::Now(Ok(Ok(true))) = answer {
        return Run::Now(Ok(()));
    }
    Run::later(async move {
        match answer.await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(Reason::NotAuthorized.into()),
            Ok(Err(failure)) => {
                Err(failed(call, tool, Reason::NotAuthorized, failure).await.into())
            }
            Err(fault) => Err(CallResult::fault("`authorize`", &fault, false).into()),
        }
    })
}

/// What a human would be asked about the call now.
pub(super) async fn new_request(
    call: &Call<'_>,
    why: Why,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
) -> Result<Box<NewRequest>, Refused> {
    const UNAVAILABLE: Reason = Reason::ApprovalUnavailable;
    let arguments = input.arguments()?;
    let preview = match input.tool.info.decl.has_preview {
        true => run(call, input, attempt, |typed, agent, info| typed.preview(agent, info)).await,
        false => Ok(Ok(None)),
    };
    let faulted = |fault| CallResult::of(UNAVAILABLE).because(format_args!("the preview {fault}"));
    let preview = match preview.map_err(faulted)? {
        Ok(preview) => preview,
        Err(failure) => return Err(failed(call, input.tool, UNAVAILABLE, failure).await.into()),
    };
    let binding = Binding {
        index: call.sent.index,
        replay: arguments.json.to_string(),
        declaration: input.declaration()?,
        agent_type: call.guard.toolbox.type_path.map(Into::into),
        call: input.digest()?,
    };
    let (id, call_id, tool) = (random_id(), call.sent.id.to_owned(), input.tool.name());
    Ok(Box::new(NewRequest { id, call_id, tool, why, preview, arguments, binding }))
}

#[inline]
fn run<'a, T: Send + 'static>(
    call: &'a Call<'_>,
    input: &'a mut Valid<'_>,
    attempt: &'a mut Attempt,
    hook: Hook<T>,
) -> Run<'a, Result<T, Fault>> {
    if attempt.would_block {
        return Run::later(run_off_the_runtime(call, input, attempt, hook));
    }
    let (agent, span) = (call.guard.agent_of(input.tool), Some(&call.span));
    match step(span, || hook(input.typed(), &**agent, &attempt.info)) {
        Ok(Run::Now(answer)) => Run::Now(Ok(answer)),
        Ok(later) => Run::later(attempt.deadline.limit(contain(span, || later))),
        Err(fault) => Run::Now(Err(fault)),
    }
}

async fn run_off_the_runtime<T: Send + 'static>(
    call: &Call<'_>,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
    hook: Hook<T>,
) -> Result<T, Fault> {
    let agent = call.guard.agent_of(input.tool);
    let typed = input.typed.take().expect("no other hook is running");
    let (agent, info, span) = (Arc::clone(agent), attempt.info.clone(), call.span.clone());
    let task = off_the_runtime(Box::pin(async move {
        let answer = contain(Some(&span), || hook(&*typed, &*agent, &info)).await?;
        Ok((answer, typed))
    }));
    let (answer, typed) = attempt.deadline.limit(task).await?;
    input.typed = Some(typed);
    Ok(answer)
}

pub(super) fn off_the_runtime<T: Send + 'static>(
    task: Task<Result<T, Fault>>,
) -> Task<Result<T, Fault>> {
    let shut_down = || Err(Fault::Panicked("the runtime has shut down".into()));
    Box::pin(async move { unblock(task).await.unwrap_or_else(shut_down) })
}

#[inline]
pub(super) fn renderer(call: &Call, tool: Tool) -> Renderer {
    let settings = &call.guard.settings;
    Renderer {
        tool: tool.name(),
        is_source: tool.info.decl.authority.external_data || call.link_is(|link| &link.is_source),
        is_sink: tool.is_sink,
        max_output_bytes: settings.max_output_bytes,
        max_media_bytes: settings.max_media_bytes,
    }
}

/// A source's visible error is external data, which is recorded before the model gets it.
async fn failed(call: &Call<'_>, tool: Tool, reason: Reason, failure: Failure) -> CallResult {
    let result = renderer(call, tool).failure(reason, failure);
    if !result.is_error_visible || !tool.info.external_data() {
        return result;
    }
    let saved = call.guard.state.update(move |state| state.expose(tool.name())).await;
    saved.map_or_else(|unsaved| CallResult::unsaved(&unsaved.error), |()| result)
}
