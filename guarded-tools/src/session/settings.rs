//! All that a builder sets.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::approval::{ApprovalRequest, Decision};
use super::audit::Event;
use super::state::{Planning, State};
use crate::declare::{Parent, Run};

type Approver = dyn Fn(ApprovalRequest) -> Run<'static, Decision> + Send + Sync;
type Observer = dyn Fn(&Event) + Send + Sync;

/// It knows no agent, so a server can use it for many sessions.
#[derive(Clone)]
pub(crate) struct Settings {
    pub approver: Option<Arc<Approver>>,
    pub observer: Option<Arc<Observer>>,
    pub observe_values: bool,
    pub only: Option<BTreeSet<String>>,
    pub assume_external_data: bool,
    /// The call that has started this session as a sub-agent.
    pub parent: Option<Parent>,
    pub planning: Planning,
    pub look_ahead: bool,
    pub lenient: bool,
    pub max_steps: Option<usize>,
    pub hand_off: bool,
    /// Off where no `user_message` ever comes, since a decline would then stand for good.
    pub remember_declines: bool,
    pub max_input_bytes: usize,
    pub max_output_bytes: usize,
    pub max_media_bytes: usize,
    pub timeout: Duration,
    pub approval_ttl: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            approver: None,
            observer: None,
            observe_values: false,
            only: None,
            assume_external_data: false,
            parent: None,
            planning: Planning::Off,
            look_ahead: false,
            lenient: false,
            max_steps: Some(100),
            hand_off: true,
            remember_declines: true,
            max_input_bytes: 1 << 20,
            max_output_bytes: 1 << 20,
            max_media_bytes: 8 << 20,
            timeout: Duration::from_secs(60),
            approval_ttl: Duration::from_secs(60 * 60),
        }
    }
}

impl Settings {
    pub fn set_approver<F, Fut>(&mut self, approver: F)
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Decision> + Send + 'static,
    {
        self.approver = Some(Arc::new(move |request| Run::later(approver.clone()(request))));
    }

    pub fn narrow(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.only = Some(names.filter(|name| self.offers(name)).collect());
    }

    #[inline]
    pub fn offers(&self, tool: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(tool))
    }

    /// How many sessions stand above this one.
    #[inline]
    pub fn depth(&self) -> u8 {
        self.parent.map_or(0, |parent| parent.depth.saturating_add(1))
    }

    /// Puts into `state` the settings that outlive a `Session` value. They only ever restrict.
    pub fn restrict(&self, state: &mut State) {
        if let Some(only) = &self.only {
            state.narrow(only);
        }
        if self.assume_external_data {
            state.expose("an unknown history");
        }
        if self.parent.is_some_and(|parent| parent.exposed) {
            state.expose("the parent session");
        }
        state.plans.planning = state.plans.planning.max(self.planning);
    }

    pub(super) fn new_state(&self) -> State {
        let mut state = State::default();
        self.restrict(&mut state);
        state
    }
}
