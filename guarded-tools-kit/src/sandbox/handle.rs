use std::sync::Arc;
use std::{fmt, thread};

use guarded_tools::{CallInfo, ToolError, capability};
use tokio::sync::oneshot;

use super::output::Output;
use super::recipe::Recipe;
use super::run;

/// Runs commands on a [`Draft`](crate::files::Draft), under bubblewrap.
///
/// A command sees the draft at the original's path, the system's programs, and the folders that
/// the host lists. It has no network, no home, none of the host's environment, and no way to the
/// host's processes or sockets.
#[capability(
    permissions = "execute:draft, read:files, write:draft",
    external_data = true,
    data_scope = "session",
    contained = "commands run under bubblewrap, with no network, and can write only to the draft"
)]
#[derive(Clone)]
pub struct Sandbox {
    pub(super) recipe: Arc<Recipe>,
}

impl Sandbox {
    /// Runs `command` with bash, holding the draft's lock. Any exit status is `Ok`.
    ///
    /// The command ends early if `call` is cancelled or this future is dropped. Outside a tool,
    /// pass `&CallInfo::unique()`. It needs no particular runtime.
    pub async fn run(&self, command: &str, call: &CallInfo) -> Result<Output, ToolError> {
        let (recipe, command, call) = (self.recipe.clone(), command.to_owned(), call.clone());
        let (sender, receiver) = oneshot::channel();
        let work = move || {
            let result = run::run(&recipe, &command, &|| call.is_cancelled() || sender.is_closed());
            let _ = sender.send(result);
        };
        thread::Builder::new().name("sandbox".into()).spawn(work).map_err(ToolError::internal)?;
        receiver.await.map_err(ToolError::internal)?
    }
}

// The variables are left out, because their values can be tokens.
impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox")
            .field("draft", &self.recipe.draft)
            .field("limits", &self.recipe.limits)
            .finish_non_exhaustive()
    }
}
