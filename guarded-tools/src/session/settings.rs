//! All that a builder sets.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::state::{Planning, State, UserText};
use crate::HistoryText;
use crate::approval::{ApprovalRequest, Decision};
use crate::audit::Event;
use crate::sys::Task;

pub(crate) type Approver = dyn Fn(ApprovalRequest) -> Task<Decision> + Send + Sync;
type ReadHistory = dyn Fn() -> Vec<HistoryText<'static>> + Send + Sync;
pub(crate) type Observer = dyn Fn(&Event) + Send + Sync;

/// It knows no agent, so a server can use it for many sessions.
#[derive(Clone)]
pub(crate) struct Settings {
    pub approver: Option<Arc<Approver>>,
    pub observer: Option<Arc<Observer>>,
    pub observe_values: bool,
    pub only: Option<BTreeSet<String>>,
    pub assume_external_data: bool,
    pub planning: Planning,
    pub look_ahead: bool,
    pub keep_requests: bool,
    pub lenient: bool,
    pub max_steps: Option<usize>,
    pub hand_off: bool,
    /// Off where no `user_message` ever comes, since a decline would then stand for good.
    pub remember_declines: bool,
    /// Whether a conversation makes all of the session's calls.
    pub is_conversation: bool,
    /// The user's texts in that conversation's log. Its record has no copy, which would grow.
    pub logged_text: Option<Arc<Mutex<UserText>>>,
    /// Gives that conversation's history, for the evidence that an approver is shown.
    pub history: Option<Arc<ReadHistory>>,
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
            planning: Planning::Off,
            look_ahead: false,
            keep_requests: false,
            lenient: false,
            max_steps: Some(100),
            hand_off: true,
            remember_declines: true,
            is_conversation: false,
            logged_text: None,
            history: None,
            max_input_bytes: 1 << 20,
            max_output_bytes: 1 << 20,
            max_media_bytes: 8 << 20,
            timeout: Duration::from_secs(60),
            approval_ttl: Duration::from_secs(60 * 60),
        }
    }
}

impl Settings {
    #[inline]
    pub fn offers(&self, tool: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(tool))
    }

    /// Puts into `state` the settings that outlive a `Session` value. They only ever restrict.
    pub fn restrict(&self, state: &mut State) {
        if let Some(only) = &self.only {
            state.narrow(only);
        }
        if self.assume_external_data {
            state.expose("an unknown history");
        }
        state.plans.planning = state.plans.planning.max(self.planning);
    }
}
