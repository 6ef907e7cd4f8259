//! The rules that the providers hold a history to.

use std::collections::{HashSet, VecDeque};

use super::reading::{Part, Reading};
use crate::Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions};

/// Starts each signature that a scripted model makes.
const SIGNED: &str = "scripted/";

pub(super) struct Rules<'a> {
    pub provider: Provider,
    pub name: &'a str,
    /// Whether the model may have paused its last turn.
    pub may_go_on: bool,
    /// Whether the model signs its turns.
    pub signs: bool,
}

type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

impl Rules<'_> {
    /// The first rule that the request breaks.
    pub fn check(&self, request: &Reading) -> Verdict {
        self.ends(request)?;
        self.roles(request)?;
        self.texts(request)?;
        self.calls(request)?;
        self.results(request)?;
        self.signatures(request)?;
        self.media(request)
    }

    /// The signature of reasoning that comes after `prefix`. Only Claude's depends on that.
    pub fn signature(&self, prefix: u64) -> String {
        let prefix = if matches!(self.provider, Anthropic | Bedrock) { prefix } else { 0 };
        format!("{SIGNED}{:?}/{}/{prefix:x}", self.provider, self.name)
    }

    fn ends(&self, request: &Reading) -> Verdict {
        require(matches!(request.parts.first(), Some(Part::User(_))), "the user speaks first")?;
        let ends_with_model = request.parts.last().is_some_and(Part::is_the_models);
        require(self.may_go_on || !ends_with_model, "only a paused turn ends a history")
    }

    fn roles(&self, request: &Reading) -> Verdict {
        let Reading { messages, parts, .. } = request;
        if !matches!(self.provider, Anthropic | Bedrock | Gemini) {
            return Ok(());
        }
        let model = if self.provider == Gemini { "model" } else { "assistant" };
        for (position, &(role, start)) in messages.iter().enumerate() {
            let next = messages.get(position + 1);
            let parts = &parts[start..next.map_or(parts.len(), |next| next.1)];
            require(!parts.is_empty(), "no message is empty")?;
            let fits = |part: &Part| role == if part.is_the_models() { model } else { "user" };
            require(parts.iter().all(fits), "calls are the model's, and results the user's")?;
            let results = parts.iter().filter_map(Part::result).count();
            let stands_alone = self.provider == Gemini && results > 0;
            require(!stands_alone || results == parts.len(), "results have a turn of their own")?;
            let follows = next.and_then(|next| request.parts.get(next.1));
            let may_repeat = stands_alone && matches!(follows, Some(Part::User(_)));
            require(may_repeat || next.is_none_or(|next| next.0 != role), "roles alternate")?;
        }
        Ok(())
    }

    fn texts(&self, request: &Reading) -> Verdict {
        let is_blank = |part: &Part| match part {
            Part::User(text) => text.trim().is_empty(),
            // Gemini can put a signature on a blank text.
            Part::Said(text) => self.provider != Gemini && text.trim().is_empty(),
            Part::Result { text, .. } => self.provider != Gemini && text.trim().is_empty(),
            _ => false,
        };
        let minds = matches!(self.provider, Anthropic | Bedrock | Gemini | GeminiInteractions);
        require(!minds || !request.parts.iter().any(is_blank), "no text is blank")
    }

    fn calls(&self, request: &Reading) -> Verdict {
        let is_made_of = |text: &str, marks: &str| {
            let fits = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
            (1..=64).contains(&text.len()) && text.chars().all(fits)
        };
        let mut ids = HashSet::new();
        for part in &request.parts {
            let &Part::Call { id, name, has_object } = part else { continue };
            let (takes_id, marks) = match self.provider {
                Anthropic => (is_made_of(id, "_-"), "_-"),
                Bedrock => (is_made_of(id, "_-.:"), "_-"),
                Gemini => (true, "_-.:"),
                GeminiInteractions => (!id.is_empty(), "_-.:"),
                _ => ((1..=64).contains(&id.len()), "_-"),
            };
            require(takes_id, "a call's id has the API's form")?;
            require(id.is_empty() || ids.insert(id), "no two calls have the same id")?;
            require(is_made_of(name, marks), "a call's name has the API's form")?;
            require(has_object, "a call's arguments are an object")?;
        }
        let has_tools = request.body["toolConfig"]["tools"].get(0).is_some();
        require(self.provider != Bedrock || has_tools || ids.is_empty(), "calls need `toolConfig`")
    }

    fn results(&self, request: &Reading) -> Verdict {
        const ANSWERED: &str = "each call's result directly follows its turn";
        let (mut open, mut is_answering) = (VecDeque::new(), false);
        for part in &request.parts {
            if let Part::Result { id, name, .. } = *part {
                let is_its_call = |call: (&str, &str)| call.0 == id && [call.1, ""].contains(&name);
                require(open.pop_front().is_some_and(is_its_call), "each result has its call")?;
            } else if is_answering || !part.is_the_models() {
                require(open.is_empty(), ANSWERED)?;
            }
            if let Part::Call { id, name, .. } = *part {
                open.push_back((id, name));
            }
            is_answering = part.result().is_some();
        }
        require(open.is_empty(), ANSWERED)
    }

    fn signatures(&self, request: &Reading) -> Verdict {
        let needs_one = self.signs && matches!(self.provider, Gemini | GeminiInteractions);
        let mut is_signed = false;
        for (part, prefix) in request.parts.iter().zip(request.prefixes()) {
            match part {
                Part::Thought(signature) => {
                    require(
                        !signature.starts_with(SIGNED) || *signature == self.signature(prefix),
                        "reasoning goes only to its maker, and to Claude only after the same prefix",
                    )?;
                    is_signed = true;
                }
                Part::Call { .. } => require(is_signed || !needs_one, "a call has a signature")?,
                Part::Said(_) | Part::Other => {}
                Part::User(_) | Part::Result { .. } => is_signed = false,
            }
        }
        Ok(())
    }

    fn media(&self, request: &Reading) -> Verdict {
        let count = |part: &Part| if let Part::Result { media, .. } = part { *media } else { 0 };
        let limit = match self.provider {
            Anthropic | Bedrock => 100,
            Gemini | GeminiInteractions => 3000,
            _ => 500,
        };
        let media: usize = request.parts.iter().map(count).sum();
        require(media <= limit, "a request has no more media than the API takes")
    }
}
