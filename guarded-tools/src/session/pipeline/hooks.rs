//! The stages that call a tool's hooks: `authorize`, and `preview` for a question.

use super::call::{Approval, Attempt, Call, Stage, Stop};
use super::draft::Draft;
use super::validate::Valid;
use crate::declare::Failure;
use crate::session::approval::Binding;
use crate::session::output::{CallResult, Renderer};
use crate::session::rules::Why;
use crate::sys::{clock, random_id};
use crate::{Reason, input};

impl<'a> Call<'a> {
    pub(super) async fn authorize(&self, input: &Valid<'a>, attempt: &mut Attempt) -> Stage<()> {
        match attempt.deadline.run(&self.span, || input.typed.authorize(&attempt.info)).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(CallResult::of(Reason::NotAuthorized).into()),
            Ok(Err(failure)) => Err(self.hook_failed(input, Reason::NotAuthorized, failure)),
            Err(fault) => Err(CallResult::fault("`authorize`", &fault, false).into()),
        }
    }

    /// Stops the call with its question, unless a human has already said yes to the very same one.
    pub(super) async fn ask(
        &mut self,
        why: Why,
        input: &mut Valid<'a>,
        attempt: &mut Attempt,
    ) -> Stage<()> {
        let draft = self.draft(why, input, attempt).await?;
        match &self.approval {
            Approval::Ahead(decided)
                if draft.was_shown_as(&decided.request)
                    && clock::now() < decided.request.0.expires_at_ms =>
            {
                self.report_decision(&decided.clone());
            }
            _ => return Err(Stop::Asks(draft)),
        }
        if self.apply_edit(input)? {
            self.authorize(input, attempt).await?;
        }
        Ok(())
    }

    pub(super) async fn draft(
        &self,
        why: Why,
        input: &mut Valid<'a>,
        attempt: &mut Attempt,
    ) -> Stage<Box<Draft>> {
        let unavailable = || CallResult::of(Reason::ApprovalUnavailable);
        if self.guard.grant.autonomous {
            return Err(unavailable().because("the agent is autonomous").into());
        }
        let (arguments, declined_as) = (input.arguments()?, input.digests()?);
        let preview = attempt.deadline.run(&self.span, || input.typed.preview(&attempt.info)).await;
        let preview = preview
            .map_err(|fault| unavailable().because(format_args!("the preview {fault}")))?
            .map_err(|failure| self.hook_failed(input, Reason::ApprovalUnavailable, failure))?;
        Ok(Box::new(Draft {
            id: random_id(),
            call_id: self.sent.id.to_owned(),
            tool: input.tool.info.name(),
            why,
            preview,
            destinations: input::destinations(arguments.shape, &arguments.json),
            binding: Binding {
                index: self.sent.index,
                replay: arguments.json.to_string(),
                declaration: input.declaration()?,
                call: declined_as[0],
            },
            arguments: arguments.json,
            declined_as,
        }))
    }

    #[inline]
    pub(super) fn renderer(&self, input: &Valid) -> Renderer {
        Renderer {
            tool: input.tool.info,
            is_sink: input.tool.is_sink,
            max_output_bytes: self.guard.settings.max_output_bytes,
            max_media_bytes: self.guard.settings.max_media_bytes,
        }
    }

    fn hook_failed(&self, input: &Valid, reason: Reason, failure: Failure) -> Stop {
        let exposes = input.tool.info.external_data() && failure.0.for_model.is_some();
        let result = Box::new(self.renderer(input).failure(reason, failure));
        if exposes { Stop::Complains(result) } else { Stop::Ends(result) }
    }
}
