//! The operator's pages. maud escapes every value.

use std::cmp::Reverse;

use axum::http::StatusCode;
use guarded_tools::{ApprovalRequest, MessageDecision, MessageVerdict};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::agent::RefundInput;
use crate::card::{card, text};
use crate::desk::Ticket;
use crate::gate::Visitor;
use crate::money::{decimal, euros};
use crate::past::{Ending, Entry};
use crate::upgrade::Earlier;

/// The characters of an amount or a name.
pub const MAX_TYPED: usize = 40;

pub fn queue(
    tickets: &[Ticket],
    refunds: &[(i64, RefundInput)],
    earlier: &[Earlier],
    visitor: &Visitor,
) -> Markup {
    let mut past: Vec<_> = tickets.iter().flat_map(|ticket| &ticket.past).collect();
    past.sort_by_key(|entry| Reverse(entry.decision.at));
    let body = html! {
        details {
            summary { "Deciding as " (text(visitor.name())) }
            form action="/" {
                input type="hidden" name="token" value=(visitor.token);
                label { "Your name " input name="name" maxlength=(MAX_TYPED); }
                button type="submit" { "Use this name" }
            }
        }

        @for entry in past.iter().filter(|entry| entry.ending == Ending::Unknown) {
            section .unknown {
                p { (report(entry)) }
                (form(entry.order, &entry.decision.id, visitor, html! {
                    button name="choice" value="dismiss" { "I have checked this" }
                }))
            }
        }

        @if tickets.iter().all(|ticket| ticket.waiting.is_empty()) { p { "Nothing is waiting." } }
        @for ticket in tickets {
            @for (_, request) in &ticket.waiting {
                (card(ticket, request, controls(ticket.order, request, None, visitor), false))
            }
        }

        h2 { "Decided or expired" }
        @if past.is_empty() { p { "None yet." } }
        ul #past {
            @for entry in past {
                li {
                    (report(entry))
                    @if entry.ending == Ending::Expired {
                        (form(entry.order, &entry.decision.id, visitor, html! {
                            button name="choice" value="renew" { "Ask again" }
                        }))
                    }
                }
            }
        }

        h2 { "Refunds paid" }
        @if refunds.is_empty() { p { "None yet." } }
        ul {
            @for (order, RefundInput { cents, pay_to, reason }) in refunds {
                li .paid { (subject(*order, *cents, pay_to)) " for " blockquote { (text(reason)) } }
            }
        }

        @if !earlier.is_empty() {
            h2 { "Asked before the upgrade" }
            ul {
                @for Earlier { order, asked, ending, .. } in earlier {
                    li { (subject(*order, asked.cents, &asked.pay_to)) ": " (ending) "." }
                }
            }
        }
    };
    layout("Waiting for approval", body, None)
}

/// This page has no cards, so the second half of a double click finds none under the pointer.
pub fn result(entry: &Entry, is_late: bool, visitor: &Visitor) -> Markup {
    let body = html! {
        @if is_late {
            p role="alert" {
                "It changed nothing, because the request "
                @if entry.decision.verdict == MessageVerdict::Expired { "had expired." }
                @else { "had been settled already." }
            }
        }
        p role="status" .unknown[entry.ending == Ending::Unknown] { (report(entry)) }
    };
    layout(if is_late { "Your decision came too late" } else { "Result" }, body, Some(visitor))
}

/// The problem and the field come first, so that a small screen shows both.
pub fn retry(
    ticket: &Ticket,
    request: &ApprovalRequest,
    typed: Option<&str>,
    problem: &str,
    visitor: &Visitor,
) -> Markup {
    let body = html! {
        p role="alert" { (problem) " Nothing was paid, and the request still waits." }
        (card(ticket, request, controls(ticket.order, request, typed, visitor), true))
    };
    layout("Check the amount", body, Some(visitor))
}

pub fn error(status: StatusCode, message: &str, visitor: Option<&Visitor>) -> Markup {
    let title = status.canonical_reason().unwrap_or("Error");
    layout(title, html! { p role="alert" { (text(message)) } }, visitor)
}

fn layout(title: &str, body: Markup, way_back: Option<&Visitor>) -> Markup {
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
                    @if let Some(visitor) = way_back {
                        p { a href=(visitor.link("/")) { "Back to the requests" } }
                    }
                }
            }
        }
    }
}

/// `refused` is an amount as the operator typed it.
fn controls(
    order: i64,
    request: &ApprovalRequest,
    refused: Option<&str>,
    visitor: &Visitor,
) -> Markup {
    let asked = decimal(request.arguments()["cents"].as_i64().unwrap_or_default());
    let controls = html! {
        // Enter in a field presses the form's first button, and should decide nothing.
        button disabled hidden {}
        label {
            "Amount in EUR "
            input name="amount" inputmode="decimal" maxlength=(MAX_TYPED)
                aria-invalid=(refused.is_some()) value=(refused.unwrap_or(&asked));
        }
        button name="choice" value="decline" { "Decline" }
        button name="choice" value="approve" { "Approve" }
    };
    form(order, request.id(), visitor, controls)
}

/// With `autocomplete`, a reload could put one card's amount into the card that has taken its place.
fn form(order: i64, id: &str, visitor: &Visitor, controls: Markup) -> Markup {
    html! {
        form method="post" action=(visitor.link("/")) autocomplete="off" {
            input type="hidden" name="order" value=(order);
            input type="hidden" name="approval" value=(id);
            (controls)
        }
    }
}

fn report(entry: &Entry) -> Markup {
    let Entry { order, asked, cents, decision, ending, .. } = entry;
    let (verdict, explanation) = match ending {
        Ending::Paid => ("Refunded", ""),
        Ending::Declined => ("Declined", "Nothing was paid."),
        Ending::Expired => ("Expired", "Nothing was paid."),
        Ending::Renewed => ("Expired", "It was asked again."),
        Ending::NotRenewed => ("Expired", "Nothing was paid, and it could not be asked again."),
        Ending::Withdrawn => ("Withdrawn", "Nothing was paid."),
        Ending::NotCovered => ("Not paid", "The order no longer covered it."),
        Ending::Refused => ("Not paid", "It did not start. The server's log has the reason."),
        Ending::Dismissed => ("Checked by the operator", "Its outcome was unknown."),
        Ending::Unknown => (
            "Outcome unknown",
            "It may have been paid, or may still be running. Before you pay it again, look for a \
             payment with the key ",
        ),
    };
    html! {
        strong { (verdict) ":" } " " (subject(*order, *cents, &asked.pay_to)) ". " (explanation)
        @if *ending == Ending::Unknown { code { (entry.key) } "." }
        @if *cents != asked.cents { " The model had asked for " (euros(asked.cents)) "." }
        " " small { (signature(decision)) }
    }
}

fn signature(decision: &MessageDecision) -> Markup {
    html! {
        @match (decision.verdict, &decision.by) {
            (MessageVerdict::Approved, Some(by)) => { "Approved by " (text(by)) }
            (MessageVerdict::Declined, Some(by)) => { "Declined by " (text(by)) }
            _ => "Closed with no decision",
        }
        @if let Some(at) = decision.at { " on " (httpdate::fmt_http_date(at).replace("GMT", "UTC")) }
    }
}

fn subject(order: i64, cents: i64, pay_to: &str) -> Markup {
    html! { (euros(cents)) " of order " (order) " to " code { (text(pay_to)) } }
}
