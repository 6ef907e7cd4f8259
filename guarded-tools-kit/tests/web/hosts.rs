//! Where a request goes, and what it carries.

use std::process::Command;
use std::{env, io};

use guarded_tools_kit::web::Client;

use crate::server::{Server, assert_refused, fetch, reply, text};

fn redirect(to: &str) -> Server {
    Server::always(&format!("302 Found\r\nLocation: {to}"), "")
}

#[test]
fn a_host_that_is_not_listed_is_not_even_looked_up() {
    let server = Server::of("text/plain", "hello");
    let client = server.serve(Client::allow(["*.docs.test"]).unwrap());
    let result = fetch(&client, &format!("http://{}", server.host("other.test")));
    assert_refused(
        result,
        &format!("allowed hosts are: *.docs.test, {}", server.host("mock.test")),
    );

    let nothing = Client::allow([""; 0]).unwrap().resolver(|_| unreachable!());
    assert_refused(fetch(&nothing, &server.url("/")), "neither is any other");
    assert!(server.look_ups().is_empty() && server.requests().is_empty());
}

#[test]
fn a_private_address_is_refused_unless_its_name_is_allowed() {
    let server = Server::of("text/plain", "hello");
    let listed = server.serve(Client::allow([server.host("docs.test")]).unwrap());
    assert_refused(fetch(&listed, &format!("http://{}", server.host("docs.test"))), "not a public");
    let any = server.serve(Client::any_public());
    for name in ["docs.test", "localhost", "127.0.0.1", "0x7f.1", "2130706433", "[::ffff:7f00:1]"] {
        assert_refused(fetch(&any, &format!("http://{}", server.host(name))), "not a public");
    }
    assert!(server.requests().is_empty());
    assert_eq!(text(fetch(&any, &format!(" HTTP://{} ", server.host("Mock.Test.")))), "hello");
}

#[test]
fn a_private_host_is_allowed_on_its_port_alone() {
    let (allowed, other) = (Server::of("text/plain", ""), Server::of("text/plain", ""));
    assert_refused(fetch(&allowed.serve(Client::any_public()), &other.url("/")), "not a public");
    assert!(other.requests().is_empty());
}

#[test]
fn each_request_resolves_once_and_carries_no_cookie_or_credential() {
    let server = Server::new(|path, stream| match path {
        "/old" => reply(stream, "301 Moved\r\nSet-Cookie: id=7\r\nLocation: new#top", b""),
        _ => reply(stream, "200 OK", b"here"),
    });
    let page = text(fetch(&server.client(), &server.url("/old")));
    assert_eq!(page, format!("[Redirected to {}]\nhere", server.url("/new")));
    assert_eq!(server.look_ups(), ["mock.test", "mock.test"]);
    for request in server.requests() {
        let mut names =
            Vec::from_iter(request.lines().map(|it| it.split([' ', ':']).next().unwrap()));
        names.sort_unstable();
        assert_eq!(names, ["GET", "accept", "accept-encoding", "host", "user-agent"]);
    }
}

#[test]
fn a_redirect_to_another_host_is_reported_unless_that_one_is_listed() {
    let second = Server::of("text/plain", "second");
    let target = format!("http://{}/a", second.host("second.test"));
    let first = redirect(&target);
    for (client, cause) in
        [(Client::any_public(), "fetch that URL"), (Client::default(), "not allowed")]
    {
        let error = fetch(&first.serve(client), &first.url("/")).unwrap_err().to_string();
        assert!(
            error.contains(&format!("redirects to {target}")) && error.contains(cause),
            "{error}"
        );
    }
    assert!(second.requests().is_empty() && first.look_ups().iter().all(|it| it == "mock.test"));

    let as_public = first.serve(Client::allow([second.host("second.test")]).unwrap());
    assert_refused(fetch(&as_public, &first.url("/")), "not a public");
    assert!(second.requests().is_empty());

    let both = first.client().allow_private(&second.host("second.test")).unwrap();
    assert!(text(fetch(&both, &first.url("/"))).ends_with("second"));
}

#[test]
fn a_redirect_is_held_to_the_rules_of_a_url() {
    let second = Server::of("text/plain", "");
    let cases = [
        (second.url("/"), "not a public"),
        (format!("http://{}", second.host("127.0.0.1")), "not a public"),
        (format!("http://ada:key@{}", second.host("mock.test")), "credentials"),
        (format!("ftp://{}", second.host("mock.test")), "only http"),
        ("http://[".to_owned(), "no URL"),
        ("/".to_owned(), "more than 10 times"),
    ];
    for (target, cause) in cases {
        let first = redirect(&target);
        assert_refused(fetch(&first.serve(Client::any_public()), &first.url("/")), cause);
    }
    assert!(second.requests().is_empty());
}

#[test]
fn a_failure_to_connect_names_its_cause() {
    let server = Server::of("text/plain", "");
    let unknown = server.client().resolver(|_| Err(io::ErrorKind::NotFound.into()));
    assert_refused(fetch(&unknown, &server.url("/")), "`mock.test` was not found");
    let silent = Server::new(|_, _| Ok(()));
    assert_refused(silent.fetch(), "cannot be reached: connection closed");
}

#[test]
fn a_proxy_in_the_environment_is_not_used() {
    if env::var_os("TEST_HAS_PROXY").is_some() {
        return assert_eq!(text(Server::of("text/plain", "direct").fetch()), "direct");
    }
    let proxy = Server::of("text/plain", "proxied");
    let url = format!("http://{}", proxy.host("127.0.0.1"));
    let child = Command::new(env::current_exe().unwrap())
        .arg("a_proxy_in_the_environment_is_not_used")
        .env_clear()
        .envs(["TEST_HAS_PROXY", "http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &url)))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("ok. 1 passed"), "{child:?}");
    assert!(proxy.requests().is_empty());
}
