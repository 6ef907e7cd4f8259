//! `#[agent]`

mod emit;

use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, ExprLit, ItemStruct, Lit, LitStr, Member, Path, Token, Type};

use crate::authority::Authority;
use crate::errors::{self, Errors};
use crate::glue::{bare_expr, bare_type, type_inside};
use crate::options::{Entry, Options};
use crate::{glue, names};

const KEYS: &[&str] = &[
    "permissions",
    "tools",
    "irreversible",
    "external_data",
    "accept_risk",
    "autonomous",
    "crate",
];

struct Agent<'a> {
    item: &'a ItemStruct,
    authority: Authority,
    /// False if the grant has a mistake, and so cannot be compared with anything.
    grant_is_valid: bool,
    autonomous: bool,
    held: Vec<Held<'a>>,
    tools: Vec<Listed>,
}

/// A field.
struct Held<'a> {
    cfg: Vec<&'a Attribute>,
    member: Member,
    ty: &'a Type,
}

/// An entry of `tools(…)`.
struct Listed {
    cfg: Vec<Attribute>,
    path: Path,
    waiver: Option<Waiver>,
}

/// An entry of `accept_risk(…)`.
#[derive(Clone)]
struct Waiver {
    tool: Path,
    reason: Option<LitStr>,
}

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let Ok(item) = syn::parse2::<ItemStruct>(tokens.clone()) else {
        return errors::misplaced(
            tokens,
            "`#[agent]` goes on a struct whose fields are capabilities",
        );
    };
    let mut errors = Errors::about("agent", &item.ident);
    let options = Options::parse(options, KEYS, &mut errors);
    let authority = Authority::parse(&options, &mut errors);
    let grant_is_valid = errors.count() == 0;
    let krate = options.krate(&mut errors);
    let autonomous = options.get("autonomous").is_some_and(|entry| entry.flag(&mut errors));

    let tools = options.required("tools", "`tools(first, second)`", &mut errors);
    let mut tools = tools.and_then(|entry| entry.list("(first, second)", &mut errors));
    if let (Some(tools), Some(entry)) = (&mut tools, options.get("accept_risk")) {
        attach_waivers(entry, tools, &mut errors);
    }
    let generated = if item.generics.params.is_empty() {
        let (held, tools) = (held(&item, &mut errors), tools.unwrap_or_default());
        emit::agent(&Agent { item: &item, authority, grant_is_valid, autonomous, held, tools })
    } else {
        let message = "the compiler checks one fixed set of capabilities, so an agent cannot be \
                       generic; hold an `Arc<dyn Trait>` of a `#[capability]` trait";
        errors.at(&item.generics, message);
        TokenStream::new()
    };
    errors.finish(tokens, glue::scope(&krate, &generated))
}

fn held<'a>(item: &'a ItemStruct, errors: &mut Errors) -> Vec<Held<'a>> {
    let capability = |ty| names::written(bare_type(type_inside(ty, "Arc").unwrap_or(ty)));
    let mut held: Vec<Held> = Vec::new();
    for (field, member) in item.fields.iter().zip(item.fields.members()) {
        let cfg: Vec<_> = field.attrs.iter().filter(|attr| attr.path().is_ident("cfg")).collect();
        let name = capability(&field.ty);
        if cfg.is_empty()
            && held.iter().any(|other| other.cfg.is_empty() && capability(other.ty) == name)
        {
            let message = format!(
                "it holds `{name}` twice, so a tool could get either; remove one, or give it a type of its own"
            );
            errors.at(&field.ty, message);
        } else {
            held.push(Held { cfg, member, ty: &field.ty });
        }
    }
    held
}

fn attach_waivers(entry: &Entry, tools: &mut [Listed], errors: &mut Errors) {
    let form = "(tool = \"why this is safe\")";
    let Some(waivers) = entry.list::<Waiver>(form, errors) else { return };
    if waivers.is_empty() {
        entry.expected::<()>(form, errors);
    }
    for waiver in waivers {
        let name = names::written(&waiver.tool);
        if waiver.reason.as_ref().is_none_or(|reason| reason.value().trim().is_empty()) {
            let message = format!(
                "a waiver needs a reason for the threat model; write `{name} = \"why this is safe\"`"
            );
            match &waiver.reason {
                Some(reason) => errors.at(reason, message),
                None => errors.at(&waiver.tool, message),
            }
        }
        match waived_path(&name, tools) {
            Ok(path) => {
                // `cfg` can list one path more than once.
                for tool in tools.iter_mut().filter(|tool| names::written(&tool.path) == path) {
                    if tool.waiver.replace(waiver.clone()).is_some() {
                        errors
                            .at(&waiver.tool, format_args!("`{name}` is waived twice; remove one"));
                    }
                }
            }
            Err(message) => errors.at(&waiver.tool, message),
        }
    }
}

/// A waiver names a tool as `tools(…)` does, or by the end of that path.
fn waived_path(name: &str, tools: &[Listed]) -> Result<String, String> {
    let mut paths: Vec<String> = tools.iter().map(|tool| names::written(&tool.path)).collect();
    if paths.iter().any(|path| path == name) {
        return Ok(name.to_owned());
    }
    paths.retain(|path| path.ends_with(&format!("::{name}")));
    paths.dedup();
    match &paths[..] {
        [path] => Ok(path.clone()),
        [] => Err(format!("`{name}` is not in `tools(…)`; list it there, or remove the waiver")),
        _ => {
            Err(format!("`{name}` could be any of {}; write the whole path", names::quoted(&paths)))
        }
    }
}

impl Parse for Listed {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let cfg = input.call(Attribute::parse_outer)?;
        if let Some(other) = cfg.iter().find(|attr| !attr.path().is_ident("cfg")) {
            return Err(syn::Error::new_spanned(other, "only `#[cfg(…)]` can stand before a tool"));
        }
        Ok(Self { cfg, path: input.parse()?, waiver: None })
    }
}

impl Parse for Waiver {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let tool = input.parse()?;
        if input.parse::<Option<Token![=]>>()?.is_none() {
            return Ok(Self { tool, reason: None });
        }
        match bare_expr(&input.parse()?) {
            Expr::Lit(ExprLit { lit: Lit::Str(reason), .. }) => {
                Ok(Self { tool, reason: Some(reason.clone()) })
            }
            _ => Ok(Self { tool, reason: None }),
        }
    }
}
