//! A session whose agent is chosen at run time.

use std::fmt;

use super::approval::{ApprovalRequest, Decision, Permit, PermitInfo};
use super::guard::Guard;
use super::handle::Session;
use super::output::{Outcome, ToolCall, Turn};
use crate::{Agent, Error, ToolInfo};

/// A [`Session`] without its agent's type, so that the sessions of several roles fit one variable.
///
/// ```
/// use guarded_tools::{AnySession, Session, agent, tool};
/// # #[tool(permissions = "read", irreversible = false, external_data = false)]
/// # fn list_users() {}
/// # #[tool(permissions = "delete", irreversible = true, external_data = false)]
/// # fn delete_user() {}
///
/// #[agent(permissions = "read", tools(list_users))]
/// struct Viewer;
///
/// #[agent(permissions = "read, delete", irreversible = true, tools(list_users, delete_user))]
/// struct Admin;
///
/// fn session_for(is_admin: bool) -> AnySession {
///     if is_admin { Session::new(Admin).into() } else { Session::new(Viewer).into() }
/// }
///
/// assert_eq!(session_for(false).tools().len(), 1);
/// ```
pub struct AnySession {
    guard: Guard,
}

impl<A: Agent> From<Session<A>> for AnySession {
    fn from(session: Session<A>) -> Self {
        Self { guard: session.guard }
    }
}

impl AnySession {
    /// See [`Session::tools`].
    pub fn tools(&self) -> Vec<ToolInfo> {
        self.guard.tools()
    }

    /// See [`Session::call`].
    pub async fn call(&self, name: &str, arguments: &str) -> Outcome {
        self.guard.call(name, arguments).await
    }

    /// See [`Session::call_all`].
    pub fn call_all(
        &self,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        self.call_all_after(None, calls)
    }

    pub(crate) fn call_all_after(
        &self,
        source: Option<&'static str>,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        self.guard.call_all(source, calls)
    }

    /// See [`Session::resolve`].
    pub async fn resolve(&self, approval_id: &str, decision: Decision) -> Result<Turn, Error> {
        self.guard.resolve(approval_id, decision).await
    }

    /// See [`Session::pending`].
    pub async fn pending(&self) -> Result<Vec<ApprovalRequest>, Error> {
        self.guard.pending().await
    }

    /// See [`Session::interrupt`].
    pub async fn interrupt(&self) -> Result<Vec<Turn>, Error> {
        self.guard.interrupt().await
    }

    /// See [`Session::user_message`].
    pub async fn user_message(&self, text: &str) -> Result<(), Error> {
        self.guard.user_message(text).await
    }

    /// See [`Session::external`].
    pub async fn external(&self, source: &str, text: &str) -> Result<String, Error> {
        self.guard.external(source, text).await
    }

    /// See [`Session::sources`].
    pub async fn sources(&self) -> Result<Vec<String>, Error> {
        self.guard.sources().await
    }

    /// See [`Session::reopen`].
    pub async fn reopen(&self, tool: &str) -> Result<(), Error> {
        self.guard.reopen(tool).await
    }

    /// See [`Session::permit`].
    pub async fn permit(&self, permit: Permit) -> Result<String, Error> {
        self.guard.permit(permit).await
    }

    /// See [`Session::permits`].
    pub async fn permits(&self) -> Result<Vec<PermitInfo>, Error> {
        self.guard.permits().await
    }

    /// See [`Session::revoke`].
    pub async fn revoke(&self, permit_id: &str) -> Result<(), Error> {
        self.guard.revoke(permit_id).await
    }

    /// See [`Session::plan`].
    pub fn plan(
        &self,
        steps: impl IntoIterator<Item = Permit>,
    ) -> impl Future<Output = Result<(), Error>> + Send {
        self.guard.plan(steps.into_iter().collect())
    }
}

impl fmt::Debug for AnySession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.guard.debug("AnySession", f)
    }
}
