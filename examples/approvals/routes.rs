//! The operator's requests, and one that stands in for the model.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Json, Router, middleware};
use guarded_tools::{ApprovalRequest, Decision, ErrorKind, Store};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::Order;
use crate::desk::Desk;
use crate::failure::{self, Failure};
use crate::gate::{self, Gate, Token};
use crate::history::Ending;
use crate::money::{self, euros};
use crate::page::{self, BadAmount};

pub fn router<S: Store + Clone>(desk: Desk<S>, gate: Gate) -> Router {
    Router::new()
        .route("/", get(queue).post(answer))
        .route("/tickets/{order}/results/{id}", get(result))
        .route("/tickets/{order}/tools/{tool}", post(call))
        .fallback((StatusCode::NOT_FOUND, "There is no such page."))
        .method_not_allowed_fallback((StatusCode::METHOD_NOT_ALLOWED, "Use another HTTP method."))
        .with_state(desk)
        .layer(middleware::from_fn(failure::as_page))
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::guard))
}

async fn queue<S: Store + Clone>(State(desk): State<Desk<S>>) -> Result<Html<String>, Failure> {
    let (tickets, refunds) = (desk.tickets().await?, desk.shop.refunds().await?);
    Ok(Html(page::queue(&tickets, &refunds).into()))
}

#[derive(Deserialize)]
struct Answer {
    order: i64,
    approval: String,
    choice: Choice,
    amount: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Decline,
    /// The operator has looked into an unknown outcome.
    Dismiss,
}

/// Sending the form twice does no harm: only the first decision counts.
async fn answer<S: Store + Clone>(
    State(desk): State<Desk<S>>,
    Extension(token): Extension<Token>,
    Form(Answer { order, approval, choice, amount }): Form<Answer>,
) -> Result<Response, Failure> {
    let ticket = desk.ticket(order).await?;
    let show_result = |late: bool| {
        let link = token.link(&format!("/tickets/{order}/results/{approval}"));
        Ok(Redirect::to(&format!("{link}&late={late}")).into_response())
    };
    let Some(request) = ticket.waiting.iter().find(|request| request.id() == approval) else {
        let entry = ticket.entry(&approval).ok_or(Failure::NoSuchRequest)?;
        let is_decision = !matches!(choice, Choice::Dismiss);
        if !is_decision {
            desk.history.end(&entry.id, Ending::Dismissed).await?;
        }
        return show_result(is_decision);
    };

    let typed = amount.as_deref();
    let ask_again = |problem| {
        let bad = BadAmount { typed: typed.unwrap_or_default(), problem };
        let page = page::retry(order, request, &bad, &token).into_string();
        Ok((StatusCode::UNPROCESSABLE_ENTITY, Html(page)).into_response())
    };
    let cents = typed.and_then(money::parse);
    let decision = match (choice, cents) {
        (Choice::Approve, None) if typed.is_some() => {
            return ask_again("Write an amount such as 12.50, with at most two decimals.".into());
        }
        (Choice::Approve, cents) => approve(request, cents),
        (Choice::Decline, _) => Decision::decline(),
        (Choice::Dismiss, _) => return Err(Failure::NoSuchRequest),
    };

    match desk.open(order).await?.resolve(&approval, decision.by("operator")).await {
        // A real backend hands `turn` to the model here, unless it is a replay.
        Ok(turn) => show_result(turn.is_replay()),
        // The session has refused the edit, perhaps because another decision has just paid.
        Err(error) if error.kind() == ErrorKind::InvalidDecision => {
            if desk.ticket(order).await?.entry(&approval).is_some() {
                return show_result(true);
            }
            match (cents, desk.shop.order(order).refundable().await?) {
                (Some(0), _) => ask_again("To pay nothing, decline.".into()),
                (Some(cents), left) if cents > left => {
                    ask_again(format!("The order has only {} left to refund.", euros(left)))
                }
                _ => Err(error.into()),
            }
        }
        Err(error) => Err(error.into()),
    }
}

/// An edit replaces all the arguments, and they pass the same checks as the model's.
fn approve(request: &ApprovalRequest, cents: Option<i64>) -> Decision {
    let mut arguments = request.arguments().clone();
    match cents {
        Some(cents) if arguments["cents"] != cents => {
            arguments["cents"] = cents.into();
            Decision::edit(arguments.to_string())
        }
        _ => Decision::approve(),
    }
}

#[derive(Deserialize)]
struct Timing {
    #[serde(default)]
    late: bool,
}

async fn result<S: Store + Clone>(
    State(desk): State<Desk<S>>,
    Extension(token): Extension<Token>,
    Path((order, id)): Path<(i64, String)>,
    Query(Timing { late }): Query<Timing>,
) -> Result<Html<String>, Failure> {
    let ticket = desk.ticket(order).await?;
    let entry = ticket.entry(&id).ok_or(Failure::NoSuchRequest)?;
    Ok(Html(page::result(entry, late, &token).into()))
}

/// Stands in for the model loop: the body is a call's arguments, as a model would write them.
async fn call<S: Store + Clone>(
    State(desk): State<Desk<S>>,
    Path((order, tool)): Path<(i64, String)>,
    arguments: String,
) -> Result<Json<Value>, Failure> {
    let session = desk.open(order).await?;
    // Each call is a fresh look at the ticket, so earlier declines and steps do not count.
    session.reset_limits().await?;
    let outcome = session.call(&tool, &arguments).await;
    Ok(Json(json!({ "status": outcome.status(), "text": outcome.text() })))
}
