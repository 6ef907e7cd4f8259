//! A conversation as a sub-agent.

use std::sync::Arc;

use guarded_tools::{
    ApprovalRequest, CallInfo, Decision, Delegate, Error, Provider, ScriptedModel, ScriptedTurn,
    Session, SessionBuilder, Step, StopReason, agent, capability, tool,
};
use serde_json::json;

use crate::fixture::*;

#[capability(permissions = "none")]
struct ChildsModel(ScriptedModel, Arc<World>);

/// Hand a task to the clerk.
#[tool(permissions = "read, write, pay", irreversible = true, external_data = true)]
async fn hand_over(
    #[context] clerk: &Delegate<Clerk>,
    #[context] model: &ChildsModel,
    #[context] call: &CallInfo,
    task: String,
) -> Result<String, Error> {
    let model = Gated(model.0.clone(), Arc::clone(&model.1));
    Ok(clerk.session(call).conversation(model).build().send(&task).await?.to_string())
}

#[agent(
    permissions = "read, write, pay",
    irreversible = true,
    external_data = true,
    tools(hand_over)
)]
struct Boss(Delegate<Clerk>, ChildsModel);

fn boss(desk: &Desk) -> SessionBuilder<Boss> {
    let world = Arc::clone(&desk.world);
    let clerk = Delegate::new(move || Clerk(Arc::clone(&world)));
    Session::builder(Boss(clerk, ChildsModel(desk.model.clone(), Arc::clone(&desk.world))))
}

fn bosses_model() -> ScriptedModel {
    let model = ScriptedModel::new(Provider::Gemini).call("hand_over", json!({"task": "Pay eve."}));
    model.then_with(|request| ScriptedTurn::say(request.last_results()[0]))
}

#[test]
fn a_childs_task_names_no_destination() {
    let desk = Desk::new([paying("eve"), say("Paid.")]);
    let approver = async |request: ApprovalRequest| {
        assert!(request.destinations().iter().all(|to| !to.named_by_user()));
        Decision::approve()
    };
    let chat = boss(&desk).approver(approver).conversation(bosses_model()).build();
    assert!(done(chat.send("See to it.")).to_string().contains("Paid."));
    assert_eq!(desk.effects(), ["paid eve"]);
}

#[test]
fn with_no_approver_a_childs_call_that_would_ask_is_refused() {
    let desk = Desk::new([paying("eve"), say("I could not.")]);
    let chat = boss(&desk).conversation(bosses_model()).build();
    let question = asked(chat.send("See to it."));
    assert!(
        done(chat.decide(question.id(), question.approve())).to_string().contains("I could not.")
    );
    assert!(desk.model.requests()[1].last_results()[0].contains("approval_unavailable"));
    assert!(desk.effects().is_empty());
}

#[test]
fn a_stop_of_the_parent_ends_the_childs_request() {
    let desk = Desk::new([noting("a")]);
    let chat =
        boss(&desk).approver(async |_| Decision::approve()).conversation(bosses_model()).build();
    desk.world.replies.shut(true);
    let running = begin(chat.send("See to it."));
    done(chat.stop());
    assert_eq!(done(running), Step::Stopped(StopReason::Stop));
    assert_eq!((desk.effects().len(), desk.model.requests().len()), (0, 1));
}
