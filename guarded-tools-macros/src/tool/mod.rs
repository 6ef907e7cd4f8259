//! `#[tool]`

mod emit;
mod function;
mod home;
mod signature;

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, LitStr, Member, Path};

pub use self::function::Function;
use self::home::Home;
use self::signature::Parameters;
pub use self::signature::strip;
use crate::ambient::Ambient;
use crate::arg::Arg;
use crate::authority::{self, Authority};
use crate::errors::{self, Errors};
use crate::options::{Entry, Options};
use crate::toolset::{ToolAttr, Toolset};
use crate::{names, syntax};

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
    "ambient",
    "crate",
];

/// What the attribute's keys say.
struct Declaration {
    krate: Path,
    name: LitStr,
    description: Option<Expr>,
    notes: Option<LitStr>,
    authority: Authority,
    data_scope: Option<TokenStream>,
    timeout_millis: Option<u64>,
    at_least_one: Vec<(usize, Ident)>,
    authorize: Option<Path>,
    preview: Option<Path>,
    ambient: Ambient,
}

const BLANK_DESCRIPTION: &str =
    "some providers refuse an empty description; write one, or remove the key";

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<Function>(tokens.clone()) else {
        return errors::misplaced(tokens, "`#[tool]` goes on a function");
    };
    let mut errors = Errors::about("tool", &function.sig.ident);
    let options = Options::parse(options, KEYS, &mut errors);
    let home = Home::of(&function.sig.ident, None);
    let is_free = signature::check_free(&function.sig, &mut errors);
    let parameters = Parameters::take(function.sig.clone(), is_free, &mut errors);
    let generated = generate(&function, &home, &options, parameters, &mut errors);
    // An `impl` block has no room for the items that we generate.
    let generated = if is_free { generated } else { TokenStream::new() };
    strip(&mut function.sig);
    errors.finish(function, generated)
}

/// What goes after a toolset's block for the method that had the attribute `tool_attr`.
pub fn method(tool_attr: &ToolAttr, function: &Function, toolset: &Toolset) -> TokenStream {
    let function =
        &Function { attrs: [&tool_attr.cfg[..], &function.attrs].concat(), ..function.clone() };
    let home = Home::of(&function.sig.ident, Some(toolset));
    let mut errors = Errors::about("tool", &function.sig.ident).with_subject(&home.marker);
    // Outside the block, `Self` is another type.
    let options = syntax::replace_self(tool_attr.options(), &toolset.ty);
    let options = Options::parse(options, KEYS, &mut errors).at(tool_attr.meta.path().span());
    let signature = syntax::without_self(&function.sig, &toolset.ty);
    let is_method = signature::check_method(&signature, &mut errors);
    // The types in a generic block mean nothing outside it.
    let parameters = match toolset.is_sound {
        true => Parameters::take(signature, is_method, &mut errors),
        false => Parameters::default(),
    };
    let generated = generate(function, &home, &options, parameters, &mut errors);
    errors.finish(TokenStream::new(), generated)
}

fn generate(
    function: &Function,
    home: &Home,
    options: &Options,
    parameters: Parameters,
    errors: &mut Errors,
) -> TokenStream {
    let mut declaration = Declaration::check(options, function, &parameters, errors);
    if let Some(toolset) = home.toolset {
        declaration.krate = toolset.krate.clone();
        declaration.ambient = declaration.ambient.union(toolset.ambient);
    }
    if check_input_is_free(&home.input, &parameters, errors) {
        emit::tool(function, home, declaration, parameters, errors)
    } else {
        emit::without_input(function, home, &declaration)
    }
}

impl Declaration {
    fn check(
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

/// `fn search(input: SearchInput)` is a habit from other libraries.
fn check_input_is_free(input: &Ident, parameters: &Parameters, errors: &mut Errors) -> bool {
    let clash = parameters.args.iter().find(|arg| syntax::mentions(&arg.ty, input));
    if let Some(arg) = clash {
        let message = format!(
            "`#[tool]` makes `{input}` from the parameters; take this type's fields as \
             parameters, or rename it"
        );
        errors.at(&arg.ty, message);
    }
    clash.is_none()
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
