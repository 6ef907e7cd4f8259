//! The operator's page. maud escapes every value, and `reveal` shows what would be invisible.

use guarded_tools::{ApprovalRequest, Outcome, Reason, Turn, reveal};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::agent::{Refund, euros};

pub fn page(
    decided: Option<&Turn>,
    pending: &[(i64, ApprovalRequest)],
    refunds: &[(i64, Refund)],
) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Approvals" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Waiting for approval" }
                @for outcome in decided.map_or(&[][..], Turn::outcomes) {
                    p role="status" { (summary(outcome)) " " a href="" { "Refresh" } }
                }
                @if pending.is_empty() { p { "Nothing is waiting." } }
                @for (order, request) in pending { (card(*order, request)) }

                h1 { "Refunds paid" }
                @if refunds.is_empty() { p { "None yet." } }
                ul {
                    @for (order, refund) in refunds {
                        li {
                            "Order " (order) ": " (euros(refund.cents))
                            " to " code { (reveal(&refund.pay_to)) }
                            " for " code { (reveal(&refund.reason)) }
                        }
                    }
                }
            }
        }
    }
}

fn card(order: i64, request: &ApprovalRequest) -> Markup {
    html! {
        article {
            h2 { (reveal(request.preview().unwrap_or(request.tool()))) }
            dl {
                dt { "Why you are asked" }
                dd {
                    "The model called " code { (request.tool()) } ", and " (request.why()) "."
                    @if !request.sources().is_empty() {
                        " " mark { "It had read external data: " (reveal(&request.sources().join(", "))) }
                    }
                }
                @for destination in request.destinations() {
                    dt { "Destination" }
                    dd {
                        code { (reveal(destination.value())) } " "
                        @if destination.named_by_user() { "was named by the user." }
                        @else { mark { "was never named by the user" } }
                    }
                }
                dt { "The model wrote" }
                dd { code { (reveal(&request.arguments().to_string())) } }
            }
            // With no `action`, the form goes to this page's address, token and all.
            form method="post" {
                input type="hidden" name="order" value=(order);
                input type="hidden" name="approval" value=(request.id());
                button name="choice" value="decline" { "Decline" }
                button name="choice" value="approve" { "Approve" }
            }
        }
    }
}

fn summary(outcome: &Outcome) -> &str {
    match outcome.reason() {
        None => outcome.text(),
        Some(Reason::UserDeclined) => "Declined. Nothing was paid.",
        Some(Reason::ApprovalExpired) => "The request has expired. Nothing was paid.",
        Some(Reason::NotAuthorized) => "The refund is no longer allowed. Nothing was paid.",
        Some(Reason::OutcomeUnknown | Reason::TimedOut | Reason::ToolFailed) => {
            "The refund started and is not known to have finished. Check the list below."
        }
        Some(_) => outcome.text(),
    }
}
