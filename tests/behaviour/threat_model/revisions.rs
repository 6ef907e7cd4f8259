//! Files of each revision of the format. Users have committed files like these, so never
//! regenerate them.

use guarded_tools::{ThreatModel, agent};
use serde_json::{Value, json};

use crate::studio::Studio;
use crate::support::{against, assert_has, json, under, with_switch};
use crate::workbench::{Workbench, read_file, run_command, update_contact, write_file};

const FIRST_JSON: &str = include_str!("fixtures/v1-workbench.json");
const FIRST_REPORT: &str = include_str!("fixtures/v1-workbench.md");

#[agent(
    name = "Workbench",
    permissions = "read:files, write:files, execute:shell, write:crm",
    external_data = true,
    tools(read_file, write_file, run_command, update_contact),
    accept_risk(write_file = "git can undo it", run_command = "a sandbox")
)]
struct Wider;

#[test]
fn a_first_revision_passes_though_its_chains_and_findings_were_corrected() {
    let (first, now) = (FIRST_JSON.parse::<Value>().unwrap(), json::<Workbench>());
    assert_ne!(first["chains"], now["chains"]);
    assert_eq!(first["findings"][0]["subject"], "phone");
    assert_eq!(now["findings"][0]["rule"], "waived_write_then_execute");
    with_switch("", || {
        against::<Workbench>("model.json", FIRST_JSON).unwrap();
        against::<Workbench>("model.md", FIRST_REPORT).unwrap();
    });
}

#[test]
fn a_first_revision_catches_a_widening_and_names_nothing_else() {
    with_switch("", || {
        let message = against::<Wider>("model.json", FIRST_JSON).unwrap_err();
        assert_eq!(
            under("Wider:", &message),
            "  - `run_command`: approval waived, because \"a sandbox\"\n  \
             - new finding on `run_command`: Approval is waived, so external data can choose what \
             this tool executes."
        );
        assert!(!message.contains("Changed:") && !message.contains("Narrower:"), "{message}");

        let diff = against::<Wider>("model.md", FIRST_REPORT).unwrap_err();
        assert_has(&diff, "An earlier release wrote the file");
        assert_has(&diff, "Risk accepted: a sandbox");
    });
}

#[test]
fn a_first_revision_cannot_be_edited_unnoticed() {
    with_switch("", || {
        let mut file: Value = FIRST_JSON.parse().unwrap();
        file["chains"][0]["sinks"]["write_file"] = json!("approval_always");
        assert_has(&against::<Workbench>("model.json", file.to_string()).unwrap_err(), "`chains`");
        let report = FIRST_REPORT.replace("**No approval.**", "Safe.");
        assert_has(&against::<Workbench>("model.md", report).unwrap_err(), "Safe.");
    });
}

#[test]
fn files_of_revision_2_pass() {
    with_switch("", || {
        against::<Studio>("model.json", include_str!("fixtures/v1-revision-2.json")).unwrap();
        against::<Studio>("model.md", include_str!("fixtures/v1-revision-2.md")).unwrap();
    });
}

#[test]
fn no_key_of_revision_2_can_be_removed_unnoticed() {
    fn keys(value: &Value, at: &str, found: &mut Vec<(String, String)>) {
        match value {
            Value::Array(items) => {
                items.iter().zip(0..).for_each(|(item, i)| keys(item, &format!("{at}/{i}"), found));
            }
            Value::Object(entries) => {
                for (key, item) in entries.iter().filter(|(_, item)| !item.is_null()) {
                    found.push((at.to_owned(), key.clone()));
                    keys(item, &format!("{at}/{key}"), found);
                }
            }
            _ => {}
        }
    }
    with_switch("", || {
        let (model, mut places) =
            (json::<Studio>(), vec![(String::new(), "sub_agents".to_owned())]);
        for part in ["agent", "tools", "sub_agents", "chains"] {
            keys(&model[part], &format!("/{part}"), &mut places);
        }
        assert!(places.len() > 200);
        for (at, key) in places {
            let mut file = model.clone();
            file.pointer_mut(&at).unwrap().as_object_mut().unwrap().remove(&key);
            assert!(against::<Studio>("model.json", file.to_string()).is_err(), "{at}/{key}");
        }
    });
}

#[test]
fn a_newer_revision_fails_and_is_not_overwritten() {
    with_switch("overwrite", || {
        let model = ThreatModel::of::<Studio>();
        for (name, text) in [
            ("model.json", model.to_json().replace("\"revision\": 2", "\"revision\": 99")),
            ("model.md", model.to_markdown().replace("revision 2", "revision 99")),
        ] {
            assert_has(&against::<Studio>(name, text).unwrap_err(), "revision 99, which is newer");
        }
    });
}
