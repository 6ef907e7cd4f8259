//! Compares a committed file with today's threat model, or rewrites it.

mod agents;
mod changes;
mod conclusions;
mod diff;
mod inputs;
mod tools;

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;

use self::changes::Changes;
use super::document::{Document, FORMAT, REVISION, VERSION, first_revision};
use super::markdown::{render, seal};
use super::words::code;

const SWITCH: &str = "GUARDED_TOOLS";
const RERUN: &str = "run this test with `GUARDED_TOOLS=overwrite`";

/// Why a file does not pass.
enum Fault {
    Differs(String),
    Damaged(String),
    /// With the file's version, in words.
    Newer(String),
}

type Compare = fn(&Document, &str) -> Result<(), Fault>;

pub fn file(model: &Document, path: &Path) -> Result<(), String> {
    let shown = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let shown = shown.display();
    let (render, compare): (fn(&Document) -> String, Compare) = match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("json") => (Document::to_json, json),
        Some(extension) if extension.eq_ignore_ascii_case("md") => (render, markdown),
        _ => {
            return Err(format!(
                "a threat model is a `.json` or `.md` file, and {shown} is neither"
            ));
        }
    };
    let overwrite = wants_overwrite()?;
    let write = || {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folder.and_then(|()| fs::write(path, render(model)));
        written.map_err(|error| format!("cannot write the threat model {shown}: {error}"))
    };
    let text = match fs::read_to_string(path) {
        Ok(text) => text.replace("\r\n", "\n"),
        Err(error) if error.kind() != ErrorKind::NotFound => {
            return Err(format!("cannot read the threat model {shown}: {error}"));
        }
        Err(_) if overwrite => return write(),
        Err(_) => {
            return Err(format!("the threat model {shown} is missing; to create it, {RERUN}"));
        }
    };
    // A mistyped path must not cost anyone their README.
    let is_ours = text.contains(&format!("\"{FORMAT}\""))
        || text.contains(&format!("<!-- {FORMAT}"))
        || text.trim().is_empty();
    match compare(model, text.trim_start_matches('\u{feff}')) {
        Err(Fault::Newer(version)) => Err(format!(
            "the threat model {shown} has version {version}, which is newer than this release of \
             guarded-tools can read (version {VERSION}, revision {REVISION}); upgrade guarded-tools"
        )),
        Err(Fault::Damaged(why)) if !is_ours => Err(format!(
            "{shown} is damaged, or is no threat model: {why}\n\
             If the path is right, delete the file and {RERUN}."
        )),
        _ if overwrite => write(),
        Err(Fault::Damaged(why)) => {
            Err(format!("the threat model {shown} is damaged: {why}\nRestore it, or {RERUN}."))
        }
        Err(Fault::Differs(how)) => Err(format!(
            "the threat model of {} no longer matches {shown}\n\n{how}\n\
             If this is intended, {RERUN} and commit the file.",
            code(&model.agent.name),
        )),
        Ok(()) => Ok(()),
    }
}

fn wants_overwrite() -> Result<bool, String> {
    match env::var_os(SWITCH).filter(|value| !value.is_empty()) {
        None => Ok(false),
        Some(value) if value == "overwrite" => match env::var_os("CI") {
            Some(ci) if !ci.is_empty() => Err(format!(
                "`{SWITCH}=overwrite` would pass any change, so it is refused where `CI` is set; \
                 overwrite the file on your own machine, and commit it"
            )),
            _ => Ok(true),
        },
        Some(value) => {
            Err(format!("`{SWITCH}` is `{}`; set it to `overwrite`, or unset it", value.display()))
        }
    }
}

fn json(model: &Document, text: &str) -> Result<(), Fault> {
    /// Read first, since a newer file may differ in all else.
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a `version`")]
    struct Head {
        version: u64,
        #[serde(default = "first_revision")]
        revision: u64,
    }

    let damaged = |error: serde_json::Error| Fault::Damaged(error.to_string());
    let head: Head = serde_json::from_str(text).map_err(damaged)?;
    readable(head.version, head.revision)?;
    let committed = serde_json::from_str(text).map_err(damaged)?;
    let mut changes = Changes::default();
    changes.tools(&committed, model);
    changes.agents(&committed, model);
    changes.chains(&committed);
    changes.findings(&committed, model);
    changes.into_text().map_or(Ok(()), |how| Err(Fault::Differs(how)))
}

fn markdown(model: &Document, text: &str) -> Result<(), Fault> {
    let unsealed = || Fault::Damaged(format!("its first line is not the `{FORMAT}` comment"));
    let committed = seal::open(text).ok_or_else(unsealed)?;
    readable(committed.version, committed.revision)?;
    let current = render(model);
    let has_same_text = current.lines().skip(1).eq(committed.body.trim_end().lines());
    // Only within a revision do the same declarations lead to the same conclusions.
    if committed.describes(model) && (committed.revision == REVISION || has_same_text) {
        return Ok(());
    }
    let note = if has_same_text {
        "A declaration has changed that the report does not show. A `.json` file would name it.\n"
    } else if committed.describes(model) {
        "An earlier release wrote the file, under other rules. No declaration has changed.\n"
    } else if committed.revision < REVISION {
        "An earlier release wrote the file, under other rules.\n"
    } else {
        ""
    };
    Err(Fault::Differs(note.to_owned() + &diff::lines(text, &current)))
}

fn readable(version: u64, revision: u64) -> Result<(), Fault> {
    match (version, revision) {
        (0, _) => Err(Fault::Damaged("there is no version 0".to_owned())),
        (VERSION, 0) => Err(Fault::Damaged("there is no revision 0".to_owned())),
        (VERSION, ..=REVISION) => Ok(()),
        (VERSION, _) => Err(Fault::Newer(format!("{version}, revision {revision}"))),
        _ => Err(Fault::Newer(version.to_string())),
    }
}
