use std::process::Command;

use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{Client, HANDSHAKE, STATELESS, done};
use crate::fixture::World;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// One copy of the caller's record for each read would be over 300 MiB.
const MAX_PEAK_MIB: f32 = 100.0;

/// The test runs itself again alone, since the heap is the whole process's.
#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_reads_are_answered_while_sixteen_large_requests_wait() {
    if std::env::var_os("MCP_TEST_ALONE").is_none() {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["a_hundred_reads_are_answered", "--nocapture"])
            .env("MCP_TEST_ALONE", "1")
            .output()
            .unwrap();
        let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        println!("{report}");
        return assert!(report.contains("1 passed"));
    }
    for revision in [STATELESS, HANDSHAKE] {
        HEAP.reset_peak_usage();
        let world = World::default();
        let service = world.service(world.server());
        let mut asker = Client::http(&service, "ada", revision).await;
        let (mut waiting, large) =
            (Vec::new(), json!({ "folder": "a", "text": "x".repeat(100_000) }));
        for _ in 0..16 {
            waiting.push(asker.ask("save", large.clone()).await);
        }
        let mut readers = Vec::new();
        for _ in 0..100 {
            readers.push(Client::http(&service, "ada", revision).await);
        }
        let read = async |mut reader: Client| reader.call("whoami", json!({})).await;
        for reply in JoinSet::from_iter(readers.into_iter().map(read)).join_all().await {
            assert_eq!(done(&reply), "ada looked");
        }
        let peak = HEAP.peak_usage_as_mb();
        println!("{revision}: {peak:.0} MiB of heap at the peak, with the clients'");
        assert!(peak < MAX_PEAK_MIB);
        assert_eq!(world.log().len(), 100);
        done(&asker.answer(&waiting[0], "accept").await);
    }
}
