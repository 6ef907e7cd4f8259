//! A search with a bound on its work and on its answer.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, FileType};
use guarded_tools::ToolError;
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::path::explain;
use super::reader::{as_text, open_file};

const MAX_MATCHES: usize = 100;
const MAX_ENTRIES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_TOTAL_BYTES: u64 = 512 << 20;
const MAX_SKIPPED_NAMED: usize = 20;
/// How much of a long line is shown on either side of a match.
const MARGIN_BYTES: usize = 100;

#[derive(Default, Serialize)]
pub struct Found {
    matches: Vec<Match>,
    /// How many files and directories were not looked into. `skipped` has the first few.
    skipped_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_early: Option<&'static str>,
}

#[derive(Serialize)]
struct Match {
    path: String,
    /// `None` if it is the name that matches.
    #[serde(flatten)]
    line: Option<Line>,
}

#[derive(Serialize)]
struct Line {
    line: usize,
    /// Where `text` starts in the file.
    offset: usize,
    text: String,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    why: String,
}

struct Search<'a> {
    root: &'a Dir,
    query: Regex,
    found: Found,
    bytes_read: u64,
}

/// Breaks with the reason to stop.
type Flow = ControlFlow<&'static str>;

pub fn run(root: &Dir, start: PathBuf, query: &str) -> Result<Found, ToolError> {
    if query.contains('\n') {
        return Err(ToolError::visible("the query must be a single line"));
    }
    let query = RegexBuilder::new(&regex::escape(query)).case_insensitive(true).build();
    let query = query.map_err(ToolError::internal)?;
    let kind = root.metadata(&start).map_err(explain)?.file_type();
    let mut search = Search { root, query, found: Found::default(), bytes_read: 0 };
    search.found.stopped_early = search.walk(start, kind).break_value();
    Ok(search.found)
}

impl Search<'_> {
    fn walk(&mut self, start: PathBuf, kind: FileType) -> Flow {
        let mut to_visit = vec![(start, kind)];
        let mut visited = 0;
        while let Some((path, kind)) = to_visit.pop() {
            visited += 1;
            if visited > MAX_ENTRIES || self.bytes_read > MAX_TOTAL_BYTES {
                return Flow::Break("there is too much to search; give a narrower path");
            }
            if path.file_name().is_some_and(|name| self.query.is_match(&name.to_string_lossy())) {
                self.add(&path, None)?;
            }
            if kind.is_dir() {
                match self.children(&path) {
                    Ok(children) => to_visit.extend(children.into_iter().rev()),
                    Err(error) => self.skip(&path, explain(error)),
                }
            } else if kind.is_symlink() {
                self.skip(&path, "this is a link");
            } else {
                match self.content(&path) {
                    Ok(bytes) => self.scan(&path, &bytes)?,
                    Err(error) => self.skip(&path, error),
                }
            }
        }
        Flow::Continue(())
    }

    fn children(&self, path: &Path) -> std::io::Result<Vec<(PathBuf, FileType)>> {
        let mut children = Vec::new();
        for entry in self.root.read_dir(path)? {
            let entry = entry?;
            if entry.file_name() != ".git" {
                let parent = path.strip_prefix(".").unwrap_or(path);
                children.push((parent.join(entry.file_name()), entry.file_type()?));
            }
        }
        children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(children)
    }

    fn content(&mut self, path: &Path) -> Result<Vec<u8>, ToolError> {
        let (file, size) = open_file(self.root, path)?;
        if size > MAX_FILE_BYTES {
            return Err(ToolError::visible("the file is larger than 16 MiB"));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        self.bytes_read += file.take(size).read_to_end(&mut bytes).map_err(explain)? as u64;
        Ok(bytes)
    }

    fn scan(&mut self, path: &Path, bytes: &[u8]) -> Flow {
        let Some(text) = as_text(bytes) else {
            self.skip(path, "the file is binary, or text that is not UTF-8");
            return Flow::Continue(());
        };
        // Most files have no match, and one pass tells that much faster than one for each line.
        if !self.query.is_match(text) {
            return Flow::Continue(());
        }
        let mut offset = 0;
        for (whole, line) in text.split_inclusive('\n').zip(1..) {
            if let Some(hit) = self.query.find(whole) {
                let start = whole.floor_char_boundary(hit.start().saturating_sub(MARGIN_BYTES));
                let end = whole.ceil_char_boundary(hit.end() + MARGIN_BYTES);
                let text = whole[start..end].trim_end_matches(['\r', '\n']).to_owned();
                self.add(path, Some(Line { line, offset: offset + start, text }))?;
            }
            offset += whole.len();
        }
        Flow::Continue(())
    }

    fn add(&mut self, path: &Path, line: Option<Line>) -> Flow {
        if self.found.matches.len() == MAX_MATCHES {
            return Flow::Break("there are more matches; give a longer query or a narrower path");
        }
        self.found.matches.push(Match { path: path.display().to_string(), line });
        Flow::Continue(())
    }

    fn skip(&mut self, path: &Path, why: impl ToString) {
        self.found.skipped_count += 1;
        if self.found.skipped.len() < MAX_SKIPPED_NAMED {
            let path = path.display().to_string();
            self.found.skipped.push(Skipped { path, why: why.to_string() });
        }
    }
}
