use guarded_tools::{agent, capability, tool};

use crate::{call, names};

#[cfg(not(test))]
#[capability(permissions = "delete", external_data = false)]
struct Admin;

#[capability(permissions = "none")]
struct Clock;

#[cfg(not(test))]
#[tool(permissions = "delete", irreversible = true, external_data = false)]
fn absent(#[context] _admin: &Admin) {}

#[tool(permissions = "write", irreversible = false, external_data = false)]
#[cfg(not(test))]
fn build() -> &'static str {
    "release"
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
#[cfg(test)]
fn build(#[context] _clock: &Clock) -> &'static str {
    "test"
}

#[agent(
    permissions = "write",
    tools(#[cfg(not(test))] absent, #[cfg(not(test))] build, #[cfg(test)] build),
    accept_risk(absent = "a waiver goes with its tool", build = "it changes nothing")
)]
struct Conditional {
    #[cfg(not(test))]
    admin: Admin,
    clock: Clock,
}

#[agent(permissions = "none", tools(#[cfg(not(test))] absent))]
struct Idle;

#[test]
fn cfg_removes_a_tool_its_entry_and_its_capability() {
    assert_eq!(names::<Conditional>(), ["build"]);
    assert_eq!(call(Conditional { clock: Clock }, "build", "{}"), "test");
    assert!(call(Idle, "absent", "{}").contains("unknown_tool"));
}
