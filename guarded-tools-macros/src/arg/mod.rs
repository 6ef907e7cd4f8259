//! `#[arg]`: one parameter of a tool, or one field of an input type.

mod default;
mod emit;
mod fit;
mod pattern;

use proc_macro2::Ident;
use syn::{Attribute, Expr, LitStr, Member, Path, Type};

use self::default::Fallback;
use crate::docs::Doc;
use crate::errors::Errors;
use crate::names;
use crate::options::{self, Options};

const KEYS: &[&str] = &[
    "trim",
    "min_len",
    "max_len",
    "pattern",
    "min",
    "max",
    "min_items",
    "max_items",
    "default",
    "rename",
    "check",
    "parse",
    "destination",
];

pub struct Arg {
    pub member: Member,
    /// The key in JSON.
    pub name: LitStr,
    pub ty: Type,
    pub doc: Doc,
    rules: Rules,
    /// The tool or the input type, for type errors to name.
    owner: Ident,
}

/// A rule's value beside its key, for errors to underline.
type Keyed<T> = Option<(Ident, T)>;

struct Rules {
    trim: Option<Ident>,
    min_len: Keyed<Expr>,
    max_len: Keyed<Expr>,
    /// Anchored.
    pattern: Keyed<String>,
    min: Keyed<Expr>,
    max: Keyed<Expr>,
    min_items: Keyed<Expr>,
    max_items: Keyed<Expr>,
    default: Option<Fallback>,
    check: Option<Path>,
    parse: bool,
    destination: bool,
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
        let arg = Self {
            name: rename.unwrap_or(name),
            ty,
            doc: Doc::of(attrs),
            rules: Rules::parse(&options, errors),
            owner: errors.subject().clone(),
            member,
        };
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

    fn check_name(&self, errors: &mut Errors) {
        let name = self.name.value();
        if !names::is_portable(&name, "") {
            let message = format_args!(
                "some providers refuse the argument name `{name}`; write `#[arg(rename = \"…\")]` \
                 with at most 64 of `A-Z`, `a-z`, `0-9` and `_`, and no digit first"
            );
            errors.at(&self.name, message);
        }
    }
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

impl Rules {
    fn parse(options: &Options, errors: &mut Errors) -> Self {
        let [trim, parse, destination] = ["trim", "parse", "destination"].map(|key| {
            options.get(key).filter(|entry| entry.flag(errors)).map(|entry| entry.key.clone())
        });
        let mut number = |key, is_count| {
            let entry = options.get(key)?;
            Some((entry.key.clone(), entry.number(is_count, errors)?))
        };
        let [min, max] = ["min", "max"].map(|key| number(key, false));
        let [min_len, max_len, min_items, max_items] =
            ["min_len", "max_len", "min_items", "max_items"].map(|key| number(key, true));
        let pattern = options.get("pattern").and_then(|entry| {
            Some((entry.key.clone(), pattern::anchored(&entry.string(errors)?, errors)?))
        });
        let default = options.get("default").and_then(|entry| Fallback::parse(entry, errors));
        if let (Some((_, pattern)), Some(text)) =
            (&pattern, default.as_ref().and_then(Fallback::text))
        {
            pattern::check_default(pattern, text, errors);
        }
        Self {
            trim,
            min_len,
            max_len,
            pattern,
            min,
            max,
            min_items,
            max_items,
            default,
            check: options.get("check").and_then(|entry| entry.path(errors)),
            parse: parse.is_some(),
            destination: destination.is_some(),
        }
    }
}
