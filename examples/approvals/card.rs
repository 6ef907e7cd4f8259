//! A waiting request, with the evidence for each of its values.

use std::time::{SystemTime, UNIX_EPOCH};

use guarded_tools::{ApprovalRequest, Excerpt, Origin, Writer, reveal};
use maud::{Markup, html};
use serde_json::Value;

use crate::desk::Ticket;
use crate::money::euros;

/// `controls` go before the evidence if they are `urgent`, and else after it.
pub fn card(ticket: &Ticket, request: &ApprovalRequest, controls: Markup, urgent: bool) -> Markup {
    let arguments = request.arguments();
    // The preview ends with the payee, which gets a box of its own so that it cannot cover the amount.
    let preview = request.preview().unwrap_or(request.tool());
    let payee = reveal(arguments["pay_to"].as_str().unwrap_or_default()).to_string();
    html! {
        article {
            h2 { (preview.strip_suffix(&payee).unwrap_or(preview)) (text(&payee)) }
            @if urgent { (controls) }
            dl {
                dt { "Left of the order" }
                dd {
                    (euros(ticket.left))
                    @if arguments["cents"].as_i64() > Some(ticket.left) {
                        " " strong .warning { "That is less than this refund." }
                    }
                }
                @if let Some(task) = request.user_request() {
                    dt { "The user asked" }
                    dd { blockquote { (text(task)) } }
                }
                @for origin in request.origins() { (value(origin, arguments)) }
                @if let Some(said) = request.model_text() {
                    dt { "The model says" }
                    dd { blockquote { (text(said)) } }
                }
                dt { "Why you are asked" }
                dd { "The model called " code { (request.tool()) } ", and " (request.why()) "." }
                dt { "Expires" }
                dd { (expiry(request.expires_at())) }
            }
            @if !urgent { (controls) }
        }
    }
}

fn value(origin: &Origin, arguments: &Value) -> Markup {
    // The origin's own copy spells out the `\r` of a Windows line break.
    let value = text(arguments[origin.path()].as_str().unwrap_or(origin.value()));
    let (label, value) = match origin.path() {
        "pay_to" => ("Payee", html! { code { (value) } }),
        "reason" => ("The model's reason", html! { blockquote { (value) } }),
        // The heading has the amount.
        _ if origin.excerpts().next().is_none() => return html! {},
        _ => ("Amount in cents", value),
    };
    html! {
        dt { (label) }
        dd {
            (value)
            @if origin.is_warning() {
                " " strong .warning {
                    @if origin.is_destination() { "This does not come from the user." }
                    @else { "It has an outsider's words." }
                }
            }
            @match origin.excerpt() {
                Some(first) => (quote("First seen in", first)),
                None if origin.is_destination() && origin.writer().is_some() => {
                    p { "It comes from the model alone." }
                }
                None => {}
            }
            @if let Some(like) = origin.resembles() {
                @if !origin.value().is_ascii() {
                    p { "Spelled out: " code { (origin.value().escape_default()) } }
                }
                (quote("Not the same as this one in", like))
            }
            @for repeat in origin.repeats() { (quote("Also in", repeat)) }
            @if origin.other_outputs() > 0 {
                p { "Later outputs that have it too: " (origin.other_outputs()) "." }
            }
            // An outsider decides how many there are, so only the first takes room.
            @if let [first, more @ ..] = origin.passages() {
                (quote("A part is copied from", first))
                @if !more.is_empty() {
                    details {
                        summary { "Further copied parts: " (more.len()) }
                        @for passage in more { (quote("A part is copied from", passage)) }
                    }
                }
            }
        }
    }
}

/// An excerpt may be an attacker's, so it has a frame, and a caption that says whose it is.
fn quote(lead: &str, excerpt: &Excerpt) -> Markup {
    let writer = excerpt.writer();
    html! {
        figure .external[writer.is_external()] {
            figcaption {
                (lead) " "
                @if *writer == Writer::User { "the user's message" }
                @else { (text(&writer.to_string())) }
                @if writer.is_external() { ". " strong { "An outsider wrote this" } }
                ":"
            }
            // Each part has a box of its own, so that none can push the value out of sight.
            blockquote {
                bdi .before { (excerpt.before()) }
                bdi { mark { (excerpt.matched()) } }
                bdi { (excerpt.after()) }
            }
        }
    }
}

/// Text that others wrote, with its line breaks. A `bdi` keeps its direction to itself, the style
/// clips it, and `reveal` shows what would be invisible.
pub fn text(text: &str) -> Markup {
    let mut lines: Vec<_> = text.lines().map(|line| reveal(line).to_string()).collect();
    // A run of blank lines would hide what follows it.
    lines.dedup_by(|line, above| line.trim().is_empty() && above.trim().is_empty());
    html! { bdi { (lines.join("\n")) } }
}

/// The page may stay open for long, so this gives the time of day too.
fn expiry(at: SystemTime) -> String {
    let minutes_since = |since| at.duration_since(since).unwrap_or_default().as_secs() / 60;
    let (clock, left) = (minutes_since(UNIX_EPOCH), minutes_since(SystemTime::now()));
    let left = if left == 0 { "under a minute".to_owned() } else { format!("{left} min") };
    format!("At {:02}:{:02} UTC, in {left}", clock / 60 % 24, clock % 60)
}
