//! A tool's parameters: which come from the agent, and which from the model.

use syn::{
    Attribute, FnArg, Meta, Pat, PatType, Receiver, ReceiverKind, ReturnType, Safety, Signature,
    Type, TypeReference,
};

use crate::arg::{self, Arg};
use crate::errors::Errors;
use crate::names;
use crate::syntax::{self, has_word};

#[derive(Default)]
pub struct Parameters {
    /// The capability types, without their `&`.
    pub context: Vec<Type>,
    pub args: Vec<Arg>,
    /// Where each of the function's parameters comes from, in order.
    pub sources: Vec<Source>,
    /// False if the function cannot be called with these, for a mistake in its signature.
    pub complete: bool,
}

pub enum Source {
    /// `self`, or the next of the capabilities.
    Agent,
    Arg(usize, Passed),
}

/// The input struct owns its strings, also those that the function borrows.
pub enum Passed {
    Owned,
    Str,
    OptionalStr,
}

impl Parameters {
    /// `is_callable` is false after a mistake in the function's `self`.
    pub fn take(mut signature: Signature, is_callable: bool, errors: &mut Errors) -> Self {
        let is_plain = check_plain(&signature, errors) && is_callable;
        let mut parameters = Self::default();
        if is_generic(&signature) {
            return parameters;
        }
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(_) => parameters.sources.push(Source::Agent),
                FnArg::Typed(parameter) => parameters.add(parameter, errors),
            }
        }
        arg::check_distinct(&parameters.args, errors);
        parameters.complete = is_plain && parameters.sources.len() == signature.inputs.len();
        parameters
    }

    fn add(&mut self, parameter: &mut PatType, errors: &mut Errors) {
        if !arg::check_unconditional(&parameter.attrs, "parameter", errors) {
            return;
        }
        if has_word(&parameter.ty, "impl") {
            let message = "a tool has one schema, so it cannot take `impl Trait`; name the type";
            return errors.at(&parameter.ty, message);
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
            let message = "a `#[context]` parameter does not come from the model; remove `#[arg]`";
            errors.at(rules, message);
        }
        let capability = match syntax::bare_type(&parameter.ty) {
            Type::Reference(to) if is_lent(to) => {
                self.sources.push(Source::Agent);
                return self.context.push(syntax::bare_type(&to.elem).clone());
            }
            Type::Reference(to) => &to.elem,
            owned => owned,
        };
        let name = names::written(capability);
        errors.at(
            &parameter.ty,
            format_args!("the agent lends a capability to each call; write `&{name}`"),
        );
    }

    fn add_arg(&mut self, parameter: &mut PatType, errors: &mut Errors) {
        let ident = match &*parameter.pat {
            Pat::Ident(pattern) if pattern.subpat.is_none() => pattern.ident.clone(),
            other => {
                let message = "the model needs a key for this argument; give it a plain name";
                return errors.at(other, message);
            }
        };
        let ty = &*parameter.ty;
        let (ty, passed) = if is_str(ty) {
            (syn::parse_quote!(::std::string::String), Passed::Str)
        } else if syntax::type_inside(ty, "Option").is_some_and(is_str) {
            (syn::parse_quote!(::core::option::Option<::std::string::String>), Passed::OptionalStr)
        } else if matches!(syntax::bare_type(ty), Type::Reference(_)) || syntax::borrows(ty) {
            let message = "only `&str` can be borrowed from the model; take an owned type, or mark \
                           a capability with `#[context]`";
            return errors.at(ty, message);
        } else {
            (ty.clone(), Passed::Owned)
        };
        self.sources.push(Source::Arg(self.args.len(), passed));
        let name = names::literal(&ident);
        // Lints on the name have their say at the parameter, and not again at the field.
        let member = names::invented(&ident.to_string(), &ident).into();
        self.args.push(Arg::take(member, name, ty, &mut parameter.attrs, errors));
    }
}

/// Removes the attributes that Rust does not allow on parameters.
pub fn strip(signature: &mut Signature) {
    let ours =
        |attr: &Attribute| ["arg", "context", "doc"].iter().any(|name| attr.path().is_ident(name));
    for input in &mut signature.inputs {
        if let FnArg::Typed(parameter) = input {
            parameter.attrs.retain(|attr| !ours(attr));
        }
    }
}

/// Refuses a signature that shows that the function is in an `impl` block.
pub fn check_free(signature: &Signature, errors: &mut Errors) -> bool {
    let message = "only a `&self` method in a toolset can be a tool; put `#[toolset]` on the \
                   `impl` block";
    match signature.receiver() {
        Some(receiver) => errors.at(receiver, message),
        None if has_word(signature, "Self") => errors.at(&signature.ident, message),
        None => return true,
    }
    false
}

/// Refuses a toolset's function unless it takes `&self`.
pub fn check_method(signature: &Signature, errors: &mut Errors) -> bool {
    match signature.receiver() {
        Some(receiver) if is_shared(receiver) => return true,
        Some(receiver) => errors.at(
            receiver,
            "calls run side by side on one value; take `&self`, and keep what changes in a `Mutex`",
        ),
        None => errors.at(
            &signature.ident,
            "a toolset's tool is a method; take `&self`, or make it a free function",
        ),
    }
    false
}

fn is_shared(receiver: &Receiver) -> bool {
    match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, None) => !has_word(lifetime, "static"),
        ReceiverKind::Typed(_, ty) => {
            matches!(syntax::bare_type(ty), Type::Reference(to) if is_lent(to))
        }
        _ => false,
    }
}

/// Lifetimes do not count, as long as they can all end with the call.
fn is_generic(Signature { generics, .. }: &Signature) -> bool {
    generics.lifetimes().count() < generics.params.len()
        || generics.lifetimes().next().is_some()
            && (has_word(generics, "static") || has_word(&generics.where_clause, "static"))
}

/// Refuses all but a plain function, and says whether this is one.
fn check_plain(signature: &Signature, errors: &mut Errors) -> bool {
    let earlier = errors.count();
    if let Safety::Unsafe(token) = &signature.safety {
        errors.at(token, "a model cannot uphold a safety contract; remove `unsafe`");
    }
    if let ReturnType::Type(_, output) = &signature.output
        && has_word(output, "impl")
    {
        let message =
            "`impl Trait` can hide a `Result`, whose error is not for the model; name the type";
        errors.at(output, message);
    }
    if is_generic(signature) {
        let message = "a tool has one schema, so it cannot be generic; name the types, and let \
                       each lifetime end with the call";
        errors.at(&signature.generics, message);
    }
    errors.count() == earlier
}

fn is_str(ty: &Type) -> bool {
    let Type::Reference(to) = syntax::bare_type(ty) else { return false };
    is_lent(to)
        && matches!(syntax::bare_type(&to.elem), Type::Path(path) if path.path.is_ident("str"))
}

/// Whether a reference is shared and lasts for the call alone.
fn is_lent(reference: &TypeReference) -> bool {
    reference.mutability.is_none() && !has_word(&reference.lifetime, "static")
}
