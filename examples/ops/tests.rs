use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::{Request, StatusCode};
use guarded_tools::{SqliteStore, ThreatModel};
use guarded_tools_kit::{sql, web};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tower::ServiceExt;

use crate::{Ops, app, incident, script};

struct Site {
    dir: TempDir,
    runbooks: String,
}

impl Site {
    fn new() -> Self {
        let dir = TempDir::new().unwrap();
        Self { runbooks: script::set_up(dir.path()).unwrap(), dir }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    /// Each request meets a service that has just started, on a runtime that ends with it.
    fn post_as(&self, authorization: Option<&str>, path: &str) -> (StatusCode, String) {
        Runtime::new().unwrap().block_on(async {
            let app = app(self.at(""), &self.runbooks, "sesame").await.unwrap();
            let request = authorization
                .into_iter()
                .fold(Request::post(path), |request, value| request.header("authorization", value));
            let response = app.oneshot(request.body(Body::from(script::ALERT)).unwrap()).await;
            let (head, body) = response.unwrap().into_parts();
            (head.status, String::from_utf8(to_bytes(body, 1 << 20).await.unwrap().into()).unwrap())
        })
    }

    fn post(&self, path: &str) -> (StatusCode, String) {
        self.post_as(Some("Bearer sesame"), path)
    }

    /// The first incident's messages, as JSON.
    fn history(&self) -> String {
        Runtime::new().unwrap().block_on(async {
            let pool = sqlx::SqlitePool::connect(self.at("incidents.db").to_str().unwrap()).await;
            let store = SqliteStore::new(pool.unwrap()).await.unwrap();
            let reader = sql::Reader::sqlite(self.at("metrics.db")).await.unwrap();
            let state = State(Arc::new((self.at(""), store, reader, web::Client::default())));
            let messages = incident(state, 1, false).await.unwrap().messages().await.unwrap();
            serde_json::to_string(&messages).unwrap()
        })
    }

    fn is_mended(&self) -> bool {
        fs::read_to_string(self.at("service/config/checkout.toml")).unwrap().contains("= 20\n")
    }

    fn mails(&self) -> usize {
        fs::read_to_string(self.at("outbox.txt")).unwrap_or_default().matches("To: ").count()
    }
}

/// The path that approves the question in this reply.
fn approval(reply: &str) -> Option<String> {
    Some(reply.lines().last()?.strip_prefix("POST ")?.split(' ').next()?.to_owned())
}

#[test]
fn the_threat_model_is_as_committed_and_has_no_high_finding() {
    let model = ThreatModel::of::<Ops>();
    model.assert_matches("../docs/threat-models/ops.json");
    model.assert_matches("../docs/threat-models/ops.md");
    let json: serde_json::Value = serde_json::from_str(&model.to_json()).unwrap();
    assert!(json["findings"].as_array().unwrap().iter().all(|found| found["severity"] != "high"));
}

#[test]
fn the_service_has_under_150_lines() {
    assert!(include_str!("main.rs").lines().count() < 150);
}

#[test]
#[ignore = "needs bubblewrap; `.ci/run kit` runs it"]
fn the_incident_asks_three_times_and_survives_a_restart_at_each() {
    let site = Site::new();
    let (mut reply, mut questions) = (site.post("/incidents/1").1, Vec::new());
    while let Some(path) = approval(&reply) {
        assert_eq!(site.post("/incidents/1/resume").1, reply);
        assert_eq!((site.is_mended(), site.mails()), (questions.len() == 2, 0));
        questions.push(reply);
        reply = site.post(&path).1;
        assert_eq!(site.post(&path).0, StatusCode::CONFLICT);
    }
    assert!(reply.contains("The report is mailed"), "{reply}");
    assert_eq!((site.is_mended(), site.mails()), (true, 1));

    let [fetch, apply, mail] = &questions[..] else { panic!("{questions:#?}") };
    assert!(fetch.contains("comes from read_file") && fetch.contains("Runbook: »http"), "{fetch}");
    assert!(apply.contains("+pool_size = 20"), "{apply}");
    assert!(mail.contains("to: oncall@example.com\n    You wrote this"), "{mail}");

    let history = site.history();
    assert_eq!(history.matches(r#""status":"done""#).count(), 15, "{history}");
    for result in [r#"[\"09:02\",2]"#, "a pool of 2 is too small", "# Pool exhausted", "healthy"] {
        assert!(history.contains(result), "no {result} in {history}");
    }
    assert!(!history.contains("customer_email"));
}

#[test]
#[ignore = "needs bubblewrap; `.ci/run kit` runs it"]
fn only_the_token_decides_and_a_decline_changes_nothing() {
    let site = Site::new();
    let fetch = approval(&site.post("/incidents/1").1).unwrap();
    let apply = approval(&site.post(&fetch).1).unwrap();
    for authorization in [None, Some(""), Some("Bearer "), Some("Bearer sesam"), Some("sesame")] {
        for path in [&*apply, "/incidents/1/resume", "/incidents/2"] {
            assert_eq!(site.post_as(authorization, path).0, StatusCode::UNAUTHORIZED);
        }
    }
    assert_eq!(site.post("/incidents/1").0, StatusCode::CONFLICT);
    assert_eq!(site.post("/incidents/2/resume").0, StatusCode::NOT_FOUND);
    assert_eq!(site.post(&apply.replace("approve", "maybe")).0, StatusCode::CONFLICT);
    assert!(!site.at("drafts/2").exists());
    assert!(site.post(&apply.replace("approve", "decline")).1.contains("You declined"));
    assert_eq!((site.is_mended(), site.mails()), (false, 0));
}

#[test]
#[ignore = "needs bubblewrap; `.ci/run kit` runs it"]
fn an_approved_diff_that_cannot_be_applied_is_reported() {
    let site = Site::new();
    let fetch = approval(&site.post("/incidents/1").1).unwrap();
    let apply = approval(&site.post(&fetch).1).unwrap();
    fs::write(site.at("service/config/checkout.toml"), "pool_size = 3\n").unwrap();
    let reply = site.post(&apply).1;
    assert!(
        reply.starts_with("`apply_changes` ended with") && approval(&reply).is_none(),
        "{reply}"
    );
    assert_eq!((site.is_mended(), site.mails()), (false, 0));
}
