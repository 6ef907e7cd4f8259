//! Hands a whole reply to a session, so that the guard sees the provider's own tools too.

use super::Reply;
use crate::{Agent, AnySession, Session, Turn};

/// What approval requests and [`Session::sources`] call the provider's own tools.
pub(super) const SOURCE: &str = "provider_tools";

impl<A: Agent> Session<A> {
    /// Runs a reply's calls as [`call_all`](Self::call_all) does. Call it for every reply, also
    /// one without calls.
    ///
    /// If the reply [has external data](Reply::has_external_data), the session first records that,
    /// whatever the agent's grant. From then on every sink needs approval, unless the agent accepts
    /// its risk. If the store cannot record it, the turn [says so](Turn::is_unrecorded).
    pub fn answer(&self, reply: &Reply) -> impl Future<Output = Turn> + Send {
        self.call_all_after(reply.external.then_some(SOURCE), reply.calls())
    }
}

impl AnySession {
    /// See [`Session::answer`].
    pub fn answer(&self, reply: &Reply) -> impl Future<Output = Turn> + Send {
        self.call_all_after(reply.external.then_some(SOURCE), reply.calls())
    }
}
