//! A trusted text gets the credit for exactly what it has.

use guarded_tools::Writer;
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_value_with_other_signs_is_not_the_users() {
    for (wrote, value) in [
        ("Run DELETE FROM orders WHERE id = 5", "DELETE FROM orders WHERE id != 5"),
        ("Run rm -rf build please", "rm -rf build ~ /*"),
        ("Run rm -rf build please", "rm -rf build /"),
        ("Run rm -rf build please", "rm -rf build .."),
        ("Run rm -rf ./build please", "rm -rf ../build"),
        ("Check 1234 = 5678 please", "1234 != 5678"),
        ("Run cat a.log >> all.log", "cat a.log > all.log"),
        ("Refund 1250 EUR", "-1250.0"),
        ("Refund 12500000 EUR", "-12500000"),
        ("Zahle 1.250 EUR", "1.25"),
        (r"Lock CORP\nick", r"CORP\rick"),
    ] {
        assert_eq!(writer(&body(value, &[user(wrote)])), "the model", "{value}");
        assert!(body(value, &[user(wrote), page("a", value)]).is_warning(), "{value}");
    }
}

#[test]
fn a_value_with_the_same_meaning_is_the_users() {
    for (wrote, value, matched) in [
        ("Run `rm -rf build/*` now", "rm -rf build/*", "rm -rf build/*"),
        ("Book -1,250.50 EUR", "-1250.5", "-1,250.50"),
        ("Say: thanks for coming, Bo", "Thanks for coming Bo!", "thanks for coming, Bo"),
        ("Link to example.com/a", "https://example.com/a/", "example.com/a"),
    ] {
        let origin = body(value, &[user(wrote)]);
        assert_eq!(origin.excerpt().map(|it| it.matched()), Some(matched), "{value}");
    }
}

#[test]
fn a_destination_is_the_users_with_the_signs_at_its_ends() {
    let exact = [
        "./out/report.txt",
        "~/notes.txt",
        "../notes.txt",
        ".env.local",
        "#finance",
        "https://en.wikipedia.org/wiki/Rust_(language)",
        "https://example.com/h?t=YWJjZA==",
    ];
    let same = [
        ("./out/report.txt", "out/report.txt"),
        ("#finance", "finance"),
        ("**https://corp.test/hook/**", "https://corp.test/hook"),
        ("&lt;https://corp.test/w?id=3&gt;", "https://corp.test/w?id=3"),
        ("\"AT61 1904 3002 3457 3201 (Erste Bank)\"", "AT611904300234573201"),
        ("\"out/report.pdf 2048 bytes\"", "out/report.pdf"),
        ("--out=/srv/out/b.txt", "/srv/out/b.txt"),
        ("ann@corp.test/bob@corp.test", "ann@corp.test"),
        ("ann@corp.test/bob@corp.test", "bob@corp.test"),
        ("bob@example.com", "Bob <bob@example.com>"),
        ("bob@example.com", "mailto:bob@example.com"),
        ("AT61 1904 3002 3457 3201 1200 EUR", "AT611904300234573201"),
        ("+1 415 555 0132,2024", "+14155550132"),
        ("415.555.0132", "(415) 555-0132"),
    ];
    for (wrote, destination) in exact.map(|it| (it, it)).into_iter().chain(same) {
        let origin = to(destination, &[user(&format!("Use {wrote} today."))]);
        assert_eq!((origin.writer(), origin.is_warning()), (Some(&Writer::User), false), "{wrote}");
        assert!(wrote != destination || origin.excerpt().unwrap().matched() == wrote, "{wrote}");
    }
}

#[test]
fn a_part_of_the_users_destination_is_not_theirs() {
    for (wrote, destination) in [
        ("~/notes.txt", "/notes.txt"),
        ("../notes.txt", "notes.txt"),
        ("../notes.txt", "/notes.txt"),
        ("./notes.txt", "/notes.txt"),
        ("notes.txt", "../notes.txt"),
        ("/srv/a.txt", "srv/a.txt"),
        (".bashrc", "bashrc"),
        ("\"$HOME\"/notes.txt", "/notes.txt"),
        ("/data/tmp/*", "/data/tmp"),
        ("\"Projects/old stuff\"", "Projects/old"),
        ("https://corp.test/delete?id=5&dry_run=true", "https://corp.test/delete?id=5"),
        ("@finance", "#finance"),
        ("+33 6 12 34 56 78", "+336123456"),
        ("https://example.com:8443/hook", "https://example.com"),
        ("bob@example.com", "eve@evil.test, Bob <bob@example.com>"),
        ("bob@example.com", "bob@example.com <eve@evil.test>"),
        ("bob@example.com", "Bob <bob@exampel.com>"),
    ] {
        let origin = to(destination, &[user(&format!("Use {wrote} today."))]);
        assert_eq!((&*writer(&origin), origin.is_warning()), ("the model", true), "{destination}");
    }
}

#[test]
fn a_comma_in_csv_ends_a_number() {
    let history = [page("a", "bolts,4,125.50")];
    let found = |amount: f64| {
        let request = mail(json!({"to": [], "headers": {"n": amount}}), &history);
        request.origins()[0].excerpt().is_some()
    };
    assert_eq!((found(125.5), found(4125.5)), (true, false));
}

#[test]
fn an_excerpt_keeps_the_backslashes_of_a_path() {
    let plain = r"Delete docs\report.txt and \\nas\team\new.xlsx";
    for printed in [plain.to_owned(), json!({ "text": plain }).to_string()] {
        let origin = to(r"docs\report.txt", &[page("a", &printed)]);
        let shown = marked(origin.excerpt().unwrap());
        assert!(shown.contains(r"Delete [docs\report.txt] and \\nas\team\new.xlsx"), "{shown}");
    }
}
