//! Reads a whole response, and mends its echo.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use crate::provider::common::echo;
use crate::provider::common::form::Form;
use crate::provider::common::reading::{Found, Reading};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

pub(super) const FORM: Form = Form { punctuation: "_-.:", ..Form::new("arguments") };

#[derive(Deserialize)]
struct Body<'a> {
    status: String,
    continuation_token: Option<String>,
    #[serde(borrow)]
    steps: Option<Raw<'a>>,
    #[serde(borrow)]
    errors: Option<Vec<Raw<'a>>>,
    /// Responses has a `status` too, and so had this API before it had steps.
    #[serde(borrow, alias = "outputs")]
    output: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Step {
    r#type: String,
    id: Option<String>,
    call_id: Option<String>,
}

#[derive(Deserialize)]
struct Call<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Output<'a> {
    #[serde(borrow)]
    content: Option<Vec<Raw<'a>>>,
    #[serde(borrow)]
    error: Option<Raw<'a>>,
}

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { status, continuation_token, steps, errors, output } =
        wire::object(response.body, "the body")?;
    let goes_on = status == "requires_continuation";
    let token = continuation_token.filter(|token| goes_on && !token.is_empty());
    match (&*status, errors.unwrap_or_default().first()) {
        ("completed" | "requires_action", _) => {}
        _ if token.is_some() => {}
        ("incomplete" | "budget_exceeded" | "requires_continuation", _)
        | ("in_progress" | "queued" | "cancelled", _) => return Err(wire::cut_off(&status)),
        (_, Some(error)) => return Err(wire::provider_error(error)),
        (_, None) => return Err(wire::failed(&status)),
    }
    let Some(steps) = steps else {
        return output.map_or(Ok(Reply::EMPTY.continued_by(token)), |_| {
            Err(wire::malformed("it has no `steps`"))
        });
    };

    let mut reading = Reading::new(response, steps, &FORM)?;
    let steps = wire::value::<Vec<Raw>>(steps.get(), "the steps")?.into_iter();
    let steps = steps.map(|raw| Ok((raw, wire::object(raw, "a step")?)));
    let steps: Vec<(Raw, Step)> = steps.collect::<Result<_, Error>>()?;
    let (input, turn) = steps.split_at(input_length(&steps));
    input.iter().for_each(|(raw, _)| reading.leave_out(raw));
    // An agent on Google's side answers the calls of its own functions.
    let answered: HashSet<_> = turn.iter().filter_map(|(_, step)| step.call_id.as_ref()).collect();
    for (raw, step) in turn {
        match &*step.r#type {
            "function_call" if !step.id.as_ref().is_some_and(|id| answered.contains(id)) => {
                let Call { name, arguments } = wire::object(raw, "a function call")?;
                reading.calls.push(Found::new(raw, step.id.clone(), name, arguments));
            }
            "model_output" => reading.text += &text(raw)?,
            _ => {}
        }
    }
    let reply =
        reading.finish(|steps| echo::items(steps).into_iter().filter_map(mend).collect())?;
    let external = reply.messages.iter().any(|step| step["type"] == "function_result");
    let waits = status == "requires_action" && reply.calls.is_empty();
    let unanswerable = waits.then(|| "an action that is no call of a function".to_owned());
    Ok(Reply { external, unanswerable, ..reply }.continued_by(token))
}

/// A stored interaction starts with the request's input, whose calls have run already.
fn input_length(steps: &[(Raw, Step)]) -> usize {
    let (mut called, mut length) = (HashSet::new(), 0);
    for (position, (_, step)) in steps.iter().enumerate() {
        match &*step.r#type {
            "function_call" => _ = called.insert(&step.id),
            "function_result" if called.contains(&step.call_id) => {}
            "function_result" | "user_input" => length = position + 1,
            _ => {}
        }
    }
    length
}

fn text(step: Raw) -> Result<String, Error> {
    let Output { content, error } = wire::object(step, "a model's output")?;
    match error {
        Some(error) => Err(wire::provider_error(error)),
        None => wire::texts(content.unwrap_or_default()),
    }
}

fn mend(step: Value) -> Option<Value> {
    if step["type"] == "model_output" { echo::without_blanks(step, "content") } else { Some(step) }
}
