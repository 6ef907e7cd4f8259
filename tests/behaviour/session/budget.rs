//! A budget across sessions, which no permit can keep.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;

use guarded_tools::{Permit, Session, ToolError, agent, block_on, capability, tool};

#[capability(permissions = "pay", irreversible = true, external_data = false)]
struct Till {
    spent: AtomicU32,
    /// Holds each call after its `authorize` until all four have got that far.
    line: Barrier,
}

const BUDGET: u32 = 500;

impl Till {
    /// Checks and spends in one step.
    fn pay_within_budget(&self, cents: u32) -> Result<(), ToolError> {
        let spend = |spent: u32| spent.checked_add(cents).filter(|total| *total <= BUDGET);
        let spent = self.spent.fetch_update(SeqCst, SeqCst, spend);
        spent.map(drop).map_err(|_| ToolError::visible("today's budget is used up"))
    }
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn in_capability(#[context] till: &Till, cents: u32) -> Result<(), ToolError> {
    till.line.wait();
    till.pay_within_budget(cents)
}

#[tool(permissions = "pay", irreversible = true, external_data = false, authorize = has_room)]
fn in_authorize(#[context] till: &Till, cents: u32) {
    till.line.wait();
    till.spent.fetch_add(cents, SeqCst);
}

fn has_room(till: &Till, input: &InAuthorizeInput) -> bool {
    till.spent.load(SeqCst) + input.cents <= BUDGET
}

#[agent(
    permissions = "pay",
    irreversible = true,
    tools(in_capability, in_authorize),
    allow_permits(in_capability = "a test", in_authorize = "a test")
)]
struct Clerk(Arc<Till>);

fn four_sessions_spend(tool: &str) -> u32 {
    let till = Arc::new(Till { spent: 0.into(), line: Barrier::new(4) });
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let session = Session::new(Clerk(till.clone()));
                let permit = Permit::new(tool).total("cents", BUDGET).times(9).by("finance");
                block_on(session.permit(permit)).unwrap();
                block_on(session.call(tool, r#"{"cents": 200}"#))
            });
        }
    });
    till.spent.load(SeqCst)
}

#[test]
fn a_capability_keeps_the_budget_and_authorize_races() {
    assert_eq!(four_sessions_spend("in_capability"), 400);
    assert_eq!(four_sessions_spend("in_authorize"), 800);
}
