//! `accept_risk(tool = "why")`

use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Path, Token};

use super::Listed;
use crate::errors::Errors;
use crate::options::Entry;
use crate::{names, syntax};

#[derive(Clone)]
pub struct Waiver {
    pub tool: Path,
    pub reason: Option<LitStr>,
}

/// Gives each waiver in `entry` to the tool that it names.
pub fn attach(entry: &Entry, tools: &mut [Listed], errors: &mut Errors) {
    let form = "(tool = \"why this is safe\")";
    let Some(waivers) = entry.list::<Waiver>(form, errors) else { return };
    if waivers.is_empty() {
        entry.expected::<()>(form, errors);
    }
    let paths: Vec<String> = tools.iter().map(|tool| names::written(&tool.path)).collect();
    for waiver in waivers {
        waiver.check_has_reason(errors);
        let Some(path) = waiver.find(&paths, errors) else { continue };
        // `cfg` can list one path more than once.
        let mut is_repeated = false;
        for (tool, _) in tools.iter_mut().zip(&paths).filter(|(_, other)| *other == path) {
            is_repeated |= tool.waiver.replace(waiver.clone()).is_some();
        }
        if is_repeated {
            errors.at(&waiver.tool, format_args!("`{path}` is waived twice; remove one"));
        }
    }
}

impl Waiver {
    fn check_has_reason(&self, errors: &mut Errors) {
        let name = names::written(&self.tool);
        let message = format!(
            "a waiver needs a reason for the threat model; write `{name} = \"why this is safe\"`"
        );
        match &self.reason {
            None => errors.at(&self.tool, message),
            Some(reason) if reason.value().trim().is_empty() => errors.at(reason, message),
            Some(_) => {}
        }
    }

    /// A waiver names a tool as `tools(…)` does, or by the end of that path.
    fn find<'a>(&self, paths: &'a [String], errors: &mut Errors) -> Option<&'a str> {
        let name = names::written(&self.tool);
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        if let Some(path) = paths.iter().find(|path| **path == name) {
            return Some(path);
        }
        let ending = format!("::{name}");
        let mut fitting: Vec<&str> =
            paths.iter().copied().filter(|path| path.ends_with(&ending)).collect();
        fitting.sort_unstable();
        fitting.dedup();
        let problem = match (&fitting[..], names::nearest(&name, &paths)) {
            ([path], _) => return Some(path),
            ([], Some(meant)) => format!("is not in `tools(…)`; did you mean `{meant}`?"),
            ([], None) => "is not in `tools(…)`; list it there, or remove the waiver".to_owned(),
            _ => format!("could be any of {}; write the whole path", names::quoted(&fitting)),
        };
        errors.at(&self.tool, format_args!("`{name}` {problem}"));
        None
    }
}

impl Parse for Waiver {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let tool = input.parse()?;
        let reason = match input.parse::<Option<Token![=]>>()? {
            Some(_) => syntax::string(&input.parse()?).cloned(),
            None => None,
        };
        Ok(Self { tool, reason })
    }
}
