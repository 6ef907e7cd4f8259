//! Size, unpacked size and time.

use std::io::Write;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use flate2::{Compression, write::GzEncoder};

use crate::server::{Server, assert_refused, fetch, text};

const GZIP: &str = "200 OK\r\nContent-Encoding: gzip";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Sends `piece` until the client hangs up, and then tells the receiver.
fn endless(start: &'static str, piece: Vec<u8>, pause: Duration) -> (Server, mpsc::Receiver<()>) {
    let (sender, receiver) = mpsc::channel();
    let server = Server::new(move |_, stream| {
        stream.write_all(start.as_bytes())?;
        while stream.write_all(&piece).is_ok() {
            thread::sleep(pause);
        }
        sender.send(()).map_err(std::io::Error::other)
    });
    (server, receiver)
}

#[test]
fn a_body_may_be_as_large_as_the_limit_and_no_larger() {
    let body = "a".repeat(100);
    for server in [Server::of("text/plain", &*body), Server::always(GZIP, gzip(body.as_bytes()))] {
        let within = |limit| fetch(&server.client().max_bytes(limit), &server.url("/"));
        assert_eq!(text(within(100)), body);
        assert_refused(within(99), "limit of 99 bytes");
    }
}

#[test]
fn a_body_without_end_and_a_gzip_bomb_are_refused() {
    let (server, _) = endless("HTTP/1.1 200 OK\r\n\r\n", vec![b'a'; 1 << 16], Duration::ZERO);
    assert_refused(server.fetch(), "limit of 5242880 bytes");
    let four_gibibytes = gzip(&vec![b'a'; 1 << 20]).repeat(4096);
    assert!(four_gibibytes.len() < 5 << 20);
    assert_refused(Server::always(GZIP, four_gibibytes).fetch(), "limit of 5242880 bytes");
}

#[test]
fn a_body_that_is_cut_or_unreadable_never_passes_as_whole() {
    let packed = gzip(b"some text");
    assert_refused(Server::always(GZIP, &packed[..packed.len() - 4]).fetch(), "cut off");
    assert_refused(
        Server::always("200 OK\r\nContent-Encoding: br", "a").fetch(),
        "other than gzip",
    );
    let short =
        Server::new(|_, it| it.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nsome"));
    assert_refused(short.fetch(), "broke off");
}

#[test]
fn the_time_limit_covers_a_drip_and_a_look_up() {
    let time = Duration::from_millis(500);
    for start in ["HTTP/1.1 200 OK\r\n\r\n", "HTTP/1.1 200 OK\r\nX-Slow: "] {
        let (server, _) = endless(start, vec![b'a'], Duration::from_millis(10));
        assert_refused(fetch(&server.client().timeout(time), &server.url("/")), "within 500ms");
    }
    let server = Server::of("text/plain", "");
    let stuck = server.client().timeout(time).resolver(|_| {
        loop {
            thread::park()
        }
    });
    assert_refused(fetch(&stuck, &server.url("/")), "within 500ms");
}

#[test]
fn the_time_limit_covers_the_conversion() {
    let server = Server::of("text/html", "<div>a".repeat(500_000));
    let client = server.client().timeout(Duration::from_millis(100));
    assert_refused(fetch(&client, &server.url("/")), "within 100ms");
}

#[tokio::test]
async fn a_dropped_fetch_hangs_up() {
    let (server, hung_up) =
        endless("HTTP/1.1 200 OK\r\n\r\n", vec![b'a'], Duration::from_millis(10));
    let (client, url) = (server.client().timeout(Duration::MAX), server.url("/"));
    let connected = async {
        while server.requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        result = client.fetch(&url, 0) => panic!("{result:?}"),
        () = connected => {}
    }
    hung_up.recv_timeout(Duration::from_secs(60)).unwrap();
}
