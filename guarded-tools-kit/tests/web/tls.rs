//! HTTPS, with a certificate that the platform trusts through `SSL_CERT_FILE`.

#![cfg(target_os = "linux")]

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::{env, fs, thread};

use guarded_tools_kit::web::Client;
use rcgen::CertifiedKey;
use rustls::crypto::ring;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::server::{assert_refused, fetch, text};

/// Answers with "hello", and reports the first line of each request that it could read.
#[allow(deprecated, reason = "the mock needs no post-quantum keys")]
fn serve(requests: mpsc::Sender<String>) -> (u16, String) {
    let CertifiedKey { cert, signing_key } =
        rcgen::generate_simple_self_signed(["mock.test".to_owned()]).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![cert.der().clone()], signing_key.into());
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let answer = move |socket| -> io::Result<()> {
        let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
        let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        head.into_iter().take(1).for_each(|line| requests.send(line).unwrap());
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n")?;
        stream.write_all(b"Content-Length: 5\r\n\r\nhello")
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|socket| _ = answer(socket)));
    (port, cert.pem())
}

fn get(name: &str, port: u16) -> Result<guarded_tools::Content, guarded_tools::ToolError> {
    let client = Client::default().allow_private(&format!("{name}:{port}")).unwrap();
    let client = client.resolver(|_| Ok(vec![Ipv4Addr::LOCALHOST.into()]));
    fetch(&client, &format!("https://{name}:{port}/{name}"))
}

#[test]
fn only_a_trusted_certificate_of_the_host_gets_a_request() {
    const CHILD: &str = "GUARDED_TOOLS_TEST_TLS";
    // A process cannot safely set its own variables, so this test runs itself with them.
    if env::var_os(CHILD).is_none() {
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap()])
            .env(CHILD, "1")
            .env("SSL_CERT_FILE", folder.path().join("trusted.pem"))
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains("1 passed"), "{report}");
        return;
    }
    let (sender, requests) = mpsc::channel();
    let ((trusted, certificate), (unknown, _)) = (serve(sender.clone()), serve(sender));
    fs::write(env::var_os("SSL_CERT_FILE").unwrap(), certificate).unwrap();

    assert_refused(get("other.test", trusted), "certificate");
    assert_refused(get("mock.test", unknown), "certificate");
    assert_eq!(text(get("mock.test", trusted)), "hello");
    assert_eq!(Vec::from_iter(requests.try_iter()), ["GET /mock.test HTTP/1.1"]);
}
