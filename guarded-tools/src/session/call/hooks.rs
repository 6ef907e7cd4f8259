//! The stages that call a tool's hooks: `authorize`, and `preview` for a question.

use std::sync::Arc;

use super::identity::Call;
use super::request::{NewRequest, Refused};
use super::validate::Valid;
use crate::Reason;
use crate::approval::Binding;
use crate::contain::{Contained, Deadline, Fault, in_tool};
use crate::declare::{CallInfo, ErasedAgent, Failure, Info, Prepared, Run};
use crate::output::{CallResult, Renderer};
use crate::rules::Why;
use crate::session::guard::RunningCall;
use crate::session::tools::Tool;
use crate::sys::{Task, is_in_runtime, random_id, unblock};

/// What the stages that call the tool's code share.
pub(super) struct Attempt {
    /// Set if the tool takes it.
    pub info: Option<Box<CallInfo>>,
    /// One limit covers the hooks and the body.
    pub deadline: Deadline,
}

type Hook<T> = for<'a> fn(&'a dyn Prepared, &'a ErasedAgent, Info<'a>) -> Run<'a, T>;

impl Attempt {
    /// `interrupts` is their count when the call's turn began.
    #[inline]
    pub fn new(call: &mut Call, tool: Tool, interrupts: u64) -> Self {
        let limit = call.guard.timeout(Some(tool));
        if !tool.takes_call_info {
            return Self { info: None, deadline: Deadline::new(limit, None) };
        }
        let (turn, index) = (call.snapshot(), call.sent.index);
        let link = call.link.insert(RunningCall::new(call.guard, tool, turn, index, interrupts));
        let info = Box::new(turn.call_info(index, Some(Arc::clone(link) as _)));
        Self { info: Some(info), deadline: Deadline::new(limit, Some(Arc::clone(&link.pauses))) }
    }

    /// Tells the tool which preview a human has approved.
    pub fn approve(&mut self, preview: Option<Arc<str>>) {
        if let Some(info) = &mut self.info {
            info.approved_preview = preview;
        }
    }
}

/// Whether the tool is sync and must be kept off the runtime's threads.
#[inline]
pub(super) fn would_block(tool: Tool) -> bool {
    tool.is_sync && !tool.declares_plan && is_in_runtime()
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
    if would_block(input.tool) {
        return Run::later(run_off_the_runtime(call, input, attempt, hook));
    }
    let (agent, span) = (call.guard.agent_of(input.tool), &call.span);
    match in_tool(span, || hook(input.typed(), &**agent, attempt.info.as_deref())) {
        Ok(Run::Now(answer)) => Run::Now(Ok(answer)),
        Ok(Run::Later(hook)) => {
            Run::later(attempt.deadline.limit(Contained::new(Some(span), hook)))
        }
        Err(fault) => Run::Now(Err(fault)),
    }
}

async fn run_off_the_runtime<T: Send + 'static>(
    call: &Call<'_>,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
    hook: Hook<T>,
) -> Result<T, Fault> {
    let (agent, info) = (Arc::clone(call.guard.agent_of(input.tool)), attempt.info.clone());
    let typed = input.typed.take().expect("no other hook is running");
    let hook = Box::pin(async move { (hook(&*typed, &*agent, info.as_deref()).await, typed) });
    let task = off_the_runtime(Contained::new(Some(&call.span), hook));
    let (answer, typed) = attempt.deadline.limit(task).await?;
    input.typed = Some(typed);
    Ok(answer)
}

pub(super) fn off_the_runtime<T: Send + 'static>(
    task: Contained<'static, T>,
) -> Task<Result<T, Fault>> {
    let shut_down = || Err(Fault::Panicked("the runtime has shut down".into()));
    Box::pin(async move { unblock(Box::pin(task)).await.unwrap_or_else(shut_down) })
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
