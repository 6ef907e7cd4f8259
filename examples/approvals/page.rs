//! The operator's pages. maud escapes every value, and `reveal` shows what would be invisible.

use std::time::{SystemTime, UNIX_EPOCH};

use axum::http::StatusCode;
use guarded_tools::{ApprovalRequest, reveal};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::agent::Refund;
use crate::desk::Ticket;
use crate::gate::Token;
use crate::history::{Ending, Entry};
use crate::money::{decimal, euros};

/// An amount that was refused, as the operator typed it.
pub struct BadAmount<'a> {
    pub typed: &'a str,
    pub problem: String,
}

pub fn queue(tickets: &[Ticket], refunds: &[(i64, Refund)]) -> Markup {
    let past = || tickets.iter().flat_map(|ticket| &ticket.past);
    let unpaid = past().filter(|entry| entry.ending.is_some_and(|ending| ending != Ending::Paid));
    let unpaid: Vec<_> = unpaid.collect();
    let body = html! {
        @for entry in past().filter(|entry| entry.ending.is_none()) {
            section .unknown {
                p { (report(entry)) }
                (form(entry.order, &entry.id, html! {
                    button name="choice" value="dismiss" { "I have checked this" }
                }))
            }
        }

        @if tickets.iter().all(|ticket| ticket.waiting.is_empty()) { p { "Nothing is waiting." } }
        @for ticket in tickets {
            @for request in &ticket.waiting { (card(ticket.order, request, None)) }
        }

        h2 { "Refunds paid" }
        @if refunds.is_empty() { p { "None yet." } }
        ul {
            @for (order, refund) in refunds {
                li .paid { (subject(*order, refund.cents, refund)) " for " (text(&refund.reason)) }
            }
        }

        @if !unpaid.is_empty() {
            h2 { "Other requests" }
            ul { @for entry in unpaid { li { (report(entry)) } } }
        }
    };
    layout("Waiting for approval", body, None)
}

/// This page has no cards, so the second half of a double click finds none under the pointer.
pub fn result(entry: &Entry, is_late: bool, token: &Token) -> Markup {
    let body = html! {
        @if is_late {
            p role="alert" {
                "It changed nothing, because the request "
                @if entry.ending == Some(Ending::Expired) { "had expired." }
                @else { "had been decided already. If you clicked twice, the first click counted." }
            }
        }
        p role="status" .unknown[entry.ending.is_none()] { (report(entry)) }
    };
    layout(if is_late { "Your decision came too late" } else { "Result" }, body, Some(token))
}

pub fn retry(order: i64, request: &ApprovalRequest, bad: &BadAmount, token: &Token) -> Markup {
    layout("Check the amount", card(order, request, Some(bad)), Some(token))
}

pub fn error(status: StatusCode, message: &str, token: Option<&Token>) -> Markup {
    let title = status.canonical_reason().unwrap_or("Error");
    layout(title, html! { p role="alert" { (text(message)) } }, token)
}

fn layout(title: &str, body: Markup, way_back: Option<&Token>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main {
                    h1 { (title) }
                    (body)
                    @if let Some(token) = way_back {
                        p { a href=(token.link("/")) { "Back to the requests" } }
                    }
                }
            }
        }
    }
}

fn card(order: i64, request: &ApprovalRequest, bad: Option<&BadAmount>) -> Markup {
    let arguments = request.arguments();
    let asked = decimal(arguments["cents"].as_i64().unwrap_or_default());
    // The preview ends with the payee, which gets a box of its own so that it cannot cover the amount.
    let preview = request.preview().unwrap_or(request.tool());
    let payee = arguments["pay_to"].as_str().unwrap_or_default();
    html! {
        article {
            h2 { (reveal(preview.strip_suffix(payee).unwrap_or(preview))) (text(payee)) }
            dl {
                dt { "Why you are asked" }
                dd {
                    "The model called " code { (request.tool()) } ", and " (request.why()) "."
                    @if !request.sources().is_empty() {
                        " " mark { "It had read external data: " (text(&request.sources().join(", "))) }
                    }
                }
                @for destination in request.destinations() {
                    dt { "Payee" }
                    dd {
                        code { (text(destination.value())) } " "
                        @if destination.named_by_user() { "was named by the user." }
                        @else { mark { "was never named by the user." } }
                    }
                }
                dt { "The model's reason" }
                dd { blockquote { (text(arguments["reason"].as_str().unwrap_or_default())) } }
                dt { "Expires" }
                dd { (expiry(request.expires_at())) }
            }
            @if let Some(bad) = bad {
                p role="alert" { (bad.problem) " Nothing was paid, and the request still waits." }
            }
            (form(order, request.id(), html! {
                // Enter in a field presses the form's first button, and should decide nothing.
                button disabled hidden {}
                label {
                    "Amount in EUR "
                    input name="amount" inputmode="decimal" aria-invalid=(bad.is_some())
                        value=(bad.map_or(&*asked, |bad| bad.typed));
                }
                button name="choice" value="decline" { "Decline" }
                button name="choice" value="approve" { "Approve" }
            }))
        }
    }
}

/// With no `action`, a form goes to its page's address, token and all. With `autocomplete`, a
/// reload could put one card's amount into the card that has taken its place.
fn form(order: i64, id: &str, controls: Markup) -> Markup {
    html! {
        form method="post" autocomplete="off" {
            input type="hidden" name="order" value=(order);
            input type="hidden" name="approval" value=(id);
            (controls)
        }
    }
}

fn report(entry: &Entry) -> Markup {
    let (verdict, explanation) = match entry.ending {
        Some(Ending::Paid) => ("Refunded", ""),
        Some(Ending::Declined) => ("Declined", "Nothing was paid."),
        Some(Ending::Expired) => ("Expired", "Nothing was paid."),
        Some(Ending::NotCovered) => {
            ("No longer allowed", "The order has less than that left. Nothing was paid.")
        }
        Some(Ending::NotChecked) => (
            "Could not be checked",
            "The database failed. Nothing was paid, and the model has to ask again.",
        ),
        Some(Ending::Refused) => ("Refused", "Nothing was paid. The server's log has the reason."),
        Some(Ending::Dismissed) => ("Checked by the operator", "Its outcome was unknown."),
        None => (
            "Outcome unknown",
            "It may have been paid, with this amount or an edited one, or may still be running. \
             Before you pay it again, look for a payment with the key ",
        ),
    };
    let Entry { order, asked, paid, .. } = entry;
    let cents = paid.unwrap_or(asked.cents);
    html! {
        strong { (verdict) ":" } " " (subject(*order, cents, asked)) ". " (explanation)
        @if cents != asked.cents { "The model had asked for " (euros(asked.cents)) "." }
        @if entry.ending.is_none() { code { (entry.key) } "." }
    }
}

fn subject(order: i64, cents: i64, refund: &Refund) -> Markup {
    html! { (euros(cents)) " of order " (order) " to " code { (text(&refund.pay_to)) } }
}

/// Text that a model wrote. A `bdi` keeps its direction to itself, and the style clips it.
fn text(text: &str) -> Markup {
    html! { bdi { (reveal(text)) } }
}

/// The page may stay open for long, so this gives the time of day too.
fn expiry(at: SystemTime) -> String {
    let minutes_since = |since| at.duration_since(since).unwrap_or_default().as_secs() / 60;
    let (clock, left) = (minutes_since(UNIX_EPOCH), minutes_since(SystemTime::now()));
    let left = if left == 0 { "under a minute".to_owned() } else { format!("{left} min") };
    format!("At {:02}:{:02} UTC, in {left}", clock / 60 % 24, clock % 60)
}
