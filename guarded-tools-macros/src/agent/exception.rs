//! `accept_risk(tool = "why" if condition)` and `allow_permits(tool = "why")`

use syn::parse::{Parse, ParseStream};
use syn::{Expr, LitStr, Path, Token};

use super::tool_ref::ToolRef;
use crate::errors::Errors;
use crate::{names, syntax};

/// An agent's written reason to guard one tool less.
#[derive(Clone)]
pub struct Exception {
    pub tool: ToolRef,
    pub reason: Option<LitStr>,
    pub condition: Option<Path>,
    /// What follows `if`, until it has been checked.
    clause: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Waiver,
    Permits,
}

impl Kind {
    pub fn key(self) -> &'static str {
        match self {
            Self::Waiver => "accept_risk",
            Self::Permits => "allow_permits",
        }
    }

    /// What messages call one entry.
    fn noun(self) -> &'static str {
        match self {
            Self::Waiver => "waiver",
            Self::Permits => "line of `allow_permits`",
        }
    }
}

impl Exception {
    pub fn check_has_reason(&self, kind: Kind, errors: &mut Errors) {
        let (noun, name) = (kind.noun(), self.tool.written());
        let message = format!(
            "a {noun} needs a reason for the threat model; write `{name} = \"why this is safe\"`"
        );
        match &self.reason {
            None => errors.at(&self.tool, message),
            Some(reason) if reason.value().trim().is_empty() => errors.at(reason, message),
            Some(_) => {}
        }
    }

    pub fn check_condition(&mut self, kind: Kind, errors: &mut Errors) {
        let Some(clause) = self.clause.take() else { return };
        let problem = match (kind, syntax::bare_expr(&clause)) {
            (Kind::Waiver, Expr::Path(function)) if function.qself.is_none() => {
                return self.condition = Some(function.path.clone());
            }
            (Kind::Waiver, _) => {
                "the threat model names a waiver's condition; write the path of a \
                 `fn(&Input) -> bool` after `if`"
            }
            (Kind::Permits, _) => {
                "`allow_permits` takes no condition, since each permit has its own; remove it"
            }
        };
        errors.at(&clause, problem);
    }

    /// An exception names a tool as `tools(…)` does, or by the end of that path.
    pub fn find<'a>(
        &self,
        kind: Kind,
        paths: &'a [String],
        errors: &mut Errors,
    ) -> Option<&'a str> {
        let name = self.tool.written();
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        if let Some(path) = paths.iter().find(|path| **path == name) {
            return Some(path);
        }
        let ends_so =
            |path: &&str| path.strip_suffix(&name).is_some_and(|start| start.ends_with([':', '.']));
        let mut fitting: Vec<&str> = paths.iter().copied().filter(ends_so).collect();
        fitting.sort_unstable();
        fitting.dedup();
        let problem = match (&fitting[..], names::nearest(&name, &paths)) {
            ([path], _) => return Some(path),
            ([], Some(meant)) => format!("is not in `tools(…)`; did you mean `{meant}`?"),
            ([], None) => {
                format!("is not in `tools(…)`; list it there, or remove the {}", kind.noun())
            }
            _ => format!("could be any of {}; write the whole path", names::quoted(&fitting)),
        };
        errors.at(&self.tool, format_args!("`{name}` {problem}"));
        None
    }
}

impl Parse for Exception {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let tool = input.parse()?;
        let reason = match input.parse::<Option<Token![=]>>()? {
            Some(_) => syntax::string(&input.parse()?).cloned(),
            None => None,
        };
        let clause = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { tool, reason, condition: None, clause })
    }
}
