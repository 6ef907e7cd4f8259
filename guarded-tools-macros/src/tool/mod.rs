//! `#[tool]`

mod attr;
mod declaration;
mod emit;
mod function;
mod home;
mod mark;
mod signature;

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;

pub use self::attr::ToolAttr;
use self::declaration::{Declaration, KEYS};
pub use self::function::Function;
use self::home::Home;
pub use self::home::Toolset;
use self::signature::Parameters;
pub use self::signature::strip;
use crate::errors::{self, Errors};
use crate::options::Options;
use crate::syntax;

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
