//! A request's JSON text while it is written. Nothing is copied on its way in.

use std::hash::{DefaultHasher, Hasher};

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speaker {
    User,
    Model,
    Tools,
}

/// For an API whose messages are lists of blocks, how each speaker's message starts. Neighbours that
/// start alike become one message.
pub(crate) struct Roles {
    /// The key of the blocks.
    pub key: &'static str,
    pub user: &'static str,
    pub model: &'static str,
    /// Whether the user's text may share a message with the results before it.
    pub joins_results: bool,
}

pub(crate) struct Body {
    json: Vec<u8>,
    roles: Option<&'static Roles>,
    speaker: Option<Speaker>,
    hasher: DefaultHasher,
    hashed: usize,
}

impl Body {
    pub fn new(roles: Option<&'static Roles>) -> Self {
        Self { json: Vec::new(), roles, speaker: None, hasher: DefaultHasher::new(), hashed: 0 }
    }

    pub fn raw(&mut self, json: &str) {
        self.json.extend_from_slice(json.as_bytes());
    }

    /// Writes `template` with the next of `texts`, as a JSON string, in place of each `$`.
    pub fn fill(&mut self, template: &str, texts: &[&str]) {
        let mut pieces = template.split('$');
        self.raw(pieces.next().unwrap_or_default());
        for (piece, text) in pieces.zip(texts) {
            serde_json::to_writer(&mut self.json, text).expect("a string serializes");
            self.raw(piece);
        }
    }

    /// Starts the next block, or the next message of an API without [`Roles`].
    pub fn next(&mut self, speaker: Speaker) -> &mut Self {
        let before = self.speaker.replace(speaker);
        let Some(roles) = self.roles else {
            self.raw(if before.is_some() { "," } else { "" });
            return self;
        };
        let joins =
            roles.joins_results && (before, speaker) == (Some(Speaker::Tools), Speaker::User);
        if joins || before == Some(speaker) {
            self.raw(",");
        } else {
            self.raw(if before.is_some() { "]}," } else { "" });
            self.raw(if speaker == Speaker::Model { roles.model } else { roles.user });
        }
        self
    }

    /// Adds messages in the API's own form, but for the blocks that `keep` refuses.
    pub fn messages(&mut self, speaker: Speaker, all: &[Value], keep: impl Fn(&Value) -> bool) {
        for message in all {
            let blocks = match self.roles {
                Some(roles) => super::echo::list(message, roles.key),
                None => std::slice::from_ref(message),
            };
            for block in blocks.iter().filter(|block| keep(block)) {
                self.next(speaker);
                serde_json::to_writer(&mut self.json, block).expect("a value serializes");
            }
        }
    }

    pub fn speaker(&self) -> Option<Speaker> {
        self.speaker
    }

    /// Of all that is written so far. Should Rust change its hasher, older reasoning is left out.
    pub fn digest(&mut self) -> u64 {
        self.hasher.write(&self.json[self.hashed..]);
        self.hashed = self.json.len();
        self.hasher.finish()
    }

    pub fn end_list(&mut self) {
        self.raw(if self.roles.is_some() { "]}]" } else { "]" });
    }

    pub fn finish(mut self) -> String {
        self.raw("}");
        String::from_utf8(self.json).expect("only text was written")
    }
}
