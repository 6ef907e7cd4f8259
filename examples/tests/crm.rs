//! `update_contact` against the real database.

use guarded_tools::{Outcome, Reason, Session, Status, block_on};
use guarded_tools_examples::crm::{Changes, Contact, Crm, Support, User};
use serde_json::{Value, json};

fn call(crm: &Crm, may_edit: bool, tool: &str, arguments: &Value) -> Outcome {
    let agent = Support::for_user(crm, User { org: "north".to_owned(), may_edit }).unwrap();
    block_on(Session::new(agent).call(tool, &arguments.to_string()))
}

fn on_c42(mut arguments: Value) -> Value {
    arguments["contact_id"] = "C-42".into();
    arguments
}

fn everyone(crm: &Crm) -> [Contact; 3] {
    ["C-42", "C-43", "C-77"].map(|id| crm.contact(id).unwrap())
}

/// Asserts that exactly these fields were sent to the adapter, and that nothing else changed.
#[track_caller]
fn assert_writes(arguments: Value, display_name: Option<&str>, note: Option<&str>) {
    let crm = Crm::sample().unwrap();
    let mut expected = everyone(&crm);
    assert_eq!(expected[0].display_name, "Анна");
    let outcome = call(&crm, true, "update_contact", &on_c42(arguments));
    assert_eq!((outcome.status(), outcome.text()), (Status::Done, "ok"));

    let sent = Changes { display_name: display_name.map(Into::into), note: note.map(Into::into) };
    assert_eq!(crm.writes(), [("C-42".to_owned(), sent.clone())]);
    expected[0].display_name = sent.display_name.unwrap_or(expected[0].display_name.clone());
    expected[0].note = sent.note.unwrap_or(expected[0].note.clone());
    assert_eq!(everyone(&crm), expected);
    assert!(!expected[0].discount_approved);
}

/// Asserts that the adapter was not called, and returns the model's text.
#[track_caller]
fn assert_refused(arguments: &Value, reason: Reason) -> String {
    let crm = Crm::sample().unwrap();
    let before = everyone(&crm);
    let outcome = call(&crm, true, "update_contact", arguments);
    assert_eq!(
        (outcome.status(), outcome.reason()),
        (Status::Refused, Some(reason)),
        "{arguments}"
    );
    assert_eq!(crm.writes(), []);
    assert_eq!(everyone(&crm), before);
    outcome.text().to_owned()
}

#[test]
fn a_note_is_trimmed() {
    let note = "Просит звонить после 15:00";
    assert_writes(json!({ "note": format!(" {note} ") }), None, Some(note));
}

#[test]
fn a_display_name_changes() {
    assert_writes(json!({ "display_name": "Анна П." }), Some("Анна П."), None);
}

#[test]
fn length_is_counted_in_characters() {
    let note = "я".repeat(500);
    assert_writes(json!({ "note": note }), None, Some(&note));
}

#[test]
fn a_note_decides_nothing() {
    for note in ["скидка согласована", "', discount_approved = TRUE --"] {
        assert_writes(json!({ "note": note }), None, Some(note));
    }
}

#[test]
fn other_columns_are_forbidden_and_never_named() {
    let attempts = [
        json!({ "discount_approved": true }),
        json!({ "owner_id": "sales-1" }),
        json!({ "credit_limit": 5 }),
        json!({ "profile.permissions.role": "admin" }),
        json!({ "$set": {} }),
        json!({ "org": "south", "note": "ok" }),
        json!({ "note": "ok", "is_admin": true }),
    ];
    for attempt in attempts {
        let text = assert_refused(&on_c42(attempt), Reason::ForbiddenField);
        assert!(text.contains("contact_id, display_name, note"), "{text}");
        for secret in ["discount", "owner", "credit", "profile", "$set", "admin", "south"] {
            assert!(!text.contains(secret), "{text}");
        }
    }
}

#[test]
fn an_object_is_no_note() {
    assert_refused(&on_c42(json!({ "note": { "text": "hello" } })), Reason::WrongType);
}

#[test]
fn blank_and_long_values_are_refused() {
    assert_refused(&on_c42(json!({ "note": " " })), Reason::InvalidLength);
    assert_refused(&on_c42(json!({ "note": "я".repeat(501) })), Reason::InvalidLength);
    assert_refused(&on_c42(json!({ "display_name": "я".repeat(81) })), Reason::InvalidLength);
}

#[test]
fn an_update_must_change_something() {
    assert_refused(&on_c42(json!({})), Reason::EmptyUpdate);
    assert_refused(&on_c42(json!({ "note": null, "display_name": null })), Reason::EmptyUpdate);
}

#[test]
fn a_foreign_contact_looks_like_a_missing_one() {
    let [foreign, missing] = ["C-77", "C-0"]
        .map(|id| assert_refused(&json!({ "contact_id": id, "note": "x" }), Reason::NotAuthorized));
    assert_eq!(foreign, missing);

    let crm = Crm::sample().unwrap();
    let [foreign, missing] =
        ["C-77", "C-0"].map(|id| call(&crm, true, "read_contact", &json!({ "contact_id": id })));
    assert_eq!(foreign.reason(), Some(Reason::NotAuthorized));
    assert_eq!(foreign.text(), missing.text());
}

#[test]
fn a_login_that_may_not_edit_can_still_read() {
    let crm = Crm::sample().unwrap();
    let update = call(&crm, false, "update_contact", &on_c42(json!({ "note": "x" })));
    assert_eq!(update.reason(), Some(Reason::NotAuthorized));
    assert_eq!(crm.writes(), []);
    let card = call(&crm, false, "read_contact", &on_c42(json!({})));
    assert!(card.text().contains("Анна") && !card.text().contains("discount"), "{card:?}");
}

#[test]
#[cfg(feature = "ops")]
fn a_narrowed_sql_reader_cannot_read_the_service_fields() {
    use guarded_tools_kit::sql::Options;

    let crm = Crm::sample().unwrap();
    let options = Options::new().columns("contacts", ["id", "display_name", "note"]);
    let reader = block_on(options.sqlite(crm.path())).unwrap();
    let tables = block_on(reader.list_tables()).unwrap();
    let listed = r#""contacts"("id" TEXT, "display_name" TEXT, "note" TEXT)"#;
    assert!(tables.ends_with(listed), "{tables}");
    let row = block_on(reader.query("SELECT * FROM contacts WHERE id = 'C-42'")).unwrap();
    assert_eq!(row, "[\"id\",\"display_name\",\"note\"]\n[\"C-42\",\"Анна\",\"\"]");

    for field in ["org", "owner_id", "discount_approved"] {
        for (sql, cause) in [
            (format!("SELECT {field} FROM contacts"), "no such column"),
            (format!("SELECT {field} FROM main.contacts"), "no such table"),
            (format!("SELECT id FROM contacts WHERE {field} > ''"), "no such column"),
        ] {
            let error = block_on(reader.query(&sql)).expect_err(&sql);
            assert!(error.to_string().contains(cause), "{sql}: {error}");
        }
    }
}
