//! A bounded search, with the same result however the threads share the work.

use std::collections::BinaryHeap;
use std::io::{self, Read};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch};

use super::filter::Filter;
use crate::files::error::{At, Result, count, refuse, shown};
use crate::files::tree::{Place, Seen, Tree, Unreadable, beneath};

const MAX_MATCHES: usize = 200;
const EXCERPT_BYTES: usize = 400;
const MAX_LINE_BYTES: usize = 64 << 20;
/// In place of a line's number, so that the note on a binary file follows its lines.
const BINARY: u64 = u64::MAX;

/// One thread's search.
struct Search {
    matcher: RegexMatcher,
    searcher: Searcher,
    /// The first matches by path and line. One more than is shown tells that there are more.
    first: BinaryHeap<(String, u64, String)>,
    admitted: usize,
    failed: usize,
}

/// Takes one file's matches.
struct Matches<'a> {
    path: &'a str,
    matcher: &'a RegexMatcher,
    first: &'a mut BinaryHeap<(String, u64, String)>,
    found: usize,
    is_binary: bool,
}

pub(super) fn search(
    tree: &Tree,
    pattern: &str,
    start: &Place,
    glob: Option<&str>,
) -> Result<String> {
    let mut builder = RegexMatcherBuilder::new();
    builder.multi_line(true).crlf(true).line_terminator(Some(b'\n')).size_limit(10 << 20);
    let matcher = match builder.build(pattern) {
        Ok(matcher) => matcher,
        Err(error) => return refuse(format_args!("the pattern is not valid: {error}")),
    };
    let filter = Filter::new(glob, &tree.hidden.root, &start.path)?;
    let new = || Search::new(matcher.clone());

    if start.found.as_ref().is_some_and(|found| !found.is_dir()) {
        let mut search = new();
        search.file(&start.path, tree.open_file(start)?.0).at(&start.path)?;
        return Ok(report(vec![search]));
    }
    let searches = tree.walk(start, Unreadable::Skip, new, |search, entry| {
        let is_wanted = entry.seen == Seen::Visible && entry.kind.is_file();
        let is_admitted = is_wanted && filter.admits(entry.path, false);
        search.admitted += usize::from(is_admitted);
        if is_admitted && !search.is_past(entry.path) {
            let opened = beneath::open_file(entry.dir, entry.name());
            let searched = opened.and_then(|(file, _)| search.file(entry.path, file));
            search.failed += usize::from(searched.is_err());
        }
        Ok(())
    })?;
    if filter.is_set() && searches.iter().all(|search| search.admitted == 0) {
        return Ok("[The glob matches no file: list the files, or give another.]".to_owned());
    }
    Ok(report(searches))
}

impl Search {
    fn new(matcher: RegexMatcher) -> Self {
        let mut builder = SearcherBuilder::new();
        // A log can hold a few NULs, so the search goes on past them.
        builder.binary_detection(BinaryDetection::convert(0)).heap_limit(Some(MAX_LINE_BYTES));
        Self {
            matcher,
            searcher: builder.build(),
            first: BinaryHeap::new(),
            admitted: 0,
            failed: 0,
        }
    }

    /// Whether no match in this file could be shown.
    fn is_past(&self, path: &str) -> bool {
        self.first.len() > MAX_MATCHES && self.first.peek().is_some_and(|last| *last.0 < *path)
    }

    fn file(&mut self, path: &str, file: impl Read) -> io::Result<()> {
        let Self { matcher, searcher, first, .. } = self;
        let sink = Matches { path, matcher, first, found: 0, is_binary: false };
        searcher.search_reader(&*matcher, file, sink)
    }
}

impl Sink for Matches<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch) -> io::Result<bool> {
        let (number, text) = match line.line_number() {
            Some(number) if !self.is_binary => (number, excerpt(self.matcher, line.bytes())),
            _ => (BINARY, String::new()),
        };
        self.first.push((self.path.to_owned(), number, text));
        if self.first.len() > MAX_MATCHES + 1 {
            self.first.pop();
        }
        self.found += 1;
        Ok(!self.is_binary && self.found <= MAX_MATCHES)
    }

    fn binary_data(&mut self, _: &Searcher, _: u64) -> io::Result<bool> {
        self.is_binary = true;
        Ok(true)
    }
}

/// The line, or of a long one the part around the match.
fn excerpt(matcher: &RegexMatcher, line: &[u8]) -> String {
    let line = line.trim_ascii_end();
    if line.len() <= EXCERPT_BYTES {
        return String::from_utf8_lossy(line).into_owned();
    }
    let at = matcher.find(line).ok().flatten().map_or(0, |found| found.start());
    let start = at.saturating_sub(EXCERPT_BYTES / 4);
    let end = line.len().min(start + EXCERPT_BYTES);
    let text = String::from_utf8_lossy(&line[start..end]);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), text.trim_matches('\u{fffd}'), mark(end < line.len())].concat()
}

fn report(searches: Vec<Search>) -> String {
    let failed: usize = searches.iter().map(|search| search.failed).sum();
    let mut matches: Vec<_> = searches.into_iter().flat_map(|search| search.first).collect();
    matches.sort_unstable();
    let first = matches.iter().take(MAX_MATCHES).map(|(path, number, line)| match *number {
        BINARY => {
            format!("[`{}` has matches that are not shown, since it is binary.]\n", shown(path))
        }
        _ => format!("{}:{number}:{line}\n", shown(path)),
    });
    let mut text: String = first.collect();
    if matches.is_empty() {
        text.push_str("[No matches.]");
    } else if matches.len() > MAX_MATCHES {
        text.push_str("[There are more: give a narrower pattern, path or glob.]");
    }
    if failed > 0 {
        text.push_str(&format!("[{} could not be searched.]", count(failed, "file")));
    }
    text
}
