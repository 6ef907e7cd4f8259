use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Form, Json, Router, middleware};
use guarded_tools::{Decision, ErrorKind, Store, Turn};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::gate::{self, Gate};
use crate::page;

pub fn router<S: Store + Clone>(desk: Desk<S>, gate: Gate) -> Router {
    Router::new()
        .route("/", get(show).post(decide))
        .route("/tickets/{order}/tools/{tool}", post(call))
        .with_state(desk)
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::guard))
}

async fn show<S: Store + Clone>(State(desk): State<Desk<S>>) -> Result<Html<String>, Failure> {
    render(&desk, None).await
}

#[derive(Deserialize)]
struct Answer {
    order: i64,
    approval: String,
    choice: Choice,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Decline,
}

/// Sending the form twice does no harm: only the first decision counts.
async fn decide<S: Store + Clone>(
    State(desk): State<Desk<S>>,
    Form(Answer { order, approval, choice }): Form<Answer>,
) -> Result<Html<String>, Failure> {
    let decision = match choice {
        Choice::Approve => Decision::approve(),
        Choice::Decline => Decision::decline(),
    };
    let session = desk.open(order).await?;
    // In a task of its own, because axum drops a handler whose client hangs up.
    let resolve = async move { session.resolve(&approval, decision.by("operator")).await };
    let turn = tokio::spawn(resolve).await??;
    // A real backend hands `turn` to the model here.
    render(&desk, Some(&turn)).await
}

/// Stands in for the model loop: the body is a call's arguments, as a model would write them.
async fn call<S: Store + Clone>(
    State(desk): State<Desk<S>>,
    Path((order, tool)): Path<(i64, String)>,
    arguments: String,
) -> Result<Json<Value>, Failure> {
    let outcome = desk.open(order).await?.call(&tool, &arguments).await;
    Ok(Json(json!({ "status": outcome.status(), "text": outcome.text() })))
}

async fn render<S: Store + Clone>(
    desk: &Desk<S>,
    decided: Option<&Turn>,
) -> Result<Html<String>, Failure> {
    let (pending, refunds) = (desk.pending().await?, desk.shop.refunds().await?);
    Ok(Html(page::page(decided, &pending, &refunds).into_string()))
}

struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let answer = match self.0.downcast_ref().map(guarded_tools::Error::kind) {
            Some(ErrorKind::SessionNotFound) => (StatusCode::NOT_FOUND, "There is no such ticket."),
            Some(ErrorKind::UnknownApproval) => {
                (StatusCode::NOT_FOUND, "This ticket has no such request.")
            }
            _ => {
                eprintln!("{:#}", self.0);
                (StatusCode::SERVICE_UNAVAILABLE, "The database failed. It is safe to try again.")
            }
        };
        answer.into_response()
    }
}
