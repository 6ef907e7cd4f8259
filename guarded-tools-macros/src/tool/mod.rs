//! `#[tool]`

mod emit;
mod signature;

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{ItemFn, LitStr, Member, Path};

use self::signature::Parameters;
use crate::arg::Arg;
use crate::authority::{self, Authority};
use crate::errors::{self, Errors};
use crate::names;
use crate::options::{Entry, Options};

const KEYS: &[&str] = &[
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
    "crate",
];

/// What the attribute's keys say.
struct Declaration {
    krate: Path,
    name: LitStr,
    description: Option<LitStr>,
    notes: Option<LitStr>,
    authority: Authority,
    data_scope: Option<TokenStream>,
    timeout_millis: Option<u64>,
    at_least_one: Vec<(usize, Ident)>,
    authorize: Option<Path>,
    preview: Option<Path>,
}

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(tokens.clone()) else {
        return errors::misplaced(tokens, "`#[tool]` goes on a free function");
    };
    let mut errors = Errors::about("tool", &function.sig.ident);
    let options = Options::parse(options, KEYS, &mut errors);
    let parameters = Parameters::take(&mut function.sig, &mut errors);
    let declaration = Declaration::check(&options, &function, &parameters, &mut errors);
    let generated = match function.sig.receiver() {
        // An `impl` block has no room for the items that we generate.
        Some(_) => TokenStream::new(),
        None => emit::tool(&function, declaration, parameters, &errors),
    };
    errors.finish(function, generated)
}

impl Declaration {
    fn check(
        options: &Options,
        function: &ItemFn,
        parameters: &Parameters,
        errors: &mut Errors,
    ) -> Self {
        let authority = Authority::parse(options, errors);
        let how = "`irreversible = true` if a call cannot be undone, else `irreversible = false`";
        options.required("irreversible", how, errors);
        Authority::require_external_data(options, errors);
        authority.check_admits_irreversible(errors);

        let [name, description, notes] = ["name", "description", "notes"]
            .map(|key| options.get(key).and_then(|entry| entry.string(errors)));
        let name = name.unwrap_or_else(|| names::literal(&function.sig.ident));
        check_name(&name, errors);
        if let Some(blank) = description.as_ref().filter(|text| text.value().trim().is_empty()) {
            errors.at(
                blank,
                "some providers refuse an empty description; write one, or remove the key",
            );
        }
        let [authorize, preview] = ["authorize", "preview"]
            .map(|key| options.get(key).and_then(|entry| entry.path(errors)));
        let at_least_one = options.get("at_least_one").filter(|_| parameters.complete);
        Self {
            krate: options.krate(errors),
            name,
            description,
            notes,
            authority,
            data_scope: options
                .get("data_scope")
                .and_then(|entry| authority::data_scope(entry, errors)),
            timeout_millis: options
                .get("timeout")
                .and_then(|entry| timeout(entry, function, errors)),
            at_least_one: at_least_one
                .map(|entry| positions(entry, &parameters.args, errors))
                .unwrap_or_default(),
            authorize,
            preview,
        }
    }
}

fn check_name(name: &LitStr, errors: &mut Errors) {
    if !names::is_portable(&name.value(), "-") {
        let message = format!(
            "some providers refuse the name `{}`; write `name = \"…\"` with at most 64 of `A-Z`, \
             `a-z`, `0-9`, `_` and `-`, and a letter or `_` first",
            name.value()
        );
        errors.at(name, message);
    }
}

fn timeout(entry: &Entry, function: &ItemFn, errors: &mut Errors) -> Option<u64> {
    if function.sig.asyncness.is_none() {
        errors.at(
            &entry.key,
            "nothing can interrupt a sync function; make it `async`, or remove `timeout`",
        );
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
            None => {
                let known = names::quoted(&known);
                errors
                    .at(&name, format_args!("no argument is called `{name}`; choose from {known}"));
            }
        }
    }
    positions
}
