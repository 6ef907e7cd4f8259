//! A human's yes, given in advance.

use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, EventKind, Permit, Reason, Session, agent, block_on};
use serde_json::json;

use crate::fixture::reasons;
use crate::lab::Lab;
use crate::shop::*;

fn small_refunds() -> Permit {
    Permit::new("refund").at_most("cents", 50).total("cents", 120).any("to").times(10)
}

#[test]
fn small_refunds_run_and_large_ones_wait() {
    for desk in desks(|builder| builder) {
        let id = desk.permit(small_refunds());
        let ends = [50, 51, -1, 50, 21, 20, 1, 0]
            .map(|cents| desk.probe("refund", json!({ "cents": cents })));
        assert_eq!(ends, ["done", ASKS, ASKS, "done", ASKS, "done", ASKS, "done"]);
        assert_eq!(desk.probe("refund", json!({ "cents": 0, "to": "mallory" })), "not_authorized");

        let [left] = &block_on(desk.session().permits()).unwrap()[..] else { panic!() };
        assert_eq!(
            (left.id(), left.uses_left(), left.total_left("cents")),
            (&*id, Some(6), Some(json!(0)))
        );
        assert_eq!(left.to_string(), "refund, 6 times, `cents` at most 50, `cents` 0 in total");
        let approved = desk.events(EventKind::Approved);
        assert_eq!(approved.len(), 4);
        assert!(
            approved
                .iter()
                .all(|event| (event.by(), event.permit_id()) == (Some("ada"), Some(&id)))
        );
        assert_eq!(desk.events(EventKind::Permitted)[0].permit_id(), Some(&*id));
    }
}

#[test]
fn a_permit_ends_with_its_uses_its_time_or_its_revocation() {
    let mark = || json!({ "order": 1 });
    for desk in exposed_desks() {
        desk.permit(Permit::new("mark").times(2));
        assert_eq!(
            reasons(&desk.turn(&[mark_paid(), mark_paid(), mark_paid()])),
            ["done", "done", ASKS]
        );
        desk.permit(Permit::new("mark").lasts(Duration::ZERO));
        assert_eq!(desk.probe("mark", mark()), ASKS);

        let id = desk.permit(Permit::new("mark"));
        desk.hear("A permit outlasts this.");
        assert_eq!(desk.probe("mark", mark()), "done");
        block_on(desk.session().revoke(&id)).unwrap();
        assert_eq!(desk.probe("mark", mark()), ASKS);
        assert_eq!(
            block_on(desk.session().revoke(&id)).unwrap_err().kind(),
            ErrorKind::UnknownPermit
        );
        assert_eq!(desk.events(EventKind::Revoked).len(), 1);
        assert!(block_on(desk.session().permits()).unwrap().is_empty());
    }
    let desk = Desk::stored(|builder| builder.assume_external_data());
    desk.permit(Permit::new("mark"));
    desk.store.pass(Duration::from_secs(60 * 60));
    assert_eq!(desk.probe("mark", mark()), ASKS);
}

#[test]
fn a_call_that_needs_no_yes_uses_no_permit_and_a_declined_one_gets_none() {
    for desk in desks(|builder| builder) {
        desk.permit(Permit::new("mark").times(1));
        assert_eq!(desk.probe("mark", json!({ "order": 1 })), "done");
        assert_eq!(block_on(desk.session().permits()).unwrap()[0].uses_left(), Some(1));

        desk.decide(desk.turn(&[pay(5)]).approval().unwrap(), Decision::decline());
        desk.permit(small_refunds());
        assert_eq!(reasons(&desk.turn(&[pay(6), pay(5)])), ["done", "user_declined"]);
    }
}

#[test]
fn a_deploy_ends_the_permits_of_a_changed_tool_and_of_one_no_longer_allowed() {
    let desk = Desk::stored(|builder| builder.assume_external_data());
    desk.permit(small_refunds());
    desk.permit(Permit::new("save").any("path"));
    let agent = next::Renamed(desk.books.clone());
    let session = block_on(Session::builder(agent).open(desk.store.clone(), "s")).unwrap();
    for (tool, arguments) in [("refund", r#"{"cents":1}"#), ("save", r#"{"file":"a"}"#)] {
        assert_eq!(
            block_on(session.call(tool, arguments)).reason(),
            Some(Reason::ApprovalRequired)
        );
    }
    assert!(block_on(session.permits()).unwrap().is_empty() && desk.ran().is_empty());
}

#[test]
fn every_item_must_fit_and_absence_fits_only_where_it_is_named() {
    let ship = || Permit::new("ship").one_of("to", ["ann", "bob"]).absent("cc");
    let kilos = |kilos: &[f64]| json!({ "to": ["ann"], "parcels": kilos.iter().map(|k| json!({ "kilos": k })).collect::<Vec<_>>() });
    let cases = [
        (ship(), json!({ "to": ["bob", "ann"], "cc": [] }), true),
        (ship(), json!({ "to": ["ann", "eve"] }), false),
        (ship(), json!({ "to": ["Ann"] }), false),
        (ship(), json!({ "to": [] }), false),
        (ship(), json!({ "to": ["ann"], "cc": ["ann"] }), false),
        (ship().total("parcels[].kilos", 0.3), kilos(&[0.1, 0.1, 0.1]), true),
        (ship().total("parcels.kilos", 0.3), kilos(&[0.1, 0.2, 1e-300]), false),
        (ship().total("parcels.kilos", 1), kilos(&[2.0, -1.5]), false),
        (ship().total("parcels.kilos", 1), kilos(&[]), false),
        (ship().at_most("parcels.kilos", 1), kilos(&[1e300]), false),
        (ship().one_of("parcels.kilos", [2]), kilos(&[2.0]), true),
        (ship().one_of("parcels.insured", [false]), kilos(&[2.0]), false),
        (ship().absent("parcels"), kilos(&[2.0]), false),
        (ship().one_of("speed", ["post"]), json!({ "to": ["ann"], "speed": "POST" }), true),
        (ship().one_of("speed", ["post"]), json!({ "to": ["ann"] }), false),
        (ship().absent("extra"), json!({ "to": ["ann"], "extra": { "a": 1 } }), false),
    ];
    for (permit, arguments, fits) in cases {
        for desk in exposed_desks() {
            desk.permit(permit.clone());
            assert_eq!(
                desk.probe("ship", arguments.clone()),
                if fits { "done" } else { ASKS },
                "{permit:?} {arguments}"
            );
        }
    }
}

#[test]
fn a_prefix_holds_a_path_or_a_url_and_never_a_command() {
    let save = |prefix, path, end| {
        (Permit::new("save").under("path", prefix), "save", json!({ "path": path }), end)
    };
    let shell = |command, end| {
        let permit = Permit::new("shell").under("command", "./bin").absent("folder");
        (permit, "shell", json!({ "command": command }), end)
    };
    for (permit, tool, arguments, end) in [
        save("src", "./src/a.rs", "done"),
        save("./src", "src/a.rs", "done"),
        save("src", "src/app/(shop)/[...id]/100% a&b.tsx", "done"),
        save("Tax Returns", "Tax Returns/last year.pdf", "done"),
        save("https://a.test", "https://a.test/caf%C3%A9%20x?a=1&b=2", "done"),
        save("/src", ".//src/a.rs", ASKS),
        save("~/src", "./~/src/a.rs", ASKS),
        save("https://a.test", "./https://a.test/a", ASKS),
        save("src", "./src/../a", ASKS),
        save("src", "src/%%32%65%%32%65/a", ASKS),
        save("src", "src/%2%65%2%65/a", ASKS),
        save("src", "src/%u002e%u002e/a", ASKS),
        save("src", "src/%c0%ae%c0%ae/a", ASKS),
        save("src", "src/.%09./a", ASKS),
        save("src", "src/%20../a", ASKS),
        save("src", "src/．．/a", ASKS),
        save("src", "src/%ef%bc%8e./a", ASKS),
        save("echo logs", "echo logs/a; true", ASKS),
        shell("./bin/check.sh", "done"),
        shell("bin/check.sh", ASKS),
        shell("./bin/a;true", ASKS),
        shell("./bin/a /etc", ASKS),
        shell("./bin/$(true)", ASKS),
        shell("./bin/.?/a", ASKS),
    ] {
        for desk in exposed_desks() {
            desk.permit(permit.clone());
            assert_eq!(desk.probe(tool, arguments.clone()), end, "{arguments}");
        }
    }
}

#[test]
fn the_audit_has_no_value_of_a_permit() {
    let desk = Desk::in_memory(|builder| builder);
    desk.permit(small_refunds().one_of("to", ["bob"]));
    let outcome = desk.call("refund", json!({ "cents": 77 }));
    desk.permit(Permit::like(outcome.approval().unwrap()));
    let events = desk.events(EventKind::Permitted);
    assert_eq!(
        events.iter().map(|event| event.permit().unwrap()).collect::<Vec<_>>(),
        [
            "refund, 10 times, `cents` at most …, `to` one of …, `cents` … in total",
            "refund, once, with exactly …, previewed as …"
        ]
    );
}

#[test]
fn a_permit_serves_no_namesake_of_its_agent_but_outlasts_a_new_name_for_the_type() {
    #[agent(permissions = "write", tools(save))]
    struct Shop(Arc<Books>);
    #[agent(name = "Shop", permissions = "write", tools(save))]
    struct Store(Arc<Books>);

    let desk = Desk::stored(|builder| builder.assume_external_data());
    desk.permit(Permit::new("save").any("path"));
    let (books, store) = (|| desk.books.clone(), || desk.store.clone());
    let namesake = block_on(Session::builder(Shop(books())).open(store(), "s")).unwrap();
    let outcome = block_on(namesake.call("save", r#"{"path":"a"}"#));
    assert_eq!(outcome.reason(), Some(Reason::ApprovalRequired));
    assert!(block_on(namesake.permits()).unwrap().is_empty() && desk.ran().is_empty());

    let renamed = block_on(Session::builder(Store(books())).open(store(), "s")).unwrap();
    assert_eq!(block_on(renamed.call("save", r#"{"path":"b"}"#)).reason(), None);
    assert_eq!(desk.ran(), ["save b"]);
}

#[test]
fn a_stored_prefix_that_is_now_refused_fits_nothing() {
    for (prefix, path) in [("echo logs", "echo logs/a"), ("%%32%65", "%%32%65/a")] {
        let (store, old) = (Lab::new(), include_str!("../store/record-2.json"));
        assert!(old.contains("\"src\""));
        store.overwrite(&old.replace("\"src\"", &json!(prefix).to_string()));
        let desk = Desk::on(store, |builder| builder);
        assert_eq!(desk.probe("save", json!({ "path": path })), ASKS);
    }
}

#[test]
fn a_permit_that_breaks_a_rule_is_an_error_that_names_it() {
    let save = || Permit::new("save").by("ada");
    let ship = || Permit::new("ship").any("to").any("cc").by("ada");
    let cases = [
        (Permit::new("mark"), "`.by(…)`"),
        (Permit::new("mark").by(" "), "`.by(…)`"),
        (Permit::new("wirte").by("ada"), "no tool named \"wirte\""),
        (Permit::new("purge").times(1).by("ada"), "allow_permits(purge"),
        (Permit::new("refund").any("cents").any("to").by("ada"), "`.times(…)`"),
        (Permit::new("refund").any("to").times(1).by("ada"), "nothing of `cents`"),
        (Permit::new("shell").one_of("command", ["make"]).by("ada"), "nothing of `folder`"),
        (save(), "nothing of `path`"),
        (save().any("pa"), "only the arguments `path`, `text`"),
        (save().any("path").times(0), "at least 1"),
        (save().one_of("path", [1]), "takes strings"),
        (save().one_of("path", [""; 0]), "no values"),
        (save().one_of("path", ["x".repeat(70_000)]), "more than 65536 bytes"),
        (save().at_most("path", 1), "for numbers"),
        (save().under("path", "/"), "everything would fit"),
        (save().under("path", "https://"), "everything would fit"),
        (save().under("path", "src/.."), "nothing would fit"),
        (Permit::new("shell").under("command", "echo logs").by("ada"), "with `one_of`"),
        (ship().one_of("speed", ["air"]), "only post, courier"),
        (ship().one_of("extra", ["a"]), "is open"),
        (ship().at_most("parcels", 1), "`parcels[].kilos`"),
        (ship().total("parcels.kilos", -1), "from 0"),
        (ship().total("parcels.kilos", f64::NAN), "from 0"),
    ];
    let session = Desk::in_memory(|builder| builder).session();
    for (permit, cause) in cases {
        let error = block_on(session.permit(permit)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidPermit && error.to_string().contains(cause),
            "{error}"
        );
    }
    assert!(block_on(session.permits()).unwrap().is_empty());
}

#[test]
fn at_most_256_stand() {
    let desk = Desk::in_memory(|builder| builder);
    (0..256).for_each(|_| drop(desk.permit(Permit::new("mark"))));
    let one_more = Permit::new("mark").by("ada");
    assert_eq!(
        block_on(desk.session().permit(one_more.clone())).unwrap_err().kind(),
        ErrorKind::InvalidPermit
    );
    let turn = desk.turn(&[pay(1)]);
    let error = desk
        .try_decide(turn.approval().unwrap(), Decision::approve().permit(one_more))
        .unwrap_err();
    assert_eq!(
        (error.kind(), desk.waiting().len(), desk.ran().len()),
        (ErrorKind::InvalidPermit, 1, 0)
    );
}

#[test]
#[cfg(feature = "thorough")]
fn nothing_that_fits_a_prefix_resolves_outside_it() {
    use std::path::{Component, Path, PathBuf};

    use url::Url;

    const PIECES: [&str; 28] = [
        "/",
        "/",
        "/",
        "/",
        "a",
        "src",
        "b.rs",
        ".",
        "..",
        "\\",
        "%2e",
        "%2E",
        "%2f",
        "%5c",
        "%25",
        "%",
        "2e",
        "\t",
        "\n",
        " ",
        "?",
        "#",
        "@",
        ":",
        "．",
        "-evil",
        ".evil.test",
        ";",
    ];
    fn resolved(path: &str) -> PathBuf {
        Path::new("/work").join(path).components().fold(PathBuf::new(), |mut whole, part| {
            if part == Component::ParentDir {
                _ = whole.pop()
            } else {
                whole.push(part)
            }
            whole
        })
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for prefix in [
        "src",
        "src/",
        "./src",
        "/srv/a",
        "https://docs.test",
        "https://docs.test/a/",
        "file:///srv/a",
    ] {
        let desk = Desk::in_memory(|builder| {
            builder
                .no_step_limit()
                .assume_external_data()
                .observer(|_| {})
                .approver(async |_| Decision::unavailable())
        });
        desk.permit(Permit::new("save").under("path", prefix));
        let base = prefix.trim_end_matches('/');
        let mut fitted = 0;
        for _ in 0..2000 {
            let value: String = (0..rng.usize(..6)).map(|_| rng.choice(PIECES).unwrap()).collect();
            let value = format!("{base}{}{value}", ["/", ""][usize::from(rng.u8(..4) == 0)]);
            if desk.call("save", json!({ "path": value })).reason().is_some() {
                continue;
            }
            fitted += 1;
            match Url::parse(base) {
                Ok(base) => {
                    let url = Url::parse(&value).unwrap();
                    assert_eq!(
                        (url.scheme(), url.authority()),
                        (base.scheme(), base.authority()),
                        "{value:?}"
                    );
                    assert!(resolved(url.path()).starts_with(base.path()), "{value:?} is {url}");
                }
                Err(_) => assert!(resolved(&value).starts_with(resolved(base)), "{value:?}"),
            }
        }
        assert!((500..1500).contains(&fitted), "{fitted} values fit {prefix}");
    }
}
