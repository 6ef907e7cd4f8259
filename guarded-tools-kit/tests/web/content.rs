//! What the model gets of each kind of response.

use guarded_tools::{Content, block_on};

use crate::server::{Server, assert_refused, text};

pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0";

#[test]
fn json_and_text_pass_as_they_are() {
    let body = "{\"a\": \"<b>*é*</b>\",\r\n  \"n\": 1.10}\n";
    for kind in ["application/json", "text/plain", "application/x-yaml", "image/svg+xml", ""] {
        assert_eq!(text(Server::of(kind, body).fetch()), body, "{kind}");
    }
    assert_eq!(text(Server::always("204 No Content", "").fetch()), "[The page has no text.]");
}

#[test]
fn images_become_media_and_other_bytes_are_refused() {
    for kind in ["image/png", "image/jpeg", "application/octet-stream"] {
        let Ok(Content::Media(media)) = Server::of(kind, PNG).fetch() else { panic!("{kind}") };
        assert_eq!((media.mime_type(), media.bytes()), ("image/png", PNG));
    }
    assert_refused(Server::of("application/zip", *b"PK\x03\x04\0\0").fetch(), "neither text");
}

#[test]
fn the_charset_comes_from_the_mark_the_header_or_the_page() {
    let cases: [(&str, &[u8]); 8] = [
        ("text/html", "<p>Да".as_bytes()),
        ("text/plain; charset=windows-1251", b"\xc4\xe0"),
        ("Text/HTML; Charset=\"KOI8-R\"", b"<meta charset=utf-8><p>\xe4\xc1"),
        ("text/html", b"<script></script><meta charset=windows-1251><p>\xc4\xe0"),
        (
            "text/html",
            b"<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>\xe4\xc1",
        ),
        ("text/html", "<meta charset=utf-16><p>Да".as_bytes()),
        ("text/html; charset=koi8-r", "\u{feff}<p>Да".as_bytes()),
        ("text/plain", b"\xff\xfe\x14\x04\x30\x04"),
    ];
    for (kind, body) in cases {
        assert_eq!(text(Server::of(kind, body).fetch()), "Да", "{kind} {body:?}");
    }
}

#[test]
fn a_loose_header_and_an_xml_declaration_give_the_charset() {
    let latin: &[u8] = b"<?xml version='1.0' encoding = \"ISO-8859-1\"?><p>caf\xe9";
    let cases: [(&str, &[u8], &str); 9] = [
        ("text/html ; charset=ISO-8859-1", b"caf\xe9", "café"),
        ("text/plain;;flowed;\tcharset='latin1' ; a=b", b"caf\xe9", "café"),
        ("application/rss+xml", latin, "café"),
        ("application/xhtml+xml", latin, "café"),
        ("text/html", latin, "café"),
        ("text/xml; charset=windows-1251", latin, "cafй"),
        ("text/xml", "<?xml version='1.0' encoding='UTF-16'?>café".as_bytes(), "café"),
        ("text/xml", "<?xml version='1.0'?><a encoding='latin1'/>café".as_bytes(), "café"),
        ("text/html", b"caf\xe9", "caf\u{fffd}"),
    ];
    for (kind, body, end) in cases {
        let text = text(Server::of(kind, body).fetch());
        assert!(text.ends_with(end), "{kind}: {text}");
    }
}

#[test]
fn a_refresh_is_reported_and_not_followed() {
    let serve = |content: &str, body: &str| {
        Server::of("text/html", format!("<meta http-equiv=Refresh content=\"{content}\">{body}"))
    };
    for content in ["0; url=/new?a=b", "5;URL = '/new?a=b'", " 0, new?a=b", "0 ; url=new?a=b"] {
        for (body, rest) in [("", ""), ("<title>Moved</title>", "\nMoved")] {
            let server = serve(content, body);
            let target = server.url("/new?a=b");
            let expected =
                format!("[The page redirects to {target}, which was not fetched.]{rest}");
            assert_eq!(text(server.fetch()), expected, "{content}");
            assert_eq!(server.requests().len(), 1);
        }
    }
    for content in ["30", "30; url=", "0; url=javascript:go()"] {
        assert_eq!(text(serve(content, "Status").fetch()), "Status", "{content}");
    }
}

#[test]
fn a_long_page_comes_in_parts() {
    let server = Server::of("text/plain", "é".repeat(50_000) + "end");
    let from = |offset| block_on(server.client().fetch(&server.url("/"), offset));
    let note = "\n[The page has 50003 characters: read on with offset 50000.]";
    assert_eq!(text(from(0)), "é".repeat(50_000) + note);
    assert_eq!(text(from(50_000)), "end");
    assert_refused(from(50_003), "only 50003 characters");
    assert_refused(from(usize::MAX), "only 50003 characters");
}

#[test]
fn an_error_has_its_status_and_the_servers_words() {
    let server =
        Server::always("404 Gone away\r\nContent-Type: text/html", "<h1>No such page</h1>");
    assert_refused(server.fetch(), "answered 404 Not Found\n# No such page");

    let response = block_on(server.client().get(&server.url("/a"))).unwrap();
    assert_eq!((response.status(), response.url()), (404, &*server.url("/a")));
    assert_eq!(response.content_type(), Some("text/html"));
    assert_eq!(response.bytes(), b"<h1>No such page</h1>");
}

#[test]
fn the_bytes_say_what_a_download_is() {
    for kind in ["binary/octet-stream", "application/x-pdf", "Application/Force-Download"] {
        for (body, expected) in [(PNG, "image/png"), (b"%PDF-1.7\n1 0 obj\0", "application/pdf")] {
            let Ok(Content::Media(media)) = Server::of(kind, body).fetch() else {
                panic!("{kind}")
            };
            assert_eq!((media.mime_type(), media.bytes()), (expected, body));
        }
        assert_eq!(text(Server::of(kind, "a,b").fetch()), "a,b");
    }
    for kind in ["text/csv", "application/vnd.ms-excel", "application/x-yaml"] {
        assert_eq!(text(Server::of(kind, "GIF89a is a format").fetch()), "GIF89a is a format");
    }
}
