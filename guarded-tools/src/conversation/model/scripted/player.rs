//! The script, and the playing of it.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::request::ScriptedRequest;
use super::response::Response;
use super::rules::Rules;
use super::turn::ScriptedTurn;
use crate::sys::lock;
use crate::{Error, ErrorKind, Model, Provider, Reply, Usage};

type Player = Arc<dyn Fn(&ScriptedRequest) -> ScriptedTurn + Send + Sync>;

/// A [`Model`] for tests and examples. It plays the turns that you give it, in any provider's
/// format.
///
/// If a request's history breaks the provider's rules, the request fails with
/// [`ProviderError`](ErrorKind::ProviderError) and uses up no turn. A request after the last turn
/// fails with [`ModelUnavailable`](ErrorKind::ModelUnavailable). Clones share the script and the
/// recorded requests.
///
/// ```
/// use guarded_tools::{ErrorKind, Provider, ScriptedModel, ScriptedTurn};
/// use serde_json::json;
///
/// let model = ScriptedModel::new(Provider::Anthropic)
///     .call("add", json!({"a": 2, "b": 3}))
///     .fail(ErrorKind::Overloaded)
///     .then_with(|request| ScriptedTurn::say(format!("It is {}.", request.last_results()[0])));
/// ```
#[derive(Clone)]
#[must_use]
pub struct ScriptedModel {
    provider: Provider,
    name: String,
    signs: bool,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    turns: VecDeque<Player>,
    otherwise: Option<Player>,
    requests: Vec<ScriptedRequest>,
    /// Until it has paused or finished a turn, the model may be going on from an earlier process.
    has_finished_its_turn: bool,
    /// What it paused with. If the reply that went on from a pause was lost, it is asked to again.
    pauses: Vec<String>,
}

impl ScriptedModel {
    /// A model named `scripted`, with no turns yet.
    pub fn new(provider: Provider) -> Self {
        Self { provider, name: "scripted".to_owned(), signs: false, script: Arc::default() }
    }

    /// Sets its [`name`](Model::name).
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives each turn signed reasoning, and checks that later requests return it as the provider
    /// requires.
    pub fn reasoning(self) -> Self {
        Self { signs: true, ..self }
    }

    /// Adds [`ScriptedTurn::say`].
    pub fn say(self, text: impl Into<String>) -> Self {
        self.then(ScriptedTurn::say(text))
    }

    /// Adds [`ScriptedTurn::call`].
    pub fn call(self, tool: impl Into<String>, arguments: Value) -> Self {
        self.then(ScriptedTurn::call(tool, arguments))
    }

    /// Adds [`ScriptedTurn::fail`].
    pub fn fail(self, kind: ErrorKind) -> Self {
        self.then(ScriptedTurn::fail(kind))
    }

    /// Adds a turn.
    pub fn then(self, turn: ScriptedTurn) -> Self {
        self.push(turn);
        self
    }

    /// Adds a turn that depends on its request.
    pub fn then_with(
        self,
        turn: impl Fn(&ScriptedRequest) -> ScriptedTurn + Send + Sync + 'static,
    ) -> Self {
        lock(&self.script).turns.push_back(Arc::new(turn));
        self
    }

    /// Answers every request that the script has no turn for.
    pub fn otherwise(
        self,
        turn: impl Fn(&ScriptedRequest) -> ScriptedTurn + Send + Sync + 'static,
    ) -> Self {
        lock(&self.script).otherwise = Some(Arc::new(turn));
        self
    }

    /// Adds a turn to a model that is in use.
    pub fn push(&self, turn: ScriptedTurn) {
        lock(&self.script).turns.push_back(Arc::new(move |_| turn.clone()));
    }

    /// Every request so far, oldest first, with those that failed.
    pub fn requests(&self) -> Vec<ScriptedRequest> {
        lock(&self.script).requests.clone()
    }

    fn play(&self, body: &str) -> Result<Reply, Error> {
        let request = ScriptedRequest::new(self.provider, body);
        let mut script = lock(&self.script);
        script.requests.push(request.clone());
        let has_pause = script.pauses.iter().any(|text| request.contains(text));
        let (number, may_go_on) =
            (script.requests.len(), !script.has_finished_its_turn || has_pause);
        let rules =
            Rules { provider: self.provider, name: &self.name, may_go_on, signs: self.signs };
        let reading = request.read();
        rules.check(&reading).map_err(|rule| {
            let message = format!("request {number} breaks a rule of {:?}: {rule}", self.provider);
            Error::new(ErrorKind::ProviderError, message)
        })?;
        let player = script.turns.pop_front().or_else(|| script.otherwise.clone());
        // The player may use this model.
        drop(script);
        let turn = player.ok_or_else(|| {
            let message = format!("the script has no turn for request {number}");
            Error::new(ErrorKind::ModelUnavailable, message)
        })?(&request);
        if let Some(kind) = turn.failure {
            return Err(Error::new(kind, format!("the script fails request {number}: {kind:?}")));
        }
        lock(&self.script).has_finished_its_turn = !turn.is_paused;
        lock(&self.script).pauses.extend(turn.is_paused.then(|| turn.text.clone()));

        let prefix = self.signs.then(|| reading.prefixes().pop()).flatten();
        let signature = prefix.map(|prefix| rules.signature(prefix));
        let response = Response { turn: &turn, number, signature }.body(self.provider).to_string();
        let [input, output] = [body, &response].map(|text| text.len().div_ceil(4) as u64);
        let usage = turn.usage.unwrap_or(Usage { input, output, cached: 0 });
        let reply = self.provider.parse(&response)?;
        Ok(Reply { usage, paused: turn.is_paused && reply.calls.is_empty(), ..reply })
    }
}

impl Model for ScriptedModel {
    fn provider(&self) -> Provider {
        self.provider
    }

    fn name(&self) -> &str {
        &self.name
    }

    async fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, Error> {
        let reply = self.play(body)?;
        reply.text().split_inclusive(' ').for_each(on_text);
        Ok(reply)
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedModel")
            .field("provider", &self.provider)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
