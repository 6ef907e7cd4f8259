//! What `assert_matches` says when declarations change.

#![allow(dead_code, unused_variables)]

use guarded_tools::{Agent, ThreatModel};
use serde_json::{Value, json};

use crate::shop::Shop;
use crate::support::{against, assert_has, json, with_switch};

mod before {
    use guarded_tools::{agent, tool};

    #[tool(permissions = "read:crm", irreversible = false, external_data = true)]
    pub fn read_contact(#[arg(max_len = 32)] id: String) {}

    #[tool(permissions = "write:crm", irreversible = false, external_data = false,
           data_scope = "session", authorize = may_edit)]
    pub fn update_contact(#[arg(max_len = 32)] id: String, #[arg(max_len = 500)] note: String) {}

    fn may_edit(_: &UpdateContactInput) -> bool {
        true
    }

    #[agent(
        permissions = "read:crm, write:crm",
        external_data = true,
        tools(read_contact, update_contact)
    )]
    pub struct Support;
}

mod reordered {
    use guarded_tools::agent;

    use super::before::{read_contact, update_contact};

    #[agent(
        permissions = "write:crm, read:crm",
        external_data = true,
        tools(update_contact, read_contact)
    )]
    pub struct Support;
}

mod after {
    use guarded_tools::{agent, tool};

    use super::before::read_contact;

    /// Edits.
    #[tool(
        permissions = "write:crm",
        irreversible = false,
        external_data = false,
        data_scope = "session"
    )]
    pub fn update_contact(
        #[arg(max_len = 16)] id: String,
        #[arg(max_len = 5000)] note: String,
        owner_id: u32,
    ) {
    }

    #[tool(permissions = "pay:cards", irreversible = true, external_data = false)]
    pub fn refund() {}

    #[agent(
        permissions = "read:crm, write:crm, pay:cards",
        irreversible = true,
        external_data = true,
        tools(read_contact, update_contact, refund)
    )]
    pub struct Support;
}

fn changes<Old: Agent, New: Agent>() -> String {
    against::<New>("model.json", ThreatModel::of::<Old>().to_json()).unwrap_err()
}

#[test]
fn changes_come_in_words_with_widenings_first() {
    with_switch("", || {
        let expected = r#"
Wider:
  - new sink `refund`, reachable from `read_contact`; it has `pay:cards`
  - `update_contact`: `authorize` removed
  - `update_contact` gained the argument `owner_id`
  - `update_contact`, argument `note`: limit raised from 500 to 5000
  - the agent gained the permission `pay:cards`
  - the agent: `irreversible` added
  - new finding on `refund`: It can reach any user's data, and no `authorize` check says that this user may.
Changed:
  - `update_contact`: description changed from "Update contact" to "Edits."
Narrower:
  - `update_contact`, argument `id`: limit lowered from 32 to 16
"#;
        assert_has(&changes::<before::Support, after::Support>(), expected);
    });
}

#[test]
fn narrowing_fails_too() {
    with_switch("", || {
        let message = changes::<after::Support, before::Support>();
        let (_, narrower) = message.split_once("Narrower:").unwrap();
        for change in [
            "tool `refund` removed",
            "`authorize` added",
            "lost the argument `owner_id`",
            "mended finding",
        ] {
            assert_has(narrower, change);
        }
    });
}

#[test]
fn order_and_module_change_nothing() {
    let (a, b) = (ThreatModel::of::<before::Support>(), ThreatModel::of::<reordered::Support>());
    assert_eq!((a.to_json(), a.to_markdown()), (b.to_json(), b.to_markdown()));
}

#[test]
fn markdown_shows_only_the_lines_that_differ() {
    with_switch("", || {
        let report = ThreatModel::of::<before::Support>().to_markdown();
        let diff = against::<after::Support>("model.md", report).unwrap_err();
        assert_has(&diff, "  ## 1. Inventory\n- | `update_contact` |");
        let line = |sign, part| diff.lines().any(|l| l.starts_with(sign) && l.contains(part));
        assert!(line('-', "up to 500 characters") && line('+', "up to 5000 characters"), "{diff}");
        assert!(!diff.contains("Read contact"), "{diff}");
    });
}

#[test]
fn a_report_edited_by_hand_fails() {
    with_switch("", || {
        let report = ThreatModel::of::<Shop>().to_markdown().replace("**No approval.**", "Safe.");
        assert_has(&against::<Shop>("shop.md", report).unwrap_err(), "Safe.");
    });
}

/// The widenings from a committed file in which the tool, or its argument, had `key: value`.
fn wider(tool: &str, argument: Option<&str>, key: &str, value: Value) -> String {
    fn named<'a>(list: &'a mut Value, name: &str) -> &'a mut Value {
        list.as_array_mut().unwrap().iter_mut().find(|item| item["name"] == name).unwrap()
    }
    let mut file = json::<Shop>();
    let tool = named(&mut file["tools"], tool);
    match argument {
        Some(name) => named(&mut tool["arguments"], name)[key] = value,
        None => tool[key] = value,
    }
    let message = against::<Shop>("shop.json", file.to_string()).unwrap_err();
    let section = message.lines().skip_while(|line| *line != "Wider:").skip(1);
    section.take_while(|line| line.starts_with("  - ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_lost_guard_of_a_tool_is_a_widening() {
    with_switch("", || {
        for (tool, key, was, words) in [
            ("run_report", "accepted_risk", json!(null), "approval waived, because \"reports hold"),
            ("annotate", "irreversible", json!(true), "`irreversible` removed"),
            ("purge", "irreversible", json!(false), "`purge` is now irreversible"),
            ("stock", "reads_external_data", json!(true), "its output is now trusted"),
            (
                "purge",
                "reads_external_data",
                json!(false),
                "new source `purge`, which can steer `annotate`",
            ),
            ("annotate", "data_scope", json!("session"), "now reaches all users' data"),
            (
                "annotate",
                "permissions",
                json!(["write:shop:notes"]),
                "gained the permission `write:shop`",
            ),
            ("purge", "preview", json!(true), "`preview` removed"),
            ("purge", "capabilities", json!([]), "gained the capability `Orders`"),
            ("run_report", "arguments", json!([]), "data can now leave through `run_report`"),
        ] {
            assert_has(&wider(tool, None, key, was), words);
        }
        assert_eq!(wider("annotate", None, "permissions", json!(["write"])), "");
        assert!(!wider("refund", None, "arguments", json!([])).contains("lines[]"));
    });
}

#[test]
fn each_lost_rule_of_an_argument_is_a_widening() {
    with_switch("", || {
        for (tool, argument, key, was, words) in [
            ("refund", "lines[].quantity", "min", json!("10"), "minimum lowered from 10 to 1"),
            ("refund", "lines", "max", json!("3"), "limit raised from 3 to 20"),
            ("refund", "lines[].sku", "pattern", json!("A"), "pattern changed from `A`"),
            ("refund", "method", "values", json!(["original"]), "gained the value `transfer`"),
            ("find_orders", "score", "max", json!("0.05"), "limit raised from 0.05 to 0.1"),
            ("find_orders", "query", "max", json!("80"), "limit of 80 removed"),
            ("find_orders", "query", "type", json!("enum"), "type changed from choice to text"),
            ("find_orders", "query", "parsed_as", json!("Uuid"), "parsed type `Uuid` removed"),
            ("find_orders", "query", "check", json!(true), "`check` removed"),
            ("annotate", "callback_url", "destination", json!(true), "`destination` removed"),
            ("annotate", "note", "required", json!(true), "now optional"),
        ] {
            assert_has(&wider(tool, Some(argument), key, was), words);
        }
    });
}
