//! `#[agent]`

mod emit;
mod entry;
mod exception;
mod listed;
mod model;
mod tool_ref;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{ItemStruct, LitStr, Type};

use self::exception::Kind;
use self::listed::Listed;
use self::model::{Agent, Held};
use crate::authority::Authority;
use crate::errors::{self, Errors};
use crate::options::Options;
use crate::syntax::without_arc;
use crate::{glue, names, syntax};

const KEYS: &[&str] = &[
    "permissions",
    "tools",
    "irreversible",
    "external_data",
    "accept_risk",
    "allow_permits",
    "autonomous",
    "name",
    "crate",
];

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let Ok(mut item) = syn::parse2::<ItemStruct>(tokens.clone()) else {
        let message = "`#[agent]` goes on a struct whose fields are capabilities";
        return errors::misplaced(tokens, message);
    };
    let mut errors = Errors::about("agent", &item.ident);
    // The expansion repeats conditions and the fields' types where `Self` is another type.
    let own = item.ident.to_token_stream();
    let options = syntax::replace_self(options, &own);
    for field in &mut item.fields {
        field.ty = syntax::without_self(&field.ty, &own);
    }
    let options = Options::parse(options, KEYS, &mut errors);
    let authority = Authority::parse(&options, &mut errors);
    let authority = if authority.is_sound { authority } else { Authority::unlimited() };
    let krate = options.krate(&mut errors);
    let autonomous = options.get("autonomous").is_some_and(|entry| entry.flag(&mut errors));
    let name = options.get("name").and_then(|entry| entry.string(&mut errors));
    let name = name.filter(|name| check_name(name, &mut errors));
    let name = name.unwrap_or_else(|| names::literal(&item.ident));

    let tools = options.required("tools", "`tools(first, second)`", &mut errors);
    let mut tools = tools.and_then(|entry| entry.list("(first, second)", &mut errors));
    let before_waivers = errors.count();
    if let Some(tools) = &mut tools {
        listed::attach(Kind::Waiver, &options, tools, &mut errors);
        listed::attach(Kind::Permits, &options, tools, &mut errors);
    }
    // Whether a human is needed cannot be judged from a faulty grant or waiver.
    let autonomous = autonomous && authority.is_sound && errors.count() == before_waivers;

    let tools = tools.unwrap_or_default();
    let generated = if check_concrete(&item, &mut errors)
        && listed::check_fields(&tools, &item.fields, &mut errors)
        && let Some(held) = held(&item, &tools, &mut errors)
    {
        emit::agent(&Agent { item: &item, name, authority, autonomous, held, tools })
    } else {
        emit::stand_in(&item)
    };
    let allowed = glue::allowed(&item.attrs, &tokens);
    errors.finish(tokens, glue::scope(&krate, &allowed, &generated))
}

fn check_concrete(item: &ItemStruct, errors: &mut Errors) -> bool {
    let is_concrete = item.generics.params.is_empty();
    if !is_concrete {
        let message = "the compiler checks one fixed set of capabilities, so an agent cannot be \
                       generic; hold an `Arc<dyn Trait>` of a `#[capability]` trait";
        errors.at(&item.generics, message);
    }
    is_concrete
}

/// `None` if a field that `tools(…)` names has had to be left out.
fn held<'a>(item: &'a ItemStruct, tools: &[Listed], errors: &mut Errors) -> Option<Vec<Held<'a>>> {
    let capability = |ty: &Type| names::written(without_arc(ty));
    let mut is_whole = true;
    let mut held: Vec<Held> = Vec::new();
    for (field, member) in item.fields.iter().zip(item.fields.members()) {
        let cfg: Vec<_> = field.attrs.iter().filter(|attr| attr.path().is_ident("cfg")).collect();
        let name = capability(&field.ty);
        let is_toolset = tools.iter().any(|listed| listed.tool.field() == Some(&member));
        let is_same = |other: &Held| other.cfg.is_empty() && capability(other.ty) == name;
        if cfg.is_empty() && held.iter().any(is_same) {
            let message = format!(
                "it holds `{name}` twice, so a tool could get either; remove one, or give it a \
                 type of its own"
            );
            errors.at(&field.ty, message);
            is_whole &= !is_toolset;
        } else {
            let ty = if is_toolset { without_arc(&field.ty) } else { &field.ty };
            held.push(Held { cfg, member, ty, is_toolset });
        }
    }
    is_whole.then_some(held)
}

/// `:` parts the keys that an MCP server stores, and a log has a line for each event.
fn check_name(name: &LitStr, errors: &mut Errors) -> bool {
    let text = name.value();
    let is_plain = !text.is_empty()
        && text.trim() == text
        && !text.contains(|c: char| c == ':' || c.is_control());
    if !is_plain {
        let message = "records and events carry this name; write one line of text, with no `:` \
                       and no space at either end";
        errors.at(name, message);
    }
    is_plain
}
