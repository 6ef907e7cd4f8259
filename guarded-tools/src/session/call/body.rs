//! The stage that runs a tool's body. One that does more than read runs to its end, also when
//! nobody waits for it any more.

use std::future::pending;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use serde_json::Value;

use super::hooks::{Attempt, off_the_runtime, renderer, would_block};
use super::identity::Call;
use super::validate::Valid;
use crate::Reason;
use crate::contain::{Contained, Deadline, Fault};
use crate::declare::{Failure, Produced, Run};
use crate::output::CallResult;
use crate::session::guard::Guard;
use crate::session::persist::SHORT_LEASE;
use crate::session::tools::Tool;
use crate::sys::{Signal, Task, Timer, clock, race, spawn};

type Ran = Result<Result<Produced, Failure>, Fault>;

/// A body that has started.
struct Body {
    task: Task<Ran>,
    tool: Tool,
    deadline: Deadline,
    /// The arguments that run, if a human put them in place of the model's.
    edit: Option<Arc<Value>>,
}

/// Whoever waits for a body. If they leave before its end, it goes on in the background.
struct Waiter<'c, 'a> {
    call: &'c mut Call<'a>,
    body: Option<Body>,
}

#[inline]
pub(super) fn run_body<'a>(
    call: &'a mut Call<'_>,
    input: &mut Valid<'_>,
    attempt: &mut Attempt,
) -> Run<'a, Box<CallResult>> {
    let (tool, typed) = (input.tool, input.typed.take().expect("the hooks have returned"));
    let running = typed.run(Arc::clone(call.guard.agent_of(tool)), attempt.info.take());
    let mut running = Contained::new(Some(&call.span), running);
    let edit = input.original.as_ref().and(input.shown.as_ref());
    let task = if would_block(tool) {
        off_the_runtime(running)
    } else {
        match Pin::new(&mut running).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(ran) => {
                return Run::Now(render(call, tool, ran, edit));
            }
            Poll::Pending => Box::pin(running),
        }
    };
    let deadline = mem::replace(&mut attempt.deadline, Deadline::new(Duration::ZERO, None));
    let body = Some(Body { task, tool, deadline, edit: edit.cloned() });
    Run::later(wait(Waiter { call, body }))
}

async fn wait(mut waiter: Waiter<'_, '_>) -> Box<CallResult> {
    let body = waiter.body.as_mut().expect("the body is running");
    let (tool, ran) = (body.tool, body.deadline.limit(&mut body.task).await);
    if matches!(ran, Err(Fault::TimedOut(_))) && tool.has_effect && tool.info.decl.timeout.is_none()
    {
        return still_running(waiter.call).into();
    }
    let edit = waiter.body.take().and_then(|body| body.edit);
    render(waiter.call, tool, ran, edit.as_ref())
}

#[inline(always)]
fn render(call: &Call, tool: Tool, ran: Ran, edit: Option<&Arc<Value>>) -> Box<CallResult> {
    let mut result = Box::write(Box::new_uninit(), renderer(call, tool).render(ran));
    if let Some(arguments) = edit {
        result.mention_edit(arguments);
    }
    result
}

impl Drop for Waiter<'_, '_> {
    fn drop(&mut self) {
        if let Some(body) = self.body.take().filter(|body| body.tool.has_effect) {
            detach(self.call, body);
        }
    }
}

fn still_running(call: &Call) -> CallResult {
    const MESSAGE: &str = "The call is still running, and it may take effect. Do not repeat it. \
        Nothing else that changes anything can start until it ends. Tell the user.";
    let error = call.snapshot().unknown(call.sent.index).error;
    CallResult { error, ..CallResult::saying(Reason::OutcomeUnknown, Some(MESSAGE)) }
}

/// Lets the body finish in the background, and records its end there.
fn detach(call: &mut Call, mut body: Body) {
    call.report_unconfirmed(&still_running(call));
    call.is_detached = true;
    let (turn, index, sent) = (call.snapshot(), call.sent.index, call.sent.without_arguments());
    let (guard, span) = (Arc::clone(call.guard), call.span.clone());
    let (details, link) = (call.details.clone(), call.link.clone());

    let (key, has_ended) = (turn.idempotency_key(index), Arc::new(Signal::default()));
    let mut holding = Box::pin(hold_back_sinks(guard.clone(), key.clone(), has_ended.clone()));
    // One poll queues the change, so this process's next call comes after it.
    let _ = holding.as_mut().poll(&mut Context::from_waker(Waker::noop()));

    spawn(Box::pin(async move {
        let mut call = Call::without_span(&guard, sent.sent(index), Some(turn));
        (call.span, call.details, call.link, call.is_running) = (span, details, link, true);
        let mut ran = None;
        let running = async {
            ran = Some(match body.tool.info.decl.timeout {
                Some(_) => body.deadline.limit(body.task).await,
                None => body.task.await,
            });
            has_ended.raise();
            pending().await
        };
        race(running, holding).await;

        let ran = ran.expect("the sinks are held back until the body ends");
        let result = render(&call, body.tool, ran, body.edit.as_ref());
        for guard in guard.lineage() {
            let (key, results) = (key.clone(), [(index, (*result).clone())]);
            let saved = guard.state.insist(move |state| {
                state.unfinished.remove(&key);
                state.ledger.end(turn, &results);
            });
            let _ = saved.await;
        }
        drop(call.finish(result));
    }));
}

/// Keeps the call among the unfinished ones of its session, and of those above it, until it ends.
async fn hold_back_sinks(guard: Arc<Guard>, key: String, has_ended: Arc<Signal>) {
    let mut is_recorded = false;
    while has_ended.count() == 0 {
        let mut is_saved = true;
        for guard in guard.lineage() {
            let key = key.clone();
            let saved = guard.state.update(move |state| {
                // The user's next message removes the call, and a renewal must not bring it back.
                if !is_recorded || state.unfinished.contains_key(&key) {
                    state.unfinished.insert(key.clone(), clock::after(SHORT_LEASE));
                }
            });
            is_saved &= saved.await.is_ok();
        }
        is_recorded |= is_saved;
        let pause = if is_saved { SHORT_LEASE / 3 } else { Duration::from_secs(1) };
        race(has_ended.past(0), Timer::new(pause)).await;
    }
}
