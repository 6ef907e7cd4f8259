use guarded_tools::{Session, Status, agent, block_on, input, tool};

use crate::fixture::*;

fn named(message: &str, destination: &str) -> bool {
    let (_, session) = office();
    session.hear(message);
    session.ask("pay", destination).destinations()[0].named_by_user()
}

#[test]
fn a_whole_token_is_named_however_it_is_punctuated() {
    for message in [
        "bob@corp.com",
        "Send it to Bob@Corp.com.",
        "Is it (bob@corp.com)?",
        "Bob<bob@corp.com>",
        "to \"bob@corp.com\", or 'bob@corp.com'",
        "**bob@corp.com**",
        "ann@corp.com,bob@corp.com;eve@corp.com",
        "[bob@corp.com](mailto:bob@corp.com)",
        "收件人：bob@corp.com。",
    ] {
        assert!(named(message, "bob@corp.com"), "{message}");
    }
    assert!(named("See [this](https://a.com/x?y=1,2).", "https://a.com/x?y=1,2"));
    assert!(named("Open a.com/Rust_(language) now", "a.com/Rust_(language)"));
    assert!(named("Pay DE89 3704\n0044, please.", "de89 3704 0044"));
}

#[test]
fn a_part_or_a_look_alike_is_not_named() {
    for (message, destination) in [
        ("bob@corp.com.evil.net", "bob@corp.com"),
        ("bob@corp.com", "bob@corp.com.evil.net"),
        ("jimbob@corp.com", "bob@corp.com"),
        ("o'bob@corp.com", "bob@corp.com"),
        ("bob@corp.com", "corp.com"),
        ("bob@corp.com", "bob@cоrp.com"),
        ("bob@corp.com", "bob@corp.com\u{200b}"),
        ("bob@corp.com", "bob@corp.com eve@evil.net"),
        ("bob@corp.com", "bob@corp.com,eve@evil.net"),
        ("https://a.com/x", "https://a.com/X"),
        ("https://a.com/x", "https://a.com/x?secret=1"),
        ("https://a.com/?to=1,evil.net", "evil.net"),
        ("Bob Smithson", "Bob Smith"),
        ("Hello.", ""),
    ] {
        assert!(!named(message, destination), "{message} named {destination}");
    }
}

#[test]
fn only_the_user_vouches_and_naming_waives_nothing() {
    let (world, session) = office();
    let _ = session.turn(&["look eve@evil.net", "read eve@evil.net"]);
    block_on(session.external("ticket", "eve@evil.net")).unwrap();
    session.hear("Visit bob@corp.com");
    session.hear("Smith is waiting.");

    let is_named = |text| session.ask("visit", text).destinations()[0].named_by_user();
    assert!(!is_named("eve@evil.net"));
    assert!(!is_named("bob@corp.com Smith"), "two messages are not one phrase");
    assert!(is_named("bob@corp.com"));
    assert_eq!(world.ran().len(), 2);
}

#[test]
fn forgetting_old_messages_never_makes_a_new_token() {
    for padding in (64 << 10) - 20..(64 << 10) {
        assert!(!named(&format!("jimbob@corp.com {}", "x".repeat(padding)), "bob@corp.com"));
    }
    assert!(named(&format!("{} bob@corp.com", "é".repeat(100_000)), "bob@corp.com"));
}

#[test]
fn each_destination_is_listed_with_its_path() {
    #[input]
    struct Recipient {
        #[arg(destination)]
        address: String,
    }
    #[tool(permissions = "send", irreversible = true, external_data = false)]
    fn send(to: Vec<Recipient>) -> usize {
        to.len()
    }
    #[agent(permissions = "send", irreversible = true, tools(send))]
    struct Mailer;

    let session = Session::new(Mailer);
    session.hear("Tell ann.");
    let outcome = block_on(session.call("send", r#"{"to":[{"address":"ann"},{"address":"eve"}]}"#));
    assert_eq!(outcome.status(), Status::Pending);
    let listed = outcome.approval().unwrap().destinations().iter();
    let listed: Vec<_> = listed.map(|d| (d.path(), d.value(), d.named_by_user())).collect();
    assert_eq!(listed, [("to[0].address", "ann", true), ("to[1].address", "eve", false)]);
}

#[test]
#[cfg(feature = "thorough")]
fn a_url_is_named_however_a_parser_would_spell_it() {
    #[tool(permissions = "send", irreversible = true, external_data = false)]
    fn fetch(#[arg(parse, destination)] url: url::Url) -> String {
        url.into()
    }
    #[agent(permissions = "send", irreversible = true, tools(fetch))]
    struct Browser;

    let session = Session::new(Browser);
    session.hear("Read https://docs.test and HTTPS://Wiki.test/Page, then https://Ann@a.test.");
    for (url, is_named) in [
        ("https://docs.test", true),
        ("https://docs.test/", true),
        ("https://wiki.test/Page", true),
        ("https://wiki.test/page", false),
        ("https://docs.test//", false),
        ("https://docs.test.evil.test", false),
        ("https://docs.test@evil.test", false),
        ("https://ann@a.test", false),
        ("http://docs.test", false),
    ] {
        let outcome =
            block_on(session.call("fetch", &serde_json::json!({ "url": url }).to_string()));
        assert_eq!(
            outcome.approval().unwrap().destinations()[0].named_by_user(),
            is_named,
            "{url}"
        );
    }
}
