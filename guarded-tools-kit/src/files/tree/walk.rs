//! Visiting all that lies in a folder, on several threads.
//!
//! The walker of the `ignore` crate opens by path, so a link that is made meanwhile would lead it
//! out. This one goes from handle to handle, with that crate's rules.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::{panic, thread};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, DirEntry, FileType, Metadata};
use guarded_tools::ToolError;

use super::beneath;
use super::hidden::Scope;
use super::locate::{MAX_DEPTH, Place, Tree};
use crate::files::error::{At, Result};

pub(crate) struct Entry<'a> {
    pub dir: &'a Dir,
    pub path: &'a str,
    pub kind: FileType,
    /// A hidden folder is not entered.
    pub seen: Seen,
    raw: &'a DirEntry,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seen {
    Visible,
    Hidden,
}

/// What a walk does at a folder that it may not read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unreadable {
    Skip,
    Fail,
}

impl Entry<'_> {
    pub fn name(&self) -> &str {
        beneath::split(self.path).1
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        self.raw.metadata()
    }
}

/// A folder to read. It is opened late, so that few handles are open at once.
struct Job {
    /// The folder that holds it, and that one's scope. `None` where the walk starts.
    above: Option<(Arc<Dir>, Scope)>,
    path: String,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    running: usize,
    failure: Option<ToolError>,
}

/// Runs `work` on as many threads as are useful, this one included.
pub(crate) fn threads<T: Send>(work: impl Fn() -> T + Sync) -> Vec<T> {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, |count| count.get().min(8)));
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let others: Vec<_> = (1..*COUNT).filter_map(spawn).collect();
        let mut results = vec![work()];
        let joined = others.into_iter().map(|other| other.join());
        results.extend(joined.map(|result| result.unwrap_or_else(|it| panic::resume_unwind(it))));
        results
    })
}

impl Tree {
    /// Visits each entry beneath `start`, in no order. Each thread has a state of its own.
    pub fn walk<S: Send>(
        &self,
        start: &Place,
        unreadable: Unreadable,
        new: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Entry) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let jobs = vec![Job { above: None, path: start.path.clone() }];
        let (queue, changed) = (Mutex::new(Queue { jobs, ..Queue::default() }), Condvar::new());
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let states = threads(|| {
            let mut state = new();
            loop {
                let waits = |queue: &mut Queue| queue.jobs.is_empty() && queue.running > 0;
                let mut queue =
                    changed.wait_while(lock(), waits).unwrap_or_else(PoisonError::into_inner);
                let job = queue.jobs.pop().filter(|_| queue.failure.is_none());
                let Some(job) = job else { return state };
                queue.running += 1;
                drop(queue);

                // The other threads would wait for ever for one that has panicked.
                let read = panic::catch_unwind(panic::AssertUnwindSafe(|| {
                    self.read(start, job, unreadable, |entry| visit(&mut state, entry))
                }));
                let mut queue = lock();
                queue.running -= 1;
                match read.unwrap_or_else(|_| Err(ToolError::internal("a walk panicked"))) {
                    Ok(jobs) => queue.jobs.extend(jobs),
                    Err(failure) => queue.failure = Some(failure),
                }
                changed.notify_all();
            }
        });
        lock().failure.take().map_or(Ok(states), Err)
    }

    /// Visits one folder's entries, and gives the folders among them.
    fn read(
        &self,
        start: &Place,
        Job { above, path }: Job,
        unreadable: Unreadable,
        mut visit: impl FnMut(&Entry) -> Result<()>,
    ) -> Result<Vec<Job>> {
        let opened = match &above {
            None => beneath::open_dir(&self.dir, &path).map(|dir| (dir, start.scope.clone())),
            Some(_) if path.matches('/').count() >= MAX_DEPTH => {
                Err(io::Error::new(ErrorKind::PermissionDenied, "folders are nested too deeply"))
            }
            Some((dir, scope)) => dir
                .open_dir_nofollow(beneath::split(&path).1)
                .and_then(|dir| Ok((dir, self.hidden.enter(scope, &path)?))),
        };
        let may_skip = above.is_some() && unreadable == Unreadable::Skip;
        let (entries, dir, scope) =
            match opened.and_then(|(dir, scope)| Ok((dir.entries()?, Arc::new(dir), scope))) {
                Err(error)
                    if may_skip
                        && matches!(
                            error.kind(),
                            ErrorKind::NotFound | ErrorKind::PermissionDenied
                        ) =>
                {
                    return Ok(Vec::new());
                }
                opened => opened.at(&path)?,
            };

        let mut jobs = Vec::new();
        for raw in entries {
            let raw = raw.at(&path)?;
            let name = raw.file_name();
            let child = beneath::join(&path, &name.to_string_lossy());
            let mut kind = raw.file_type().at(&child)?;
            if kind == FileType::unknown() {
                kind = raw.metadata().at(&child)?.file_type();
            }
            // A model cannot write a name that is not Unicode.
            let hides = name.to_str().is_none() || self.hidden.hides(&scope, &child, kind.is_dir());
            let seen = if hides { Seen::Hidden } else { Seen::Visible };
            visit(&Entry { dir: &dir, path: &child, kind, seen, raw: &raw })?;
            if kind.is_dir() && !hides {
                jobs.push(Job { above: Some((dir.clone(), scope.clone())), path: child });
            }
        }
        Ok(jobs)
    }
}
