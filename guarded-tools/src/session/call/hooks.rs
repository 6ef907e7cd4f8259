//! The stages that call a tool's hooks: `authorize`, and `preview` for a question.

use std::sync::Arc;

use super::identity::Call;
use super::request::{Exit, NewRequest};
use super::validate::Valid;
use crate::Reason;
use crate::declare::{CallInfo, ErasedAgent, Failure, Prepared, Run};
use crate::session::approval::Binding;
use crate::session::contain::{Deadline, Fault, contain};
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
        let (mut info, mut pauses) = (turn.call_info(index), None);
        if tool.takes_call_info {
            let link = Arc::new(RunningCall {
                guard: Arc::clone(call.guard),
                tool,
                turn,
                index,
                interrupts,
                abandoned: Default::default(),
                pauses: Arc::clone(pauses.insert(Arc::default())),
                is_source: false.into(),
                is_stopped: false.into(),
            });
            (info.link, call.link) = (Some(link.clone() as _), Some(link));
        }
        let deadline = Deadline::new(call.guard.timeout(Some(tool)), pauses);
        Self { info, deadline, would_block: tool.is_sync && !tool.declares_plan && is_in_runtime() }
    }
}

pub(super) async fn authorize(
    call: &Call<'_>,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
) -> Result<(), Exit> {
    if !input.tool.info.decl.has_authorize {
        return Ok(());
    }
    match run(call, input, attempt, |typed, agent, info| typed.authorize(agent, info)).await {
        Ok(Ok(true)) => Ok(()),
        Ok(Ok(false)) => Err(Reason::NotAuthorized.into()),
        Ok(Err(failure)) => {
            Err(Box::pin(failed(call, input.tool, Reason::NotAuthorized, failure)).await.into())
        }
        Err(fault) => Err(CallResult::fault("`authorize`", &fault, false).into()),
    }
}

/// What a human would be asked about the call now.
pub(super) async fn new_request(
    call: &Call<'_>,
    why: Why,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
) -> Result<Box<NewRequest>, Exit> {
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

async fn run<T: Send + 'static>(
    call: &Call<'_>,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
    hook: Hook<T>,
) -> Result<T, Fault> {
    let agent = call.guard.agent_of(input.tool);
    if !attempt.would_block {
        let start = || hook(input.typed(), &**agent, &attempt.info);
        return attempt.deadline.limit(contain(Some(&call.span), start)).await;
    }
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
