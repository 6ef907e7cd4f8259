//! The guard that the report names is the one that a session applies.

#![allow(dead_code)]

use guarded_tools::{Delegate, Permit, Session, Status, agent, block_on, tool};

use crate::studio::Studio;
use crate::support::{answer, assert_has, found, json, report};

/// Whether the call waits for a human, in a session that has seen external data or not.
fn asks(tool: &str, arguments: &str, exposed: bool) -> bool {
    let builder = Session::builder(Studio::new());
    let session = if exposed { builder.assume_external_data() } else { builder }.build();
    let status = block_on(session.call(tool, arguments)).status();
    assert!(matches!(status, Status::Pending | Status::Done), "{tool}: {status:?}");
    status == Status::Pending
}

#[test]
fn each_guard_is_what_a_session_does() {
    let chains = &json::<Studio>()["chains"];
    for (tool, arguments, guard, expected) in [
        ("define", r#"{"word": "kern"}"#, "approval_after_external_data", [false, true]),
        ("tag", "{}", "waived", [false, false]),
        ("run_command", r#"{"command": "git status"}"#, "waived_on_condition", [false, false]),
        ("run_command", r#"{"command": "git push"}"#, "waived_on_condition", [true, true]),
        ("research", r#"{"question": "Why?"}"#, "approval_after_external_data", [false, true]),
        ("refund", r#"{"cents": 1}"#, "approval_or_permit", [true, true]),
        ("close_account", "{}", "approval_always", [true, true]),
    ] {
        let named = [0, 1].into_iter().find_map(|chain| chains[chain]["sinks"][tool].as_str());
        assert_eq!(named, Some(guard), "{tool}");
        assert_eq!([false, true].map(|exposed| asks(tool, arguments, exposed)), expected, "{tool}");
    }
}

#[test]
fn a_command_asks_in_an_agent_without_external_data_too() {
    #[tool(permissions = "execute", irreversible = false, external_data = false)]
    fn build() {}
    #[agent(permissions = "execute", tools(build))]
    struct Builder;

    let guard = "For `build`, which executes: A human approves every call that fits no permit.";
    assert_has(&report::<Builder>(), guard);
    assert_eq!(block_on(Session::new(Builder).call("build", "{}")).status(), Status::Pending);
}

#[test]
fn only_the_tool_that_the_report_names_takes_a_permit() {
    assert_eq!(answer::<Studio>("Which irreversible tools can a permit cover?"), "`refund`");
    let session = Session::new(Studio::new());
    let permit = |permit: Permit| block_on(session.permit(permit.times(1).by("ada")));
    permit(Permit::new("close_account")).unwrap_err();
    permit(Permit::new("refund").at_most("cents", 10)).unwrap();
    assert_eq!(block_on(session.call("refund", r#"{"cents": 1}"#)).status(), Status::Done);

    let report = report::<Studio>();
    assert!(!report.contains("Nothing can waive that"), "{report}");
    assert_has(&report, "- `refund`: finance clears small refunds");
}

#[test]
fn the_summary_has_all_that_runs_unasked() {
    assert_eq!(
        answer::<Studio>("Which of them run without approval?"),
        "`Researcher.fetch`, `tag`; if a condition holds, `run_command`"
    );
}

#[test]
fn a_sub_agents_tools_have_findings_too() {
    #[tool(permissions = "write:wiki", irreversible = false, external_data = false)]
    fn edit() {}
    #[agent(permissions = "write:wiki", tools(edit))]
    struct Editor;
    #[tool(
        permissions = "write:wiki",
        irreversible = false,
        external_data = false,
        data_scope = "session"
    )]
    fn tidy(#[context] _editor: &Delegate<Editor>) {}
    #[agent(permissions = "write:wiki", tools(tidy))]
    struct Gardener(Delegate<Editor>);

    assert_eq!(found::<Gardener>("sink_without_authorize"), ["high Editor.edit"]);
}

#[test]
fn the_report_says_what_rests_on_an_authors_word() {
    let report = report::<Studio>();
    for part in [
        "**No approval if `is_read_only` holds.** In any session, a human approves any other call.",
        "**open** (users name their tags)",
        "its own code, with **ambient** `network`",
        "the toolset `Billing`",
        "What it does with `self` is its author's word.",
        "**another party's MCP server**, imported as `Tracker`",
    ] {
        assert_has(&report, part);
    }
    assert_eq!(found::<Studio>("open_argument"), ["medium tag tags", "medium tag extra"]);
}

#[test]
fn the_report_has_a_sub_agents_sinks_and_waivers() {
    let report = report::<Studio>();
    assert_has(&report, "| `Researcher` | `research` | read `web` | `Researcher.fetch` | yes |");
    assert_has(&report, "**No approval.** Risk accepted: it is told no secret");
    assert_eq!(found::<Studio>("waived_destination"), ["high Researcher.fetch url"]);
}
