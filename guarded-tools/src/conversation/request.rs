//! Asks the model for its next turn, or first makes the request shorter.

use super::history::{BYTES_PER_TOKEN, Compaction, INSTRUCTIONS, Material, ModelTurn, Plan};
use super::shared::Shared;
use super::update::Update;
use crate::provider::{Entry, Transcript};
use crate::sys::lock;
use crate::{Error, ErrorKind, Reply, Usage};

/// How often a request that overflows is halved, and how often the request for a summary is.
const MAX_HALVINGS: usize = 8;
const MAX_SUMMARY_TRIES: usize = 4;
/// What a summary may take, however small the window must get.
const MIN_SUMMARY_BYTES: usize = 1024;

/// What came of asking, for the log.
pub(super) struct Asked {
    pub product: Product,
    pub usage: Usage,
    /// Whether the provider's own tools had a part in it.
    pub is_external: bool,
}

pub(super) enum Product {
    Turn(ModelTurn),
    /// It is told whether the session has external data.
    Compaction(Box<dyn Fn(bool) -> Compaction + Send>),
}

impl Shared {
    /// `compactions` counts those since the model's last turn.
    pub async fn ask(&self, compactions: usize) -> Result<Asked, Error> {
        if let Some(target) = self.target().filter(|_| compactions == 0)
            && let Some(plan) = self.plan(target)
        {
            return Box::pin(self.compact(plan, target)).await;
        }
        match self.next_turn().await {
            Err(error)
                if error.kind() == ErrorKind::ContextOverflow && compactions < MAX_HALVINGS =>
            {
                let target = lock(&self.history).window.weight() / 2;
                let Some(plan) = self.plan(target) else { return Err(error) };
                Box::pin(self.compact(plan, target)).await
            }
            asked => asked,
        }
    }

    async fn next_turn(&self) -> Result<Asked, Error> {
        let (provider, maker) = (self.model.format(), self.model.maker());
        let request = {
            let history = lock(&self.history);
            let entries = &history.window.transcript();
            Transcript { maker, system: &self.system, tools: &self.tools, entries }
                .request(provider)?
        };
        let mut on_text =
            |text: &str| self.on_update.iter().for_each(|tell| tell(Update::Text(text)));
        let reply = self.model.ask(&request.body, &mut on_text).await?;
        let (usage, is_external) = (reply.usage(), reply.has_external_data());
        let Reply { calls, raw_text, messages, paused, continuation_token, .. } = reply;
        let turn = ModelTurn {
            provider,
            maker: maker.to_owned(),
            prefix: request.prefix,
            messages,
            raw_text,
            calls,
            is_paused: paused,
            continuation_token,
            tokens: usage.input.saturating_add(usage.output),
            is_exposed: false,
        };
        Ok(Asked { product: Product::Turn(turn), usage, is_external })
    }

    /// The weight that the window should shrink to, if the request is past `compact_at`.
    fn target(&self) -> Option<usize> {
        let limit = self.compact_at?;
        // No compaction shortens these. If they alone are past the limit, the rest still gets room.
        let fixed = ((self.system.len() + self.tools.len()) / BYTES_PER_TOKEN) as u64;
        let room = limit.saturating_sub(fixed).max(limit / 2);
        let window = &lock(&self.history).window;
        let tokens = window.tokens(fixed);
        (tokens > room)
            .then(|| (window.weight() as f64 * room as f64 / tokens as f64 / 2.0) as usize)
    }

    fn plan(&self, target: usize) -> Option<Plan> {
        lock(&self.history).window.plan(target)
    }

    async fn compact(&self, plan: Plan, target: usize) -> Result<Asked, Error> {
        let Plan { compaction, summarized } = plan;
        let material = summarized.map(|items| lock(&self.history).material(items));
        let reply = match &material {
            Some(material) => self.summarize(material, target.saturating_mul(2)).await?,
            None => None,
        };
        let usage = reply.as_ref().map(Reply::usage).unwrap_or_default();
        let is_external = reply.as_ref().is_some_and(Reply::has_external_data);
        let summary = reply.map(|reply| reply.raw_text).filter(|text| !text.trim().is_empty());
        let room = (target / 4).max(MIN_SUMMARY_BYTES);
        let make = move |is_exposed| {
            let stand_in =
                |material: &Material| material.stand_in(summary.as_deref(), room, is_exposed);
            Compaction { summary: material.as_ref().map(stand_in), ..compaction.clone() }
        };
        Ok(Asked { product: Product::Compaction(Box::new(make)), usage, is_external })
    }

    /// `None` if the model cannot write one. Any call in its reply is ignored.
    async fn summarize(
        &self,
        material: &Material,
        mut room: usize,
    ) -> Result<Option<Reply>, Error> {
        use ErrorKind::{ContextOverflow, ReplyCutOff, ReplyFailed, ReplyFiltered};
        for _ in 0..MAX_SUMMARY_TRIES {
            let text = material.request(room);
            room = room.min(text.len()) / 2;
            let (maker, entries) = (self.model.maker(), &[Entry::User(text.into())]);
            let transcript = Transcript { maker, system: INSTRUCTIONS, tools: "[]", entries };
            let request = transcript.request(self.model.format())?;
            match self.model.ask(&request.body, &mut |_| ()).await {
                Err(error) if error.kind() == ContextOverflow => {}
                // These would come again on every try, and the conversation could never go on.
                Err(error) if matches!(error.kind(), ReplyCutOff | ReplyFailed | ReplyFiltered) => {
                    break;
                }
                reply => return reply.map(Some),
            }
        }
        Ok(None)
    }
}
