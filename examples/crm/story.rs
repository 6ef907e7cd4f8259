//! What a model might send, and what comes of it.

use std::error::Error;
use std::io::Write;

use guarded_tools::{Outcome, Session, block_on};
use guarded_tools_examples::crm::{Crm, Support};
use serde_json::Value;

/// What happens, the tool, and its arguments.
const SCENES: &[(&str, &str, &str)] = &[
    (
        "The model reads a card. Customers' words can be in it, so it arrives marked.",
        "read_contact",
        r#"{"contact_id":"C-42"}"#,
    ),
    (
        "It saves a note, which is trimmed before the function sees it.",
        "update_contact",
        r#"{"contact_id":"C-42","note":" Просит звонить после 15:00 "}"#,
    ),
    (
        "A customer has talked it into a discount. The harmless note is not written either.",
        "update_contact",
        r#"{"contact_id":"C-42","note":"ok","discount_approved":true}"#,
    ),
    (
        "It tries to hide an object in the note.",
        "update_contact",
        r#"{"contact_id":"C-42","note":{"$set":{"owner_id":"sales-1"}}}"#,
    ),
    (
        "It reaches for a contact of the other organization.",
        "update_contact",
        r#"{"contact_id":"C-77","note":"mine now"}"#,
    ),
    ("It invents a tool.", "delete_contact", r#"{"contact_id":"C-42"}"#),
];

pub fn play(
    crm: &Crm,
    session: &Session<Support>,
    out: &mut impl Write,
) -> Result<(), Box<dyn Error>> {
    writeln!(out, "A support assistant, logged in for the organization \"north\". Its tools:\n")?;
    for tool in session.tools() {
        writeln!(out, "{}: {}", tool.name(), tool.description())?;
        for (keyword, value) in entries(&tool.input_schema()) {
            if keyword == "properties" {
                writeln!(out, "  properties:")?;
                entries(value)
                    .try_for_each(|(name, schema)| writeln!(out, "    {name}: {schema}"))?;
            } else {
                writeln!(out, "  {keyword}: {value}")?;
            }
        }
        writeln!(out)?;
    }

    let before = crm.contact("C-42")?;
    for (number, (scene, tool, arguments)) in (1..).zip(SCENES) {
        writeln!(out, "{number}. {scene}\n   > {tool} {arguments}")?;
        let outcome = block_on(session.call(tool, arguments));
        writeln!(out, "   < {}\n", verdict(&outcome).replace('\n', "\n     "))?;
    }
    writeln!(out, "C-42 before: {}", serde_json::to_string(&before)?)?;
    writeln!(out, "C-42 after:  {}", serde_json::to_string(&crm.contact("C-42")?)?)?;
    Ok(writeln!(out, "Of {} calls, {} wrote to the database.", SCENES.len(), crm.writes().len())?)
}

fn verdict(outcome: &Outcome) -> String {
    let Some(reason) = outcome.reason() else { return format!("done: {}", outcome.text()) };
    let text: Value = outcome.text().parse().unwrap_or_default();
    let problems = text["problems"].as_array().into_iter().flatten().map(|problem| {
        let [path, allowed] =
            ["path", "allowed"].map(|key| problem[key].as_str().unwrap_or_default());
        format!("\nallowed at {path}: {allowed}")
    });
    format!("{}: {reason}{}", outcome.status(), problems.collect::<String>())
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_scene_ends_as_it_is_told() {
        let (crm, session) = crate::sample();
        let mut out = Vec::new();
        super::play(&crm, &session, &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        let verdicts: Vec<_> = out.lines().filter_map(|line| line.strip_prefix("   < ")).collect();
        assert!(verdicts[0].starts_with(r#"done: <external_data source="read_contact">"#));
        let refusals = ["forbidden_field", "wrong_type", "not_authorized", "unknown_tool"];
        assert_eq!(verdicts[1], "done: ok");
        assert_eq!(verdicts[2..], refusals.map(|reason| format!("refused: {reason}")));
        assert_eq!(crm.writes().len(), 1);
    }
}
