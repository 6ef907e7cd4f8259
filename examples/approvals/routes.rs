//! The operator's requests, and one that tells the stand-in model what to call.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Json, Router, middleware};
use guarded_tools::{ApprovalRequest, Decision, ErrorKind, MessageStore, MessageVerdict};
use guarded_tools::{Reason, Status, reveal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::desk::{Desk, Ticket};
use crate::failure::{self, Failure};
use crate::gate::{self, Gate, Visitor};
use crate::model::StandIn;
use crate::money::{self, euros};
use crate::page;
use crate::past::{self, Ending, Entry};
use crate::samples::{SAMPLES, Sample};

const NO_REQUEST: Failure = Failure::NotFound("This ticket has no such request.");

pub fn router<S: MessageStore + Clone>(desk: Desk<S>, gate: Gate) -> Router {
    Router::new()
        .route("/", get(queue).post(answer))
        .route("/tickets/{order}/results/{id}", get(result))
        .route("/tickets/{order}/tools/{tool}", post(call))
        .fallback((StatusCode::NOT_FOUND, "There is no such page."))
        .method_not_allowed_fallback((StatusCode::METHOD_NOT_ALLOWED, "Use another HTTP method."))
        .with_state(Arc::new(desk))
        .layer(middleware::from_fn(failure::as_page))
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::guard))
}

fn sample(order: i64) -> Result<&'static Sample, Failure> {
    let sample = SAMPLES.iter().find(|sample| sample.order == order);
    sample.ok_or(Failure::NotFound("There is no such ticket."))
}

async fn queue<S: MessageStore + Clone>(
    State(desk): State<Arc<Desk<S>>>,
    Extension(visitor): Extension<Visitor>,
) -> Result<Html<String>, Failure> {
    let mut tickets = Vec::new();
    for sample in &SAMPLES {
        tickets.push(desk.ticket(sample).await?);
    }
    Ok(Html(page::queue(&tickets, &desk.shop.refunds().await?, &desk.earlier, &visitor).into()))
}

#[derive(Deserialize)]
struct Answer {
    order: i64,
    approval: String,
    choice: Choice,
    amount: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Decline,
    /// Ask again what has expired.
    Renew,
    /// The operator has looked into an unknown outcome.
    Dismiss,
}

/// What the page that follows an answer has to say.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Notice {
    late: bool,
    /// An amount that was refused, as it was typed.
    amount: Option<String>,
}

/// It ends with a redirect, so that neither Back nor a reload sends the form again.
async fn answer<S: MessageStore + Clone>(
    State(desk): State<Arc<Desk<S>>>,
    Extension(visitor): Extension<Visitor>,
    Form(answer): Form<Answer>,
) -> Result<Redirect, Failure> {
    let link = visitor.link(&format!("/tickets/{}/results/{}", answer.order, answer.approval));
    // The second half of a double click makes the browser hang up, and axum then drops the handler.
    let notice = tokio::spawn(async move {
        let sample = sample(answer.order)?;
        let till = match answer.choice {
            Choice::Approve => Some(desk.till.lock().await),
            _ => None,
        };
        answer.carry_out(&desk.ticket(sample).await?, visitor.name()).await?;
        drop(till);
        let ticket = desk.ticket(sample).await?;
        if let Some(entry) = ticket.entry(&answer.approval) {
            return Ok(Notice {
                late: answer.is_overtaken_by(entry, visitor.name()),
                amount: None,
            });
        }
        ticket.waiting(&answer.approval).ok_or(NO_REQUEST)?;
        let amount = answer.amount.map(|typed| typed.chars().take(page::MAX_TYPED).collect());
        Ok::<_, Failure>(Notice { late: false, amount })
    });
    let notice = serde_urlencoded::to_string(notice.await??)?;
    Ok(Redirect::to(&format!("{link}&{notice}")))
}

impl Answer {
    /// Only the first decision counts, and a refused amount leaves the request waiting.
    async fn carry_out(&self, ticket: &Ticket, name: &str) -> Result<(), Failure> {
        let id = &self.approval;
        let entry = |ending| ticket.entry(id).filter(|entry| entry.ending == ending);
        let (chat, decision) = match (self.choice, ticket.waiting(id)) {
            (Choice::Approve, Some((chat, request))) => {
                let Ok(cents) = amount(self.amount.as_deref(), request, ticket.left) else {
                    return Ok(());
                };
                (chat, approve(request, cents))
            }
            (Choice::Decline, Some((chat, _))) => (chat, Decision::decline()),
            (Choice::Renew | Choice::Dismiss, Some(_)) => return Err(NO_REQUEST),
            // Any decision on an expired question runs nothing, and has it asked anew.
            (Choice::Renew, None) if let Some(entry) = entry(Ending::Expired) => {
                (&entry.chat, Decision::unavailable())
            }
            (Choice::Dismiss, None) if let Some(entry) = entry(Ending::Unknown) => {
                let _ = entry.chat.send("I have looked into that refund myself.").await?;
                return Ok(());
            }
            (_, None) => return Ok(()),
        };
        match chat.decide(id, decision.by(name)).await.map(drop) {
            Err(error) if error.kind() == ErrorKind::AlreadyDecided => Ok(()),
            Err(error) if error.kind() == ErrorKind::InvalidDecision => Ok(()),
            decided => Ok(decided?),
        }
    }

    /// An answer that only repeats its sender's decision, as a double click does, is not late.
    fn is_overtaken_by(&self, entry: &Entry, name: &str) -> bool {
        let is_own = entry.decision.by == Some(reveal(name).to_string());
        let cents = self.amount.as_deref().map_or(Some(entry.asked.cents), money::parse);
        match (self.choice, entry.decision.verdict) {
            (Choice::Approve, MessageVerdict::Approved) => !is_own || cents != Some(entry.cents),
            (Choice::Decline, MessageVerdict::Declined) => !is_own,
            (choice, _) => matches!(choice, Choice::Approve | Choice::Decline),
        }
    }
}

/// The cents to approve, or what is wrong with them. The model's own amount is checked too, because
/// an approval that `authorize` refuses ends its call.
fn amount(typed: Option<&str>, request: &ApprovalRequest, left: i64) -> Result<i64, String> {
    match typed.map_or(request.arguments()["cents"].as_i64(), money::parse) {
        None => Err("Write an amount such as 12.50, with at most two decimals.".into()),
        Some(0) => Err("To pay nothing, decline.".into()),
        Some(_) if left == 0 => Err("The order has nothing left to refund.".into()),
        Some(cents) if cents > left => {
            Err(format!("The order has only {} left to refund.", euros(left)))
        }
        Some(cents) => Ok(cents),
    }
}

/// An edit replaces all the arguments, and they pass the same checks as the model's.
fn approve(request: &ApprovalRequest, cents: i64) -> Decision {
    let mut arguments = request.arguments().clone();
    if arguments["cents"] == cents {
        return Decision::approve();
    }
    arguments["cents"] = cents.into();
    Decision::edit(arguments.to_string())
}

async fn result<S: MessageStore + Clone>(
    State(desk): State<Arc<Desk<S>>>,
    Extension(visitor): Extension<Visitor>,
    Path((order, id)): Path<(i64, String)>,
    Query(notice): Query<Notice>,
) -> Result<Response, Failure> {
    let ticket = desk.ticket(sample(order)?).await?;
    if let Some(entry) = ticket.entry(&id) {
        return Ok(Html(page::result(entry, notice.late, &visitor).into_string()).into_response());
    }
    let (_, request) = ticket.waiting(&id).ok_or(NO_REQUEST)?;
    let typed = notice.amount.as_deref();
    let problem = amount(typed, request, ticket.left).err();
    let problem = problem.as_deref().unwrap_or("The amount could not be checked. Try again.");
    let page = page::retry(&ticket, request, typed, problem, &visitor).into_string();
    Ok((StatusCode::UNPROCESSABLE_ENTITY, Html(page)).into_response())
}

#[derive(Deserialize)]
struct Customer {
    email: Option<String>,
}

/// The body is a call's arguments, as a model would write them.
async fn call<S: MessageStore + Clone>(
    State(desk): State<Arc<Desk<S>>>,
    Path((order, tool)): Path<(i64, String)>,
    Query(customer): Query<Customer>,
    arguments: String,
) -> Result<Json<Value>, Failure> {
    let sample = sample(order)?;
    let email = customer.email.as_deref().unwrap_or(sample.email);
    let chat = desk.play(sample, email, StandIn::calling(&tool, &arguments)).await?;
    let messages = chat.messages().await?;
    let pending = json!({ "status": Status::Pending, "reason": Reason::ApprovalRequired });
    Ok(Json(match past::calls(&messages).last().and_then(|call| call.result.as_ref()) {
        Some(result) => json!({ "status": result.status, "text": result.text }),
        None => json!({ "status": Status::Pending, "text": pending.to_string() }),
    }))
}
