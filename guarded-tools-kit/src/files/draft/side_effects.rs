//! What applying the changes would do that their diff does not show.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use cap_std::fs::Dir;

use super::changes::Changes;
use super::content::{Content, Found};
use super::scan::scan;
use super::state::State;
use crate::files::error::{At, Result};
use crate::files::tree::{IGNORE_FILE, Links, MAX_DEPTH, Tree, Unreadable, beneath};

/// The deleted files whose content is only at a path that is not applied, each with that path. A
/// move into an ignored folder looks like this.
pub(super) fn stranded<'a>(state: &State, changes: &'a Changes) -> BTreeMap<&'a str, String> {
    let afters = changes.ready.iter().filter_map(|change| change.after.as_ref());
    let kept = BTreeSet::from_iter(afters.map(|after| &after.sha256));
    let deleted = changes.ready.iter().filter(|change| change.after.is_none());
    let lost = deleted.filter_map(|change| Some((&*change.path, change.before.as_ref()?)));
    let lost = Vec::from_iter(lost.filter(|(_, it)| it.len > 0 && !kept.contains(&it.sha256)));
    if lost.is_empty() {
        return BTreeMap::new();
    }
    let mut search = Search {
        top: &state.copy.dir,
        lengths: lost.iter().map(|(_, content)| content.len).collect(),
        found: BTreeMap::new(),
    };
    changes.left_out.iter().for_each(|(path, _)| _ = search.visit(path));
    let place =
        |(path, content): (_, &Content)| Some((path, search.found.get(&content.sha256)?.clone()));
    lost.into_iter().filter_map(place).collect()
}

struct Search<'a> {
    top: &'a Dir,
    /// Only files of these lengths are read.
    lengths: BTreeSet<u64>,
    /// The first path in order, by the hash of its content.
    found: BTreeMap<String, String>,
}

impl Search<'_> {
    fn visit(&mut self, path: &str) -> io::Result<()> {
        let metadata = self.top.symlink_metadata(path)?;
        if metadata.is_dir() && path.matches('/').count() < MAX_DEPTH {
            let entries = beneath::open_dir(self.top, path)?.entries()?.flatten();
            for name in BTreeSet::from_iter(entries.map(|entry| entry.file_name())) {
                // What cannot be read is passed over, since it does not change what is applied.
                let _ = self.visit(&beneath::join(path, &name.to_string_lossy()));
            }
        } else if self.lengths.contains(&metadata.len())
            && let Found::Content(content) = Found::at(self.top, path)?
        {
            self.found.entry(content.sha256).or_insert_with(|| path.to_owned());
        }
        Ok(())
    }
}

/// The folders that hold something which is ignored now, and no longer is after the changes.
pub(super) fn unignored(state: &State, changes: &Changes) -> Result<BTreeSet<String>> {
    let paths = changes.ready.iter().map(|change| &change.path);
    let files =
        BTreeSet::from_iter(paths.filter(|it| beneath::split(it).1 == IGNORE_FILE).cloned());
    if files.is_empty() {
        return Ok(BTreeSet::new());
    }
    let hidden = state.original.hidden.with_files_of(&state.copy.dir, files).at("")?;
    let after = Tree { dir: state.original.dir.try_clone().at("")?, hidden: Arc::new(hidden) };
    let now = scan(&state.original, state.limit, Unreadable::Skip)?.hidden;
    let is_shown =
        |path: &&String| after.resolve(path, Links::None).is_ok_and(|it| it.found.is_some());
    Ok(now.iter().filter(is_shown).map(|path| beneath::split(path).0.to_owned()).collect())
}
