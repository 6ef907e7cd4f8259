//! Which files pass, which fail, and which may be overwritten.

use std::fs;

use guarded_tools::ThreatModel;
use serde_json::{Value, json};

use crate::shop::Shop;
use crate::support::{against, assert_has, json, verdict, with_switch, with_variables};

fn both() -> [(&'static str, String); 2] {
    let model = ThreatModel::of::<Shop>();
    [("shop.json", model.to_json()), ("shop.md", model.to_markdown())]
}

fn newer() -> [(&'static str, String); 2] {
    let report = ThreatModel::of::<Shop>().to_markdown().replace("version 1", "version 2");
    [("shop.json", r#"{"version": 2, "tools": {}}"#.to_owned()), ("shop.md", report)]
}

fn edited(edit: impl FnOnce(&mut Value)) -> Result<(), String> {
    let mut file = json::<Shop>();
    edit(&mut file);
    against::<Shop>("shop.json", file.to_string())
}

#[test]
fn what_an_editor_or_a_checkout_does_is_no_difference() {
    with_switch("", || {
        for (name, text) in both() {
            against::<Shop>(name, &text).unwrap();
            against::<Shop>(name, text.replace('\n', "\r\n")).unwrap();
            against::<Shop>(name, text.trim_end()).unwrap();
            against::<Shop>(name, format!("\u{feff}{text}")).unwrap();
        }
    });
}

#[test]
fn the_order_of_keys_and_items_is_no_difference() {
    fn reverse(value: &mut Value) {
        match value {
            Value::Array(items) => {
                items.reverse();
                items.iter_mut().for_each(reverse);
            }
            Value::Object(entries) => {
                entries.values_mut().for_each(reverse);
                *entries = std::mem::take(entries).into_iter().rev().collect();
            }
            _ => {}
        }
    }
    with_switch("", || edited(reverse).unwrap());
}

#[test]
fn another_releases_wording_is_no_difference() {
    with_switch("", || {
        edited(|file| {
            file["findings"][0]["message"] = json!("In other words.");
            file["findings"][0]["mend"] = json!("Otherwise.");
        })
        .unwrap();
    });
}

#[test]
fn every_rule_counts_whichever_the_file_lists() {
    with_switch("", || {
        let message = edited(|file| (file["findings"], file["rules"]) = (json!([]), json!([])));
        assert_has(&message.unwrap_err(), "new finding on `run_report`");
        let message = edited(|file| file["findings"][0]["severity"] = json!("low"));
        assert_has(&message.unwrap_err(), "now high and not low, on `run_report`");
    });
}

#[test]
fn a_finding_or_a_chain_cannot_be_edited_away() {
    with_switch("", || {
        assert_has(
            &edited(|file| file["findings"] = json!([])).unwrap_err(),
            "new finding on `run_report`",
        );
        assert_has(&edited(|file| file["chains"] = json!([])).unwrap_err(), "`chains`");
    });
}

#[test]
fn no_fact_can_be_edited_unnoticed() {
    fn leaves(value: &Value, at: String, found: &mut Vec<String>) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                items
                    .iter()
                    .zip(0..)
                    .for_each(|(item, i)| leaves(item, format!("{at}/{i}"), found));
            }
            Value::Object(entries) => {
                entries.iter().for_each(|(key, item)| leaves(item, format!("{at}/{key}"), found));
            }
            _ => found.push(at),
        }
    }
    with_switch("", || {
        let mut pointers = Vec::new();
        for part in ["agent", "tools", "chains"] {
            leaves(&json::<Shop>()[part], format!("/{part}"), &mut pointers);
        }
        assert!(pointers.len() > 200);
        for pointer in pointers {
            let verdict = edited(|file| {
                let leaf = file.pointer_mut(&pointer).unwrap();
                *leaf = match &*leaf {
                    Value::Bool(flag) => json!(!flag),
                    Value::Number(_) => json!(7),
                    Value::Array(_) => json!(["other"]),
                    Value::String(text) if text == "session" => json!("all_users"),
                    Value::String(text) if text == "all_users" => json!("session"),
                    _ => json!("other"),
                };
            });
            assert!(verdict.is_err(), "{pointer}");
        }
    });
}

#[test]
fn a_missing_file_is_not_created() {
    with_switch("", || {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shop.json");
        let message = verdict::<Shop>(&path).unwrap_err();
        assert_has(&message, &format!("{} is missing", path.display()));
        assert_has(&message, "GUARDED_TOOLS=overwrite");
        assert!(!path.exists());
    });
}

#[test]
fn a_damaged_file_fails() {
    with_switch("", || {
        for (name, text) in both() {
            for damaged in ["", "[]", &text[..45], &format!("<<<<<<< HEAD\n{text}")] {
                assert_has(&against::<Shop>(name, damaged).unwrap_err(), "is damaged");
            }
            assert_has(&against::<Shop>(name, b"\xff\xfe").unwrap_err(), "UTF-8");
        }
        assert_has(&edited(|file| file["version"] = json!(0)).unwrap_err(), "no version 0");
        assert_has(
            &edited(|file| file["tools"][1] = file["tools"][0].clone()).unwrap_err(),
            "twice",
        );
    });
}

#[test]
fn a_newer_file_fails() {
    with_switch("", || {
        for (name, text) in newer() {
            assert_has(&against::<Shop>(name, text).unwrap_err(), "version 2, which is newer");
        }
    });
}

#[test]
fn another_extension_fails() {
    assert_has(&against::<Shop>("shop.yaml", "").unwrap_err(), "`.json` or `.md`");
}

#[test]
fn overwrite_creates_updates_and_mends() {
    with_switch("overwrite", || {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in both() {
            let path = folder.path().join("new/folder").join(name);
            for stale in [text.replace("500", "50"), format!("<<<<<<< HEAD\n{text}"), String::new()]
            {
                verdict::<Shop>(&path).unwrap();
                assert_eq!(fs::read_to_string(&path).unwrap(), text);
                fs::write(&path, stale).unwrap();
            }
            verdict::<Shop>(&path).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    });
}

#[test]
fn overwrite_spares_newer_files_and_other_documents() {
    with_switch("overwrite", || {
        for (name, text) in newer() {
            assert_has(&against::<Shop>(name, text).unwrap_err(), "newer");
        }
        let readme = "# Shop\n\nSee the guarded-tools threat model.\n";
        for (name, text) in [("README.md", readme), ("package.json", r#"{"version": "1.0.0"}"#)] {
            assert_has(&against::<Shop>(name, text).unwrap_err(), "is no threat model");
        }
    });
}

#[test]
fn overwrite_fails_in_ci_and_writes_nothing() {
    with_variables(&[("GUARDED_TOOLS", "overwrite"), ("CI", "true")], || {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in both() {
            for content in [text.replace("500", "50"), text] {
                assert_has(&against::<Shop>(name, content).unwrap_err(), "where `CI` is set");
            }
            let path = folder.path().join(name);
            assert_has(&verdict::<Shop>(&path).unwrap_err(), "where `CI` is set");
            assert!(!path.exists());
        }
    });
}

#[test]
fn a_mistyped_switch_fails() {
    with_switch("overwite", || {
        let [(name, text), _] = both();
        assert_has(&against::<Shop>(name, text).unwrap_err(), "`GUARDED_TOOLS` is `overwite`");
    });
}
