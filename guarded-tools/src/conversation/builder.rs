//! Sets up a conversation.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::handle::Conversation;
use super::history::History;
use super::model::{DynModel, Model};
use super::rules::Limits;
use super::shared::Shared;
use super::update::{OnUpdate, Update};
use crate::session::guard::Origin;
use crate::session::persist::Stored;
use crate::session::state::Planning;
use crate::sys::lock;
use crate::{
    Agent, AnySession, EXTERNAL_DATA_NOTICE, Error, EventKind, MessageStore, PLANNING_NOTICE,
    Session, SessionBuilder,
};

impl Conversation {
    /// A conversation in memory, with the default limits and no approver. For other settings, see
    /// [`SessionBuilder::conversation`].
    pub fn new(agent: impl Agent, model: impl Model) -> Self {
        Session::builder(agent).conversation(model).build()
    }
}

impl<A: Agent> SessionBuilder<A> {
    /// Sets up a [`Conversation`] with `model`, on a session with this builder's settings.
    pub fn conversation(mut self, model: impl Model) -> ConversationBuilder<A> {
        self.settings.is_conversation = true;
        self.settings.logged_text = Some(Arc::default());
        // A question has all the calls of its turn that ask.
        self.settings.look_ahead |= self.settings.approver.is_none();
        let settings = Settings {
            model: Box::new(model),
            system: String::new(),
            history: Arc::default(),
            on_update: None,
            compact_at: None,
            limits: Limits { max_requests: 200, max_tokens: u64::MAX },
        };
        ConversationBuilder { session: self, settings }
    }
}

/// Sets up a [`Conversation`]. It comes from [`SessionBuilder::conversation`], and ends with
/// [`build`](Self::build), or with [`create`](Self::create) or [`open`](Self::open) for a store.
#[must_use]
pub struct ConversationBuilder<A> {
    session: SessionBuilder<A>,
    settings: Settings,
}

struct Settings {
    model: Box<dyn DynModel>,
    system: String,
    history: Arc<Mutex<History>>,
    on_update: Option<Arc<OnUpdate>>,
    compact_at: Option<u64>,
    limits: Limits,
}

impl<A: Agent> ConversationBuilder<A> {
    /// The system text. The library adds its notices on external data and plans where they apply.
    pub fn system(mut self, text: impl Into<String>) -> Self {
        self.settings.system = text.into();
        self
    }

    /// Calls this function with the model's text as it streams, and when a call starts or ends.
    pub fn on_update(mut self, on_update: impl Fn(Update<'_>) + Send + Sync + 'static) -> Self {
        self.settings.on_update = Some(Arc::new(on_update));
        self
    }

    /// Shortens a request that would have more tokens than this, to about half. Without it, a request
    /// is shortened only when the provider finds it too long. The stored history stays whole.
    pub fn compact_at(mut self, tokens: u64) -> Self {
        self.settings.compact_at = Some(tokens);
        self
    }

    /// How many turns the model gets between two messages. The default is 200.
    pub fn max_requests(mut self, requests: usize) -> Self {
        self.settings.limits.max_requests = requests;
        self
    }

    /// Stops the conversation once the input and output tokens of its
    /// [`usage`](Conversation::usage) add up to this. Nothing resets that count. By default there
    /// is no limit.
    pub fn max_tokens_total(mut self, tokens: u64) -> Self {
        self.settings.limits.max_tokens = tokens;
        self
    }

    /// Builds a conversation in memory.
    pub fn build(self) -> Conversation {
        let (session, settings) = self.split();
        settings.finish(session.build().into())
    }

    /// Starts a conversation in `store`.
    ///
    /// # Errors
    ///
    /// As for [`SessionBuilder::create`].
    pub async fn create(
        self,
        store: impl MessageStore,
        id: impl Into<String>,
    ) -> Result<Conversation, Error> {
        let (session, settings) = self.split();
        Ok(settings.finish(session.create_in(stored::<A>(store, id.into())?).await?.into()))
    }

    /// Opens a conversation in `store`, with this builder's model and settings. First check that
    /// `id` belongs to the logged-in user.
    ///
    /// A stored [`Session`] also opens, with its exposure, permits and plans, and an empty history.
    /// The first message withdraws its waiting requests. After that, it opens only as a
    /// conversation.
    ///
    /// # Errors
    ///
    /// As for [`SessionBuilder::open`].
    pub async fn open(
        self,
        store: impl MessageStore,
        id: impl Into<String>,
    ) -> Result<Conversation, Error> {
        let (session, settings) = self.split();
        Ok(settings.finish(session.open_in(stored::<A>(store, id.into())?).await?.into()))
    }

    /// Lets the session read the history, and `on_update` hear of calls after the session's observer.
    fn split(self) -> (SessionBuilder<A>, Settings) {
        let Self { mut session, settings } = self;
        let (history, system) = (Arc::clone(&settings.history), settings.system.clone());
        let is_hosts = matches!(session.origin, Origin::Host);
        session.settings.history = Some(Arc::new(move || lock(&history).texts(&system, is_hosts)));
        let Some(on_update) = settings.on_update.clone() else { return (session, settings) };
        let observer = session.settings.observer.clone();
        let session = session.observer(move |event| {
            observer.iter().for_each(|observer| observer(event));
            match event.kind() {
                EventKind::Started => on_update(Update::CallStarted(event)),
                EventKind::Ended => on_update(Update::CallEnded(event)),
                _ => {}
            }
        });
        (session, settings)
    }
}

fn stored<A: Agent>(store: impl MessageStore, id: String) -> Result<Stored, Error> {
    let store = Arc::new(store);
    Ok(Stored::new(store.clone(), id, A::GRANT.name, None)?.with_log(store))
}

impl Settings {
    fn finish(self, session: AnySession) -> Conversation {
        let Self { model, system, history, on_update, compact_at, limits } = self;
        let guard = &session.guard;
        let parts = [
            Some(&*system).filter(|system| !system.trim().is_empty()),
            guard.toolbox.grant.authority.external_data.then_some(EXTERNAL_DATA_NOTICE),
            (guard.settings.planning != Planning::Off).then_some(PLANNING_NOTICE),
        ];
        // In a session that a tool has started, the text is a model's.
        let can_name = matches!(guard.origin, Origin::Host) && guard.toolbox.has_destination();
        *lock(&history) = History::new(guard.settings.logged_text.clone().filter(|_| can_name));
        Conversation(Arc::new(Shared {
            system: parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
            tools: model.tools(&session.tools()),
            history,
            session,
            model,
            on_update,
            compact_at,
            limits,
        }))
    }
}

impl<A: Agent> fmt::Debug for ConversationBuilder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConversationBuilder").field("agent", &A::GRANT.name).finish_non_exhaustive()
    }
}
