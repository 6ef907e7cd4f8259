//! `tools(search, billing.refund)`

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Fields};

use super::exception::{Exception, Kind};
use super::tool_ref::ToolRef;
use crate::errors::Errors;
use crate::names;
use crate::options::Options;
use crate::syntax::without_arc;

/// An entry of `tools(…)`.
pub struct Listed {
    pub cfg: Vec<Attribute>,
    pub tool: ToolRef,
    pub waiver: Option<Exception>,
    pub permits: Option<Exception>,
}

/// Gives each exception of this kind to the tool that it names.
pub fn attach(kind: Kind, options: &Options, tools: &mut [Listed], errors: &mut Errors) {
    let Some(entry) = options.get(kind.key()) else { return };
    let form = "(tool = \"why this is safe\")";
    let Some(exceptions) = entry.list::<Exception>(form, errors) else { return };
    if exceptions.is_empty() {
        entry.expected::<()>(form, errors);
    }
    let paths: Vec<String> = tools.iter().map(|listed| listed.tool.written()).collect();
    for mut exception in exceptions {
        exception.check_has_reason(kind, errors);
        exception.check_condition(kind, errors);
        let Some(path) = exception.find(kind, &paths, errors) else { continue };
        // `cfg` can list one path more than once.
        let mut is_repeated = false;
        for (tool, _) in tools.iter_mut().zip(&paths).filter(|(_, other)| *other == path) {
            let slot = if kind == Kind::Waiver { &mut tool.waiver } else { &mut tool.permits };
            is_repeated |= slot.replace(exception.clone()).is_some();
        }
        if is_repeated {
            let verb = if kind == Kind::Waiver { "waived" } else { "allowed permits" };
            errors.at(&exception.tool, format_args!("`{path}` is {verb} twice; remove one"));
        }
    }
}

/// Says whether each method is listed by a field that the agent has.
pub fn check_fields(tools: &[Listed], fields: &Fields, errors: &mut Errors) -> bool {
    let earlier = errors.count();
    let members: Vec<String> = fields.members().map(names::written).collect();
    let types: Vec<String> =
        fields.iter().map(|field| names::written(without_arc(&field.ty))).collect();
    for Listed { tool, .. } in tools {
        let problem = match tool {
            ToolRef::Method { field, .. } => unknown_field(&names::written(field), &members),
            ToolRef::Function(path) => {
                names::written(path).rsplit_once("::").and_then(|(owner, method)| {
                    let field = &members[types.iter().position(|ty| ty == owner)?];
                    Some(format!("a method is listed by its field; write `{field}.{method}`"))
                })
            }
        };
        if let Some(problem) = problem {
            errors.at(tool, problem);
        }
    }
    errors.count() == earlier
}

fn unknown_field(name: &str, members: &[String]) -> Option<String> {
    let members: Vec<&str> = members.iter().map(String::as_str).collect();
    (!members.contains(&name)).then(|| match names::nearest(name, &members) {
        Some(meant) => format!("it has no field `{name}`; did you mean `{meant}`?"),
        None => format!("it has no field `{name}`; add one that holds the `#[toolset]` type"),
    })
}

impl Parse for Listed {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let cfg = input.call(Attribute::parse_outer)?;
        if let Some(other) = cfg.iter().find(|attr| !attr.path().is_ident("cfg")) {
            let message = "only `#[cfg(…)]` can stand before a tool";
            return Err(syn::Error::new_spanned(other, message));
        }
        Ok(Self { cfg, tool: input.parse()?, waiver: None, permits: None })
    }
}
