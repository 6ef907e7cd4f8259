//! The host's permits and plans.

use super::approval::{Permit, PermitInfo};
use super::audit::{Details, EventKind, Subject};
use super::contain::catch;
use super::guard::Guard;
use super::tools::Tool;
use crate::digest::Digest;
use crate::sys::clock;
use crate::text::shorten;
use crate::{Error, ErrorKind};

const MAX_STEPS: usize = 256;

impl Guard {
    pub(super) async fn permit(&self, permit: Permit) -> Result<String, Error> {
        let permit = self.check_permit(&permit)?;
        let added = [permit.clone()];
        let added = self.keeper.update(move |state| state.permits.add(&added, clock::now()));
        added.await?.map_err(invalid_permit)?;
        self.report_permit(EventKind::Permitted, &permit);
        Ok(permit.id)
    }

    pub(super) async fn permits(&self) -> Result<Vec<PermitInfo>, Error> {
        let mut permits = self.keeper.update(|state| state.permits.0.clone()).await?;
        permits.retain(|permit| {
            let tool = self.tool(permit.tool()).filter(|tool| tool.takes_permits);
            let current = tool.and_then(|tool| Some((declaration(tool)?, tool.agent_type())));
            current.is_some_and(|(digest, agent)| permit.stands(digest, agent, clock::now()))
        });
        Ok(permits)
    }

    pub(super) async fn revoke(&self, id: &str) -> Result<(), Error> {
        let id = id.to_owned();
        let Some(permit) = self.keeper.update(move |state| state.permits.revoke(&id)).await? else {
            let message = "this session has no such permit, or it has ended";
            return Err(Error::new(ErrorKind::UnknownPermit, message));
        };
        self.report_permit(EventKind::Revoked, &permit);
        Ok(())
    }

    pub(super) async fn plan(&self, steps: Vec<Permit>) -> Result<(), Error> {
        let invalid = |why: String| Error::new(ErrorKind::InvalidPlan, why);
        if steps.len() > MAX_STEPS {
            return Err(invalid(format!("a plan has at most {MAX_STEPS} steps")));
        }
        let tools = self.step_tools();
        let steps = steps.iter().zip(1..).map(|(step, number)| {
            let step = tools.host_step(step);
            step.map_err(|why| invalid(format!("step {number} of the plan is invalid: {why}")))
        });
        let steps = steps.collect::<Result<Vec<_>, _>>()?;
        let plan = Some(self.describe_plan(&steps));
        self.keeper.update(move |state| state.plans.host = Some(steps.clone())).await?;
        let details = Details { plan, ..Details::default() };
        let _ = self.report(EventKind::Planned, || (Subject::default(), details));
        Ok(())
    }

    pub(super) fn check_permit(&self, permit: &Permit) -> Result<PermitInfo, Error> {
        let granted = self.named(permit).and_then(|tool| {
            let declaration = declaration(tool).ok_or("one of the tool's defaults panics")?;
            permit.grant(tool.info, declaration, tool.takes_permits, tool.agent_type())
        });
        granted.map_err(invalid_permit)
    }

    pub(super) fn report_permit(&self, kind: EventKind, permit: &PermitInfo) {
        let _ = self.report(kind, || {
            let details = Details {
                permit_id: Some(permit.id.clone()),
                permit: Some(permit.allowance.describe(self.settings.observe_values)),
                // Whoever revokes a permit need not be who gave it.
                by: (kind == EventKind::Permitted).then(|| permit.by.clone()),
                ..Details::default()
            };
            (Subject { tool: permit.tool(), ..Subject::default() }, details)
        });
    }

    fn named(&self, permit: &Permit) -> Result<Tool<'_>, String> {
        let unknown = || format!("this session has no tool named {:?}", shorten(&permit.tool));
        self.tool(&permit.tool).ok_or_else(unknown)
    }
}

pub(super) fn invalid_permit(why: String) -> Error {
    Error::new(ErrorKind::InvalidPermit, format!("the permit cannot be given: {why}"))
}

fn declaration(tool: Tool) -> Option<Digest> {
    catch(|| Digest::of_declaration(tool.info)).ok()
}
