//! Writes a request's body in one pass over the history.

use serde_json::Value;

use super::pair::{Paired, Round, pair};
use super::transcript::{Entry, ModelTurn, Request, Transcript};
use super::turn;
use crate::provider::common::api::Api;
use crate::provider::common::body::{Body, Speaker};
use crate::provider::common::layout::Layout;
use crate::provider::common::result::ToolResult;
use crate::provider::common::wire;
use crate::{Error, ErrorKind, Provider};

/// What the user says where an API needs them to speak and they did not.
const GO_ON: &str = "(Go on.)";

impl Transcript<'_> {
    /// A request that `provider` takes, whatever the entries are. It fails only for MCP.
    pub fn request(&self, provider: Provider) -> Result<Request, Error> {
        let api = provider.api();
        let no_model = || Error::new(ErrorKind::InvalidModel, "MCP is not the API of a model");
        let layout = api.layout.ok_or_else(no_model)?;
        let (entries, token) = self.continued(provider, layout);
        let paired = pair(&Transcript { entries, ..*self }, provider, layout.form);
        let mut writer = Writer { body: Body::new(layout.roles), layout, said: Vec::new() };
        writer.head(self, !paired.results.is_empty());

        let mut rounds = paired.rounds.iter().zip(unusual_results(&paired, api));
        let (mut is_paused, mut is_own) = (false, false);
        for entry in entries {
            match entry {
                Entry::User(text) => writer.said.push(text),
                Entry::Model(turn) => {
                    let (round, built) = rounds.next().expect("each turn has a round");
                    let results = &paired.results[round.results.clone()];
                    writer.turn(turn, round, results, is_paused);
                    writer.results(results, &built);
                    (is_paused, is_own) = (turn.is_paused, round.is_native);
                }
                Entry::Results(_) => {}
            }
        }
        Ok(writer.finish(is_paused && is_own, token))
    }

    /// Gemini goes on with a turn when it gets the same request again, with the turn's token.
    fn continued(&self, provider: Provider, layout: &Layout) -> (&[Entry<'_>], Option<&str>) {
        let (mut entries, mut latest) = (self.entries, None);
        while let [before @ .., Entry::Model(turn)] = entries
            && (turn.provider, turn.maker) == (provider, self.maker)
            && layout.continuation.is_some()
            && let Some(token) = turn.continuation_token
        {
            (entries, latest) = (before, latest.or(Some(token)));
        }
        (entries, latest)
    }
}

/// For each round, the messages of its results, unless they are all plain. The newest media get
/// their room first.
fn unusual_results(paired: &Paired, api: &Api) -> Vec<Vec<Value>> {
    let mut room = api.room;
    let build = |round: &Round| match &paired.results[round.results.clone()] {
        results if results.iter().all(ToolResult::is_plain) => Vec::new(),
        results => (api.results)(results, &mut room),
    };
    let mut built: Vec<_> = paired.rounds.iter().rev().map(build).collect();
    built.reverse();
    built
}

struct Writer<'a> {
    body: Body,
    layout: &'static Layout,
    /// The user's texts since the last thing that was written. They become one, since some servers
    /// refuse two messages of one role in a row.
    said: Vec<&'a str>,
}

impl Writer<'_> {
    fn head(&mut self, transcript: &Transcript, has_calls: bool) {
        let Self { body, layout, .. } = self;
        body.fill(layout.start, &[transcript.maker]);
        match transcript.tools {
            "" | "[]" => body.raw(if has_calls { layout.no_tools } else { "" }),
            tools => [layout.tools[0], tools, layout.tools[1]].iter().for_each(|it| body.raw(it)),
        }
        match transcript.system.trim().is_empty() {
            true => body.raw(layout.without_system),
            false => body.fill(layout.with_system, &[transcript.system]),
        }
    }

    /// Writes what the user has said. A history starts with the user, and only a pause lets the model
    /// speak twice in a row.
    fn user(&mut self, is_paused: bool) {
        let is_due = self.body.speaker().is_none_or(|last| last == Speaker::Model && !is_paused);
        if self.said.is_empty() && is_due {
            self.said.push(GO_ON);
        }
        let joined;
        let text = match self.said[..] {
            [] => return,
            [text] if !text.trim_start().is_empty() => text,
            _ => {
                joined = wire::never_blank(self.said.join("\n\n"));
                &joined
            }
        };
        self.body.next(Speaker::User).fill(self.layout.user, &[text]);
        self.said.clear();
    }

    fn turn(&mut self, turn: &ModelTurn, round: &Round, results: &[ToolResult], goes_on: bool) {
        let messages = match round.is_native {
            true => turn::native(turn, results, self.layout.form),
            false => turn::rebuilt(turn, results, self.layout).into(),
        };
        if messages.is_empty() {
            return;
        }
        self.user(goes_on);
        let stale = self.layout.is_bound.filter(|_| self.body.digest() != turn.prefix);
        let keep = |block: &Value| !stale.is_some_and(|is_bound| is_bound(block));
        self.body.messages(Speaker::Model, &messages, keep);
    }

    fn results(&mut self, results: &[ToolResult], built: &[Value]) {
        self.body.messages(Speaker::Tools, built, |_| true);
        for result in results.iter().filter(|_| built.is_empty()) {
            (self.layout.plain_result)(self.body.next(Speaker::Tools), result);
        }
    }

    fn finish(mut self, is_paused: bool, token: Option<&str>) -> Request {
        self.user(is_paused);
        let prefix = if self.layout.is_bound.is_some() { self.body.digest() } else { 0 };
        self.body.end_list();
        if let Some((field, token)) = self.layout.continuation.zip(token) {
            self.body.fill(field, &[token]);
        }
        Request { body: self.body.finish(), prefix }
    }
}
