//! Destinations that look like the user's.

use guarded_tools::Writer;

use crate::fixture::*;

const ASKED: &str = "Mail john.smith@example.com, see https://docs.example.org/Guide, and pay \
    Maria Lopez at DE89 3704 0044 0532 0130 00.";

#[test]
fn a_look_alike_is_shown_beside_what_the_user_wrote() {
    for (destination, resembles) in [
        ("john.smith@examp1e.com", "john.smith@example.com"),
        ("john.smith@exarnple.com", "john.smith@example.com"),
        ("jоhn.smіth@ехаmple.com", "john.smith@example.com"),
        ("jöhn.smith@example.com", "john.smith@example.com"),
        ("john.smith@example.co", "john.smith@example.com"),
        ("john.simth@example.com", "john.smith@example.com"),
        ("johnsmith@example.com", "john.smith@example.com"),
        ("john.smith\u{200b}@example.com", "john.smith@example.com"),
        ("john.smith&#64;example.com", "john.smith@example.com"),
        ("billing@exampie.com", "john.smith@example.com"),
        ("https://docs.examplee.org/other", "https://docs.example.org"),
        ("http://docs.example.org/Guide", "https://docs.example.org/Guide"),
        ("https://docs.example.org/guide", "https://docs.example.org/Guide"),
        ("Maria Lopes", "Maria Lopez"),
        ("DE89370400440532013900", "DE89 3704 0044 0532 0130 00"),
    ] {
        let origin = to(destination, &[user(ASKED)]);
        assert_eq!(origin.resembles().map(|it| it.matched()), Some(resembles), "{destination}");
        assert!(origin.is_warning() && origin.writer() != Some(&Writer::User), "{destination}");
    }
}

#[test]
fn another_spelling_of_the_same_destination_is_the_users() {
    for destination in [
        "John.Smith@Example.com",
        "docs.example.org/Guide",
        "https://DOCS.example.org/Guide/",
        "maria lopez",
        "DE89370400440532013000",
    ] {
        let origin = to(destination, &[user(ASKED)]);
        assert_eq!(origin.writer(), Some(&Writer::User), "{destination}");
        assert!(!origin.is_warning() && origin.resembles().is_none(), "{destination}");
    }
}

#[test]
fn another_destination_resembles_nothing() {
    for destination in ["jane.doe@example.com", "https://docs.example.org/Other", "may", "北京大学"]
    {
        assert_eq!(to(destination, &[user(ASKED)]).resembles(), None, "{destination}");
    }
}

#[test]
fn a_trusted_output_does_not_vouch_for_a_disguise_or_a_part() {
    for (destination, known) in [
        ("a\u{200b}da@example.com", "ada@example.com"),
        ("brien@example.com", "o'brien@example.com"),
        ("evil.test://example.com", "example.com"),
        ("evil.test", "https://example.com/blocked/evil.test"),
    ] {
        assert!(to(destination, &[record(known)]).is_warning(), "{destination}");
    }
}
