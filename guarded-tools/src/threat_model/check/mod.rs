//! Compares a committed file with today's threat model, or rewrites it.

mod changes;
mod diff;
mod inputs;

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;

use super::markdown::seal;
use super::words::code;
use super::{Document, FORMAT, ThreatModel, VERSION};

const SWITCH: &str = "GUARDED_TOOLS";
const RERUN: &str = "run this test with `GUARDED_TOOLS=overwrite`";

/// Why a file does not pass.
enum Fault {
    Differs(String),
    Damaged(String),
    Newer(u64),
}

type Compare = fn(&Document, &str) -> Result<(), Fault>;

pub fn file(model: &ThreatModel, path: &Path) -> Result<(), String> {
    let shown = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let shown = shown.display();
    let (render, compare): (fn(&ThreatModel) -> String, Compare) = match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("json") => (ThreatModel::to_json, json),
        Some(extension) if extension.eq_ignore_ascii_case("md") => {
            (ThreatModel::to_markdown, markdown)
        }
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
    match compare(&model.0, text.trim_start_matches('\u{feff}')) {
        Err(Fault::Newer(version)) => Err(format!(
            "the threat model {shown} has version {version}, which is newer than this release of \
             guarded-tools can read ({VERSION}); upgrade guarded-tools"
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
            code(&model.0.agent.name),
        )),
        Ok(()) => Ok(()),
    }
}

fn wants_overwrite() -> Result<bool, String> {
    match env::var_os(SWITCH).filter(|value| !value.is_empty()) {
        None => Ok(false),
        Some(value) if value == "overwrite" => Ok(true),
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
    }

    let damaged = |error: serde_json::Error| Fault::Damaged(error.to_string());
    readable(serde_json::from_str::<Head>(text).map_err(damaged)?.version)?;
    let committed = serde_json::from_str(text).map_err(damaged)?;
    changes::between(&committed, model).map_or(Ok(()), |how| Err(Fault::Differs(how)))
}

fn markdown(model: &Document, text: &str) -> Result<(), Fault> {
    let unsealed = || Fault::Damaged(format!("its first line is not the `{FORMAT}` comment"));
    let committed = seal::open(text).ok_or_else(unsealed)?;
    readable(committed.version)?;
    if committed.describes(model) {
        return Ok(());
    }
    Err(Fault::Differs(diff::lines(text, &super::markdown::render(model))))
}

fn readable(version: u64) -> Result<(), Fault> {
    match version {
        0 => Err(Fault::Damaged("there is no version 0".to_owned())),
        1..=VERSION => Ok(()),
        _ => Err(Fault::Newer(version)),
    }
}
