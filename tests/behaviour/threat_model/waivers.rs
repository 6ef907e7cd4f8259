//! What a waiver leads to, and how severe that is.

#![allow(dead_code, unused_variables)]

use guarded_tools::{agent, tool};

use crate::studio::{self, FetchInput, fetch, is_read_only};
use crate::support::{assert_has, found, report};
use crate::workbench::{Workbench, WriteFileInput, run_command, update_contact, write_file};

const WRITE_THEN_RUN: &str = "waived_write_then_execute";

#[test]
fn a_waived_write_beside_a_command_is_a_finding() {
    assert_eq!(found::<Workbench>(WRITE_THEN_RUN), ["high write_file"]);
    assert_has(
        &report::<Workbench>(),
        "even an approved call of `run_command` can run a file that nobody saw",
    );
}

#[test]
fn that_finding_needs_both_the_waiver_and_the_command() {
    #[agent(permissions = "write, execute", external_data = true, tools(write_file, run_command))]
    struct Asks;
    #[agent(
        permissions = "write",
        external_data = true,
        tools(write_file),
        accept_risk(write_file = "git")
    )]
    struct RunsNothing;

    assert_eq!(found::<Asks>(WRITE_THEN_RUN), [""; 0]);
    assert_eq!(found::<RunsNothing>(WRITE_THEN_RUN), [""; 0]);
}

#[test]
fn a_limited_write_or_one_to_no_file_is_less_severe() {
    fn is_note(input: &WriteFileInput) -> bool {
        input.path == "NOTES.md"
    }
    #[agent(
        permissions = "write, execute",
        external_data = true,
        tools(write_file, update_contact, run_command),
        accept_risk(write_file = "only notes" if is_note, update_contact = "it is logged")
    )]
    struct Careful;

    assert_eq!(found::<Careful>(WRITE_THEN_RUN), ["medium update_contact", "medium write_file"]);
}

#[test]
fn a_waived_fetch_is_high_only_if_nothing_limits_it() {
    #[tool(permissions = "read:web", irreversible = false, external_data = true, authorize = is_allowed)]
    fn fetch_allowed(#[arg(destination)] url: String) {}
    fn is_allowed(_: &FetchAllowedInput) -> bool {
        true
    }
    fn is_docs(input: &FetchInput) -> bool {
        input.url.starts_with("https://docs.example/")
    }
    #[agent(
        permissions = "read:web",
        external_data = true,
        tools(fetch, fetch_allowed),
        accept_risk(fetch = "no secrets", fetch_allowed = "an allow-list")
    )]
    struct Browser;
    #[agent(permissions = "read:web", external_data = true, tools(fetch), accept_risk(fetch = "docs" if is_docs))]
    struct Docs;

    assert_eq!(
        found::<Browser>("waived_destination"),
        ["high fetch url", "medium fetch_allowed url"]
    );
    assert_eq!(found::<Docs>("waived_destination"), ["medium fetch url"]);
    assert_has(&report::<Docs>(), "`is_docs`");
}

#[test]
fn a_condition_lowers_a_waived_command() {
    #[agent(
        permissions = "execute",
        external_data = true,
        tools(studio::run_command),
        accept_risk(run_command = "it only reads" if is_read_only)
    )]
    struct Careful;

    assert_eq!(found::<Careful>("waived_execute"), ["medium run_command"]);
}

#[test]
fn a_phone_is_a_recipient_only_where_something_is_delivered() {
    #[tool(permissions = "send:sms", irreversible = true, external_data = false)]
    fn text(phone: String) {}
    #[tool(permissions = "write:crm", irreversible = false, external_data = false)]
    fn subscribe(email: String, phone_number: String, webhook: String, iban: String) {}
    #[agent(
        permissions = "send, write",
        irreversible = true,
        tools(text, subscribe, update_contact)
    )]
    struct Crm;

    assert_eq!(
        found::<Crm>("unmarked_destination"),
        ["medium subscribe webhook", "medium subscribe iban", "medium text phone"]
    );
}
