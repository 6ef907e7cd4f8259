//! Bringing the original's files into the copy, where the copy has no changes of its own.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, File, Metadata};

use super::content::{self, Found};
use super::manifest::Base;
use super::scan::{Item, Scan, scan};
use super::state::{COPY, Locked};
use crate::files::error::{At, Result, refuse, shown};
use crate::files::tree::beneath::{self, is_within, split};
use crate::files::tree::platform::{self, Stamp};
use crate::files::tree::{Links, Place, Unreadable, threads};

/// Longer than a tick of any file system's clock.
const TICK: Duration = Duration::from_secs(3);
/// The folder beside the copy for changed files that have become hidden.
const WITHHELD: &str = "withheld";

impl Locked<'_> {
    pub(super) fn refresh(&mut self) -> Result<()> {
        let (scan, started) = self.scan_original()?;
        if self.manifest.version == 0 {
            // A first copy that was cut short has left files behind.
            self.clear("")?;
        }
        self.take(&scan, started, "")
    }

    pub(super) fn discard(&mut self, path: &str) -> Result<()> {
        // A command may have taken the rights to the copy's top folder away.
        platform::make_private(&self.state.dir, COPY.as_ref()).at("")?;
        let Place { path, found, .. } = self.state.copy.locate(path, Links::None)?;
        let above = beneath::open_dir(&self.state.copy.dir, split(&path).0);
        if above.is_err_and(|error| error.kind() == ErrorKind::NotADirectory) {
            let path = shown(&path);
            return refuse(format_args!(
                "a file or a link is in the way of `{path}`; discard that"
            ));
        }
        let is_known =
            self.manifest.files.contains_key(&path) || self.manifest.folders.contains(&path);
        if found.is_none()
            && !is_known
            && self.state.original.locate(&path, Links::None)?.found.is_none()
        {
            let path = shown(&path);
            return refuse(format_args!(
                "nothing was discarded, since there is no `{path}`; give one path as the diff has it"
            ));
        }
        let (scan, started) = self.scan_original()?;
        // They are forgotten first, or after a crash they would count as deleted by the model.
        self.manifest.files.retain(|file, _| !is_within(file, &path));
        self.manifest.folders.retain(|folder| !is_within(folder, &path));
        self.save(false)?;
        self.clear(&path)?;
        self.take(&scan, started, &path)
    }

    /// Removes the files that the user has ignored since the last look. The other tools read the
    /// rules at each call, but a command sees all of the copy.
    #[cfg(all(feature = "sandbox", target_os = "linux"))]
    pub(crate) fn drop_hidden(&mut self) -> Result<()> {
        let folders = std::iter::once("").chain(self.manifest.folders.iter().map(String::as_str));
        let rules = self.state.original.hidden.stamps(folders);
        let mut seen = self.state.rules_seen.lock().unwrap_or_else(|it| it.into_inner());
        if seen.as_ref() != Some(&rules) {
            let mut hidden = self.missing_from(&self.scan_original()?.0, "");
            hidden.retain(|path| self.state.copy.hides(path));
            if !hidden.is_empty() {
                self.drop_files(hidden)?;
                self.save(false)?;
            }
            *seen = Some(rules);
        }
        Ok(())
    }

    fn scan_original(&self) -> Result<(Scan, SystemTime)> {
        let started = SystemTime::now();
        Ok((scan(&self.state.original, self.state.limit, Unreadable::Skip)?, started))
    }

    fn clear(&self, path: &str) -> Result<()> {
        let (copy, (folder, name)) = (&self.state.copy.dir, split(path));
        let cleared = match beneath::open_dir(copy, folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Ok(dir) if path.is_empty() => dir.entries().and_then(|mut entries| {
                entries.try_for_each(|entry| beneath::remove_all(&dir, entry?.file_name()))
            }),
            dir => dir.and_then(|dir| beneath::remove_all(&dir, name)),
        };
        cleared.at(path)
    }

    fn take(&mut self, scan: &Scan, started: SystemTime, within: &str) -> Result<()> {
        self.drop_files(self.missing_from(scan, within))?;
        self.match_folders(scan, within)?;
        let mut taken = self.take_files(scan, within)?;

        // A file may change again within the tick in which it was stamped.
        let settled = (started - TICK).duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let now = self.now().at("the draft")?;
        for (_, base) in &mut taken {
            base.original.take_if(|stamp| i128::from(stamp.changed) >= settled as i128);
            base.copy.take_if(|stamp| stamp.changed >= now);
        }
        self.manifest.files.extend(taken);
        self.save(false)
    }

    /// The time on the clock of the copy's file system.
    fn now(&self) -> io::Result<i64> {
        beneath::remove_all(&self.scratch, "clock")?;
        Ok(Stamp::of(&self.scratch.create("clock")?.metadata()?).changed)
    }

    /// The files of the base that are gone from the original, or hidden now.
    fn missing_from(&self, scan: &Scan, within: &str) -> Vec<String> {
        let is_there = |path: &str| scan.files.binary_search_by(|it| (*it.path).cmp(path)).is_ok();
        let known = self.manifest.files.keys();
        known.filter(|it| is_within(it, within) && !is_there(it)).cloned().collect()
    }

    /// Removes these files from the copy. One that the draft has changed goes only if it is hidden.
    fn drop_files(&mut self, gone: Vec<String>) -> Result<()> {
        for path in gone {
            let copy = &self.state.copy.dir;
            match Found::at(copy, &path) {
                Ok(Found::Content(own)) if own == self.manifest.files[&path].content => {
                    let (folder, name) = split(&path);
                    let dir = beneath::open_dir(copy, folder);
                    dir.and_then(|dir| dir.remove_file_or_symlink(name)).at(&path)?;
                }
                Ok(Found::Content(_)) if self.state.copy.hides(&path) => {
                    self.withhold(&path).at(&path)?
                }
                Ok(Found::Content(_)) | Err(_) => continue,
                Ok(_) => {}
            }
            self.manifest.files.remove(&path);
        }
        Ok(())
    }

    /// Moves a changed file out of the commands' reach, without losing the change.
    fn withhold(&self, path: &str) -> io::Result<()> {
        let (folder, name) = split(path);
        let place = format!("{WITHHELD}/{}/{folder}", self.manifest.version);
        let to = beneath::make_dir(&self.state.dir, &place)?;
        beneath::open_dir(&self.state.copy.dir, folder)?.rename(name, &to, name)
    }

    fn match_folders(&mut self, scan: &Scan, within: &str) -> Result<()> {
        let (copy, known) = (&self.state.copy.dir, &mut self.manifest.folders);
        let is_gone =
            |path: &String| is_within(path, within) && scan.folders.binary_search(path).is_err();
        let gone: Vec<_> = known.extract_if(.., is_gone).collect();
        for (folder, name) in gone.iter().rev().map(|path| split(path)) {
            // One that still holds something stays.
            let _ = beneath::open_dir(copy, folder).and_then(|dir| dir.remove_dir(name));
        }
        for path in scan.folders.iter().filter(|path| is_within(path, within)) {
            if known.insert(path.clone()) {
                let made = content::copy_folder(&self.state.original.dir, copy, path);
                unless_in_the_way(made).at(path)?;
            }
        }
        Ok(())
    }

    fn take_files(&self, scan: &Scan, within: &str) -> Result<Vec<(String, Base)>> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for item in scan.files.iter().filter(|item| is_within(&item.path, within)) {
            let base = self.manifest.files.get(&item.path);
            let is_plain = item.kind.is_file() || item.kind.is_symlink();
            if is_plain && base.is_none_or(|base| base.original != Some(item.stamp)) {
                by_folder.entry(split(&item.path).0).or_default().push((item, base));
            }
        }
        let (jobs, next) = (Vec::from_iter(by_folder), AtomicUsize::new(0));
        let (state, scratch, is_first) = (self.state, &self.scratch, self.manifest.version == 0);
        // `make` compares the files' times. Where build output may exist, a file must be newer than it.
        let keeps_times = self.manifest.files.is_empty();
        let parts = threads(|| {
            let mut taken = Vec::new();
            loop {
                let job = next.fetch_add(1, Relaxed);
                let Some((folder, items)) = jobs.get(job) else { return Ok(taken) };
                let from = unless_in_the_way(beneath::open_dir(&state.original.dir, folder));
                // Only a new file brings back a folder that the model has removed.
                let to = unless_in_the_way(match items.iter().any(|(_, base)| base.is_none()) {
                    true => beneath::make_dir(&state.copy.dir, folder),
                    false => beneath::open_dir(&state.copy.dir, folder),
                });
                let (Some(from), Some(to)) = (from.at(folder)?, to.at(folder)?) else { continue };
                for (item, base) in items {
                    let base = match is_first {
                        true => {
                            copy(&from, item, (&to, split(&item.path).1), keeps_times).map(Some)
                        }
                        false => update(
                            &from,
                            &to,
                            item,
                            *base,
                            (scratch, &job.to_string()),
                            keeps_times,
                        ),
                    };
                    let base = unless_in_the_way(base).at(&item.path)?.flatten();
                    taken.extend(base.map(|base| (item.path.clone(), base)));
                }
            }
        });
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

fn copy(from: &Dir, item: &Item, to: (&Dir, &str), keeps_time: bool) -> io::Result<Base> {
    let (content, file) = content::copy((from, split(&item.path).1), to, item.kind.is_symlink())?;
    let file = file.map(File::into_std);
    if let Some((file, time)) = file.as_ref().zip(item.modified.filter(|_| keeps_time)) {
        file.set_modified(time)?;
    }
    let copy = file.as_ref().map(Metadata::from_file).transpose()?.as_ref().map(Stamp::of);
    Ok(Base { content, original: Some(item.stamp), copy })
}

/// The new base of a file that may have changed in the original. `None` if both have changed it.
fn update(
    from: &Dir,
    to: &Dir,
    item: &Item,
    base: Option<&Base>,
    (scratch, temporary): (&Dir, &str),
    keeps_time: bool,
) -> io::Result<Option<Base>> {
    let name = split(&item.path).1;
    let stamp = || Ok::<_, io::Error>(beneath::stat(to, name)?.as_ref().map(Stamp::of));
    let Found::Content(content) = Found::named(from, name)? else { return Ok(None) };
    let (own, old, original) =
        (Found::named(to, name)?, base.map(|it| &it.content), Some(item.stamp));
    if own.is(Some(&content)) {
        return Ok(Some(Base { content, original, copy: stamp()? }));
    }
    if !own.is(old) {
        return Ok((old == Some(&content)).then_some(Base { content, original, copy: None }));
    }
    beneath::remove_all(scratch, temporary)?;
    let base = copy(from, item, (scratch, temporary), keeps_time)?;
    scratch.rename(temporary, to, name)?;
    Ok(Some(Base { copy: stamp()?, ..base }))
}

/// A file that has just gone, that may not be read, or whose place the model has taken, is left.
fn unless_in_the_way<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}
