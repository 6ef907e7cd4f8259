//! A child and its process group, which end together.

use std::future::poll_fn;
use std::pin::pin;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::process::Child;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::mcp::client::limits::GRACE;

/// A child that is killed when this is dropped.
pub struct Process {
    group: Arc<Group>,
    has_exited: watch::Receiver<bool>,
}

/// Launchers such as `npx` and `sh` run the server as a child of their own, so signals go to the
/// whole group.
struct Group {
    #[cfg(unix)]
    id: Option<rustix::process::Pid>,
    leader: Mutex<Child>,
    /// SIGTERM ends a launcher at once, and its server still needs its time.
    is_closing: AtomicBool,
}

impl Process {
    pub(super) fn watch(child: Child) -> Self {
        let group = Arc::new(Group {
            #[cfg(unix)]
            id: child.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)),
            leader: Mutex::new(child),
            is_closing: AtomicBool::new(false),
        });
        let (exit, has_exited) = watch::channel(false);
        let watched = Arc::clone(&group);
        tokio::spawn(async move {
            // `wait` keeps its state in the child, so the lock is held only for each poll.
            let _ = poll_fn(|context| pin!(watched.leader().wait()).poll(context)).await;
            if !watched.is_closing.load(Ordering::Relaxed) {
                watched.kill();
            }
            exit.send_replace(true);
        });
        Self { group, has_exited }
    }

    /// Asks the system, so it is right even if the runtime has been idle.
    pub fn status(&self) -> Option<ExitStatus> {
        self.group.leader().try_wait().ok().flatten()
    }

    pub(super) fn exited(&self) -> impl Future<Output = ()> + use<> {
        let mut has_exited = self.has_exited.clone();
        async move { _ = has_exited.wait_for(|has_exited| *has_exited).await }
    }

    /// Kills what is left of a child whose pipes have closed, and says how it ended.
    pub async fn end(&self) -> String {
        self.kill();
        let _ = timeout(GRACE, self.exited()).await;
        let status = self.status().map(|status| format!(" ({status})")).unwrap_or_default();
        format!("has ended{status}")
    }

    /// The protocol's order for a child whose stdin was closed: wait, SIGTERM, wait, SIGKILL.
    pub async fn close(&self) {
        if timeout(GRACE, self.exited()).await.is_err() {
            #[cfg(unix)]
            let _ = timeout(GRACE, self.group.terminate()).await;
            self.end().await;
        }
    }

    /// Once the group is gone, its id can be another's.
    fn kill(&self) {
        if self.group.is_closing.swap(false, Ordering::Relaxed) || !*self.has_exited.borrow() {
            self.group.kill();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Group {
    fn leader(&self) -> MutexGuard<'_, Child> {
        self.leader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn kill(&self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::KILL);
        let _ = self.leader().start_kill();
    }

    /// No event marks the end of a group, so it is polled.
    #[cfg(unix)]
    async fn terminate(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        self.signal(rustix::process::Signal::TERM);
        while self.id.is_some_and(|id| rustix::process::test_kill_process_group(id).is_ok()) {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }

    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(id) = self.id {
            let _ = rustix::process::kill_process_group(id, signal);
        }
    }
}
