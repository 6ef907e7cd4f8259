//! The host's permits and plans.

use super::guard::{Guard, declaration, describe_plan};
use crate::approval::{Permit, PermitInfo};
use crate::audit::{Details, EventKind, Subject};
use crate::sys::clock;
use crate::text::shorten;
use crate::{Error, ErrorKind};

const MAX_STEPS: usize = 256;

pub(super) async fn give_permit(guard: &Guard, permit: Permit) -> Result<String, Error> {
    let permit = check_permit(guard, &permit)?;
    let added = [permit.clone()];
    let added = guard.state.update(move |state| state.permits.add(&added, clock::now()));
    added.await?.map_err(invalid_permit)?;
    report_permit(guard, EventKind::Permitted, &permit);
    Ok(permit.id)
}

pub(super) async fn list_permits(guard: &Guard) -> Result<Vec<PermitInfo>, Error> {
    let mut permits = guard.state.read(|state| state.permits.0.clone()).await?;
    permits.retain(|permit| {
        let current = guard.tool(permit.tool()).filter(|tool| tool.takes_permits());
        let stands = |digest| permit.stands(digest, guard.toolbox.type_path, clock::now());
        current.and_then(declaration).is_some_and(stands)
    });
    Ok(permits)
}

pub(super) async fn revoke_permit(guard: &Guard, id: &str) -> Result<(), Error> {
    let id = id.to_owned();
    let Some(permit) = guard.state.update(move |state| state.permits.revoke(&id)).await? else {
        let message = "this session has no such permit, or it has ended";
        return Err(Error::new(ErrorKind::UnknownPermit, message));
    };
    report_permit(guard, EventKind::Revoked, &permit);
    Ok(())
}

pub(super) async fn set_plan(guard: &Guard, steps: Vec<Permit>) -> Result<(), Error> {
    let invalid = |why: String| Error::new(ErrorKind::InvalidPlan, why);
    if steps.len() > MAX_STEPS {
        return Err(invalid(format!("a plan has at most {MAX_STEPS} steps")));
    }
    let tools = guard.step_tools();
    let steps = steps.iter().zip(1..).map(|(step, number)| {
        let step = tools.host_step(step);
        step.map_err(|why| invalid(format!("step {number} of the plan is invalid: {why}")))
    });
    let steps = steps.collect::<Result<Vec<_>, _>>()?;
    let plan = steps.clone();
    guard.state.update(move |state| state.plans.host = Some(plan.clone())).await?;
    let _ = guard.report(EventKind::Planned, |with_values| {
        let plan = Some(describe_plan(&steps, with_values));
        (Subject::default(), Details { plan, ..Details::default() })
    });
    Ok(())
}

pub(crate) fn check_permit(guard: &Guard, permit: &Permit) -> Result<PermitInfo, Error> {
    let unknown = || format!("this session has no tool named {:?}", shorten(&permit.tool));
    let granted = guard.tool(&permit.tool).ok_or_else(unknown).and_then(|tool| {
        let declaration = declaration(tool).ok_or("one of the tool's defaults panics")?;
        permit.grant(tool.info, declaration, tool.takes_permits(), guard.toolbox.type_path)
    });
    granted.map_err(invalid_permit)
}

pub(super) fn report_permit(guard: &Guard, kind: EventKind, permit: &PermitInfo) {
    let _ = guard.report(kind, |with_values| {
        let details = Details {
            permit_id: Some(permit.id.clone()),
            permit: Some(permit.allowance.describe(with_values)),
            // Whoever revokes a permit need not be who gave it.
            by: (kind == EventKind::Permitted).then(|| permit.by.clone()),
            ..Details::default()
        };
        (Subject { tool: permit.tool(), ..Subject::default() }, details)
    });
}

pub(super) fn invalid_permit(why: String) -> Error {
    Error::new(ErrorKind::InvalidPermit, format!("the permit cannot be given: {why}"))
}
