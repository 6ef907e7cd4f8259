//! A tool's parameters: which come from the agent, and which from the model.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, FnArg, Meta, Pat, PatType, Safety, Signature, Type};

use crate::arg::{self, Arg};
use crate::errors::Errors;
use crate::glue::{bare_type, type_inside};
use crate::names;

#[derive(Default)]
pub struct Parameters {
    /// The capability types, without their `&`.
    pub context: Vec<Type>,
    pub args: Vec<Arg>,
    /// Where each of the function's parameters comes from, in order.
    pub sources: Vec<Source>,
    /// False if a faulty parameter was left out.
    pub complete: bool,
}

pub enum Source {
    Context(usize),
    Arg(usize, Passed),
}

/// The input struct owns its strings, also those that the function borrows.
pub enum Passed {
    Owned,
    Str,
    OptionalStr,
}

impl Parameters {
    /// Also strips the attributes that Rust does not allow on parameters.
    pub fn take(signature: &mut Signature, errors: &mut Errors) -> Self {
        let is_generic = check_plain(signature, errors);
        let mut parameters = Self::default();
        for input in &mut signature.inputs {
            let FnArg::Typed(parameter) = input else { continue };
            if !is_generic {
                parameters.add(parameter, errors);
            }
            let ours = |attr: &Attribute| {
                ["arg", "context", "doc"].iter().any(|name| attr.path().is_ident(name))
            };
            parameter.attrs.retain(|attr| !ours(attr));
        }
        arg::check_distinct(&parameters.args, errors);
        parameters.complete = parameters.sources.len() == signature.inputs.len();
        parameters
    }

    fn add(&mut self, parameter: &mut PatType, errors: &mut Errors) {
        if !arg::check_unconditional(&parameter.attrs, "parameter", errors) {
            return;
        }
        if has_impl(parameter.ty.to_token_stream()) {
            return errors.at(
                &parameter.ty,
                "a tool has one schema, so it cannot take `impl Trait`; name the type",
            );
        }
        match parameter.attrs.iter().find(|attr| attr.path().is_ident("context")) {
            Some(marker) => self.add_context(parameter, marker, errors),
            None => self.add_arg(parameter, errors),
        }
    }

    fn add_context(&mut self, parameter: &PatType, marker: &Attribute, errors: &mut Errors) {
        if !matches!(marker.meta, Meta::Path(_)) {
            errors.at(marker, "write `#[context]` alone");
        }
        if let Some(rules) = parameter.attrs.iter().find(|attr| attr.path().is_ident("arg")) {
            errors.at(
                rules,
                "a `#[context]` parameter does not come from the model; remove `#[arg]`",
            );
        }
        let capability = match bare_type(&parameter.ty) {
            Type::Reference(to) if to.mutability.is_none() => {
                self.sources.push(Source::Context(self.context.len()));
                return self.context.push(bare_type(&to.elem).clone());
            }
            Type::Reference(to) => &to.elem,
            owned => owned,
        };
        let message = format!(
            "calls share the agent's capabilities; write `&{}`",
            names::written(capability)
        );
        errors.at(&parameter.ty, message);
    }

    fn add_arg(&mut self, parameter: &mut PatType, errors: &mut Errors) {
        let ident = match &*parameter.pat {
            Pat::Ident(pattern) if pattern.subpat.is_none() => pattern.ident.clone(),
            other => {
                return errors
                    .at(other, "the model needs a key for this argument; give it a plain name");
            }
        };
        let ty = &*parameter.ty;
        let (ty, passed) = if is_str(ty) {
            (syn::parse_quote!(::std::string::String), Passed::Str)
        } else if type_inside(ty, "Option").is_some_and(is_str) {
            (syn::parse_quote!(::core::option::Option<::std::string::String>), Passed::OptionalStr)
        } else if matches!(bare_type(ty), Type::Reference(_)) {
            let message = "only `&str` can be borrowed from the model; take an owned type, or mark \
                           a capability with `#[context]`";
            return errors.at(ty, message);
        } else {
            (ty.clone(), Passed::Owned)
        };
        self.sources.push(Source::Arg(self.args.len(), passed));
        let name = names::literal(&ident);
        self.args.push(Arg::take(ident.into(), name, ty, &mut parameter.attrs, errors));
    }
}

/// Refuses all but a plain function. Says whether the parameters' types can be generic.
fn check_plain(signature: &Signature, errors: &mut Errors) -> bool {
    if let Some(receiver) = signature.receiver() {
        errors.at(
            receiver,
            "a method cannot be a tool; write a free function that takes `#[context] x: &Type`",
        );
    }
    if let Safety::Unsafe(token) = &signature.safety {
        errors.at(token, "a model cannot uphold a safety contract; remove `unsafe`");
    }
    if has_impl(signature.output.to_token_stream()) {
        errors.at(
            &signature.output,
            "`impl Trait` can hide a `Result`, whose error is not for the model; name the type",
        );
    }
    let is_generic = !signature.generics.params.is_empty();
    if is_generic {
        errors.at(&signature.generics, "a tool has one schema, so it cannot be generic; name the types, and leave lifetimes out");
    }
    is_generic
}

fn is_str(ty: &Type) -> bool {
    let Type::Reference(to) = bare_type(ty) else { return false };
    to.mutability.is_none()
        && to.lifetime.as_ref().is_none_or(|lifetime| lifetime.ident == "_")
        && matches!(bare_type(&to.elem), Type::Path(path) if path.path.is_ident("str"))
}

fn has_impl(ty: TokenStream) -> bool {
    ty.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_impl(group.stream()),
        TokenTree::Ident(ident) => ident == "impl",
        _ => false,
    })
}
