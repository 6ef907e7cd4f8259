//! `#[arg]`: one parameter of a tool, or one field of an input type.

mod default;
mod emit;
mod fit;
mod number;
mod pattern;
mod rules;

use proc_macro2::{Ident, TokenStream};
use syn::{Attribute, LitStr, Member, Type};

use self::rules::{KEYS, Rules};
use crate::docs::Doc;
use crate::errors::Errors;
use crate::names;
use crate::options::{self, Options};

pub struct Arg {
    pub member: Member,
    /// The key in JSON.
    pub name: LitStr,
    pub ty: Type,
    pub doc: Doc,
    /// The field's type as the trait that describes, builds and prints it.
    pub via: TokenStream,
    rules: Rules,
}

impl Arg {
    /// Takes the `#[arg]` attributes out of `attrs`. `name` holds unless one says `rename`.
    pub fn take(
        member: Member,
        name: LitStr,
        ty: Type,
        attrs: &mut Vec<Attribute>,
        errors: &mut Errors,
    ) -> Self {
        let options = take_options(attrs, KEYS, errors);
        let rename = options.get("rename").and_then(|entry| entry.string(errors));
        let doc = Doc::of(attrs).described(&options, errors);
        let rules = Rules::parse(&options, errors);
        let via = via(&ty, &rules, errors.subject());
        let arg = Self { member, name: rename.unwrap_or(name), ty, doc, via, rules };
        match arg.member {
            Member::Named(_) => arg.check_name(errors),
            Member::Unnamed(_) => {
                for entry in ["rename", "default"].iter().filter_map(|key| options.get(key)) {
                    let key = &entry.key;
                    errors.at(
                        key,
                        format_args!("a newtype has no key; put `{key}` where the type is used"),
                    );
                }
            }
        }
        arg
    }

    /// The key `free`, if the argument has it.
    pub fn free(&self) -> Option<&Ident> {
        self.rules.free.as_ref()
    }

    fn check_name(&self, errors: &mut Errors) {
        let name = self.name.value();
        if !is_portable_key(&name) {
            let message = format_args!(
                "some providers refuse the argument name `{name}`; write `#[arg(rename = \"…\")]` \
                 with {KEY_RULE}"
            );
            errors.at(&self.name, message);
        }
    }
}

/// `owner` is the tool or the input type, for type errors to name.
fn via(ty: &Type, rules: &Rules, owner: &Ident) -> TokenStream {
    match &rules.from {
        Some(mirror) => glue!(<#ty as __gt::Converted<#mirror, _>>),
        None if rules.parse => glue!(<#ty as __gt::Parsed<_>>),
        None => glue!(<#ty as __gt::ArgOf<#owner>>),
    }
}

pub const KEY_RULE: &str = "at most 64 of `A-Z`, `a-z`, `0-9`, `_` and `-`, and no digit first";

/// A key, unlike a tool's name, may also start with `-`.
pub fn is_portable_key(key: &str) -> bool {
    names::is_portable(&key.replace('-', "_"), "")
}

pub fn take_options(
    attrs: &mut Vec<Attribute>,
    keys: &[&'static str],
    errors: &mut Errors,
) -> Options {
    let entries = options::entries(attrs, "arg", errors);
    attrs.retain(|attr| !attr.path().is_ident("arg"));
    Options::new(entries, keys, errors)
}

/// An attribute macro sees fields before `cfg` has removed any.
pub fn check_unconditional(attrs: &[Attribute], what: &str, errors: &mut Errors) -> bool {
    let cfg = attrs.iter().find(|attr| attr.path().is_ident("cfg"));
    if let Some(cfg) = cfg {
        errors.at(cfg, format_args!("a {what} cannot have `cfg`; put it on the whole item"));
    }
    cfg.is_none()
}

pub fn check_distinct(args: &[Arg], errors: &mut Errors) {
    for (i, arg) in args.iter().enumerate() {
        let name = arg.name.value();
        if args[..i].iter().any(|earlier| earlier.name.value() == name) {
            errors.at(&arg.name, format_args!("two arguments are named `{name}`; rename one"));
        }
    }
}
