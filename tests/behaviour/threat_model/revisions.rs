//! Files of each revision of the format. Users have committed files like these, so never
//! regenerate them.

use guarded_tools::ThreatModel;
use serde_json::Value;

use crate::notebook::Notebook;
use crate::shop::Shop;
use crate::studio::Studio;
use crate::support::{against, assert_has, json, under, with_switch};
use crate::workbench::Workbench;

const FIRST_JSON: &str = include_str!("fixtures/v1-workbench.json");
const FIRST_REPORT: &str = include_str!("fixtures/v1-workbench.md");

#[test]
fn a_first_revision_fails_with_the_leak_that_it_missed() {
    with_switch("", || {
        let message = against::<Workbench>("model.json", FIRST_JSON).unwrap_err();
        let wider = under("Wider:", &message);
        assert_has(&wider, "the `leak` path is new, and ends at `run_command`");
        assert_has(&wider, "new finding on `write_file`: Approval is waived");
        assert_has(&under("Narrower:", &message), "mended finding on `update_contact`");

        let diff = against::<Workbench>("model.md", FIRST_REPORT).unwrap_err();
        assert_has(&diff, "An earlier release wrote the file");
        assert_has(&diff, "+ | Through which could data leak? | `run_command` |");
    });
}

#[test]
fn a_first_revision_passes_if_its_conclusions_still_hold() {
    with_switch("", || {
        against::<Shop>("model.json", include_str!("fixtures/v1.json")).unwrap();
        // A report can be compared only as text, and this one has an earlier layout.
        let diff = against::<Shop>("model.md", include_str!("fixtures/v1.md")).unwrap_err();
        assert_has(&diff, "An earlier release wrote the file");
        assert_has(&diff, "No declaration has changed");
        let other = against::<Workbench>("model.md", include_str!("fixtures/v1.md")).unwrap_err();
        assert!(!other.contains("No declaration has changed"), "{other}");
    });
}

#[test]
fn revision_2_fails_with_the_readers_that_are_now_sinks() {
    with_switch("", || {
        let file = include_str!("fixtures/v1-revision-2.json");
        let message = against::<Studio>("model.json", file).unwrap_err();
        assert_has(&under("Wider:", &message), "new sink `define`");
        assert_has(&under("Wider:", &message), "new sink `search_issues`");
        assert_has(&under("Narrower:", &message), "mended finding on `define`: It is no sink");

        let diff = against::<Studio>("model.md", include_str!("fixtures/v1-revision-2.md"));
        assert_has(
            &diff.unwrap_err(),
            "+ | Which of those run without approval? | `Researcher.fetch`;",
        );
    });
}

#[test]
fn files_of_revision_3_pass() {
    with_switch("", || {
        against::<Notebook>("model.json", include_str!("fixtures/v1-revision-3.json")).unwrap();
        against::<Notebook>("model.md", include_str!("fixtures/v1-revision-3.md")).unwrap();
    });
}

#[test]
fn an_earlier_revision_passes_if_it_says_what_this_one_does() {
    with_switch("", || {
        let model = ThreatModel::of::<Shop>();
        let file = model.to_json().replace("\"revision\": 3", "\"revision\": 2");
        let report = model.to_markdown().replace("revision 3", "revision 2");
        assert!(file != model.to_json() && report != model.to_markdown());
        against::<Shop>("model.json", file).unwrap();
        against::<Shop>("model.md", report).unwrap();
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
            ("model.json", model.to_json().replace("\"revision\": 3", "\"revision\": 99")),
            ("model.md", model.to_markdown().replace("revision 3", "revision 99")),
        ] {
            assert_has(&against::<Studio>(name, text).unwrap_err(), "revision 99, which is newer");
        }
    });
}
