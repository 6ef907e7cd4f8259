//! The keys of `#[tool(…)]`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{Expr, LitStr, Member, Path};

use super::Function;
use super::signature::Parameters;
use crate::ambient::Ambient;
use crate::arg::Arg;
use crate::authority::{self, Authority};
use crate::errors::Errors;
use crate::options::{Entry, Options};
use crate::{names, syntax};

pub const KEYS: &[&str] = &[
    "permissions",
    "irreversible",
    "external_data",
    "name",
    "description",
    "notes",
    "data_scope",
    "timeout",
    "at_least_one",
    "authorize",
    "preview",
    "ambient",
    "crate",
];

/// What the attribute's keys say.
pub struct Declaration {
    pub krate: Path,
    pub name: LitStr,
    pub description: Option<Expr>,
    pub notes: Option<LitStr>,
    pub authority: Authority,
    pub data_scope: Option<TokenStream>,
    pub timeout_millis: Option<u64>,
    pub at_least_one: Vec<(usize, Ident)>,
    pub authorize: Option<Path>,
    pub preview: Option<Path>,
    pub ambient: Ambient,
}

pub const BLANK_DESCRIPTION: &str =
    "some providers refuse an empty description; write one, or remove the key";

impl Declaration {
    pub fn check(
        options: &Options,
        function: &Function,
        parameters: &Parameters,
        errors: &mut Errors,
    ) -> Self {
        let earlier = errors.count();
        let mut authority = Authority::parse(options, errors);
        let how = "`irreversible = true` if a call cannot be undone, else `irreversible = false`";
        options.required("irreversible", how, errors);
        Authority::require_external_data(options, errors);
        authority.check_admits_irreversible(errors);
        authority.is_sound &= errors.count() == earlier;

        let [name, notes] =
            ["name", "notes"].map(|key| options.get(key).and_then(|entry| entry.string(errors)));
        let own_name = || names::literal(&function.sig.ident);
        let name = Some(name.unwrap_or_else(own_name)).filter(|name| check_name(name, errors));
        let [authorize, preview] = ["authorize", "preview"]
            .map(|key| options.get(key).and_then(|entry| entry.path(errors)));
        let data_scope = options.get("data_scope");
        let at_least_one = options.get("at_least_one").filter(|_| parameters.complete);
        let at_least_one = at_least_one.map(|entry| positions(entry, &parameters.args, errors));
        Self {
            krate: options.krate(errors),
            name: name.unwrap_or_else(own_name),
            description: options.get("description").and_then(|entry| description(entry, errors)),
            notes,
            authority,
            data_scope: data_scope.and_then(|entry| authority::data_scope(entry, errors)),
            timeout_millis: options.get("timeout").and_then(|key| timeout(key, function, errors)),
            at_least_one: at_least_one.unwrap_or_default(),
            authorize,
            preview,
            ambient: Ambient::parse(options, errors),
        }
    }
}

fn check_name(name: &LitStr, errors: &mut Errors) -> bool {
    let is_portable = names::is_portable(&name.value(), "-");
    if !is_portable {
        let message = format!(
            "some providers refuse the name `{}`; write `name = \"…\"` with at most 64 of `A-Z`, \
             `a-z`, `0-9`, `_` and `-`, and a letter or `_` first",
            name.value()
        );
        errors.at(name, message);
    }
    is_portable
}

fn description(entry: &Entry, errors: &mut Errors) -> Option<Expr> {
    let text = entry.text(errors)?;
    if let Some(blank) = syntax::string(&text).filter(|text| text.value().trim().is_empty()) {
        errors.at(blank, BLANK_DESCRIPTION);
    }
    Some(text)
}

fn timeout(entry: &Entry, function: &Function, errors: &mut Errors) -> Option<u64> {
    if function.sig.asyncness.is_none() {
        let message = "nothing can interrupt a sync function; make it `async`, or remove `timeout`";
        errors.at(&entry.key, message);
        return None;
    }
    let text = entry.string(errors)?.value();
    let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("min", 60_000), ("h", 3_600_000)];
    let millis = units.into_iter().find_map(|(unit, millis)| {
        text.trim().strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(millis)
    });
    let form = " = \"30s\"`: a whole number above zero, then `ms`, `s`, `m` or `h";
    millis.filter(|millis| *millis > 0).or_else(|| entry.expected(form, errors))
}

/// The parameters that `at_least_one` names.
fn positions(entry: &Entry, args: &[Arg], errors: &mut Errors) -> Vec<(usize, Ident)> {
    let form = "(first, second)";
    let Some(listed) = entry.list::<Ident>(form, errors) else { return Vec::new() };
    if listed.is_empty() {
        entry.expected::<()>(form, errors);
    }
    let known: Vec<String> = args.iter().map(|arg| names::written(&arg.member)).collect();
    let mut positions: Vec<(usize, Ident)> = Vec::new();
    for name in listed {
        let is_it =
            |arg: &Arg| matches!(&arg.member, Member::Named(own) if own.unraw() == name.unraw());
        match args.iter().position(is_it) {
            Some(position) if positions.iter().any(|(earlier, _)| *earlier == position) => {
                errors.at(&name, format_args!("`{name}` is listed twice; remove one"));
            }
            Some(position) => positions.push((position, name)),
            None if known.is_empty() => errors.at(&name, "it has no arguments; remove the key"),
            None => {
                let known = names::quoted(&known);
                let message = format!("no argument is called `{name}`; choose from {known}");
                errors.at(&name, message);
            }
        }
    }
    positions
}
