//! Databases that earlier versions of this example wrote.

use std::time::Duration;

use guarded_tools::SqliteStore;
use sqlx::SqlitePool;

use super::{Server, database, sql};
use crate::gate::Gate;

/// Three requests wait in each, and order 18 no longer covers the one for 250.00 EUR.
async fn upgraded(url: &str, dump: &str) -> Server {
    sql(url, dump).await;
    tokio::join!(Server::start(url), Server::start(url));
    let server = Server::start(url).await;
    assert_eq!(server.counts().await, (3, 1));
    (server.page().await)
        .says("Refund 7.00 EUR of order 18 to bob@example.com")
        .says("Refund 250.00 EUR of order 18 to eve@example.net")
        .says("That is less than this refund.");

    server.submit(&server.form("approve").await).await.says("Refunded: 40.00 EUR of order 17");
    let restarted = Server::start(url).await;
    assert_eq!(restarted.counts().await, (2, 2));
    restarted
}

#[tokio::test]
async fn a_database_with_a_table_of_requests_loses_none() {
    let (_folder, url) = database();
    let server = upgraded(&url, include_str!("fixtures/83508f5.sql")).await;
    (server.page().await)
        .says("5.00 EUR of order 18 to bob@example.com: paid 4.00 EUR.")
        .says("6.00 EUR of order 18 to bob@example.com: declined.")
        .says("8.00 EUR of order 18 to bob@example.com: outcome unknown.")
        .says("e1003a76c1f0c2bc7b1030bfa3a2320a-4-0");
}

#[tokio::test]
async fn a_database_without_that_table_keeps_its_requests_and_refunds() {
    let (_folder, url) = database();
    let server = upgraded(&url, include_str!("fixtures/745fad1.sql")).await;
    server.page().await.says("5.00 EUR of order 18 to bob@example.com for Late");
}

#[tokio::test]
async fn an_upgrade_that_was_cut_off_loses_no_request() {
    for position in 0..3 {
        let (_folder, url) = database();
        sql(&url, include_str!("fixtures/83508f5.sql")).await;
        SqliteStore::new(SqlitePool::connect(&url).await.unwrap()).await.unwrap();
        let fault = format!(
            "CREATE TRIGGER fault BEFORE INSERT ON guarded_tools_messages
             WHEN new.position = {position} BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
        );
        sql(&url, &fault).await;
        let gate = Gate::new(3000).unwrap();
        assert!(crate::app(&url, Duration::from_secs(3600), gate).await.is_err());
        upgraded(&url, "DROP TRIGGER fault").await;
    }
}
