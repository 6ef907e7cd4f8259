use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{ItemFn, Path, ReturnType, Visibility};

use super::Declaration;
use super::signature::{Parameters, Passed, Source};
use crate::arg::Arg;
use crate::contract::{Body, Contract, Missing, Object};
use crate::docs::Doc;
use crate::errors::Errors;
use crate::{glue, names};

pub fn tool(
    function: &ItemFn,
    declaration: Declaration,
    parameters: Parameters,
    errors: &Errors,
) -> TokenStream {
    let (vis, ident) = (&function.vis, &function.sig.ident);
    // A braced struct lives among the types only, so one `use` brings it and the function.
    let marker = names::invented(&ident.to_string(), ident);
    let pascal = names::pascal_case(&ident.unraw().to_string());
    let prefix = if pascal.starts_with(char::is_numeric) { "_" } else { "" };
    let input = names::invented(&format!("{prefix}{pascal}Input"), ident);

    let input_struct = input_struct(vis, ident, &input, &parameters.args);
    let registration = if errors.count() == 0 {
        let declared = declared(function, &declaration, &parameters, &marker, &input);
        let runs = runs(function, &declaration, &parameters, &marker, &input);
        glue!(#declared #runs)
    } else {
        stand_in(&marker)
    };
    let object = Object {
        name: names::literal(&input),
        ident: input.clone(),
        doc: Doc::default(),
        args: parameters.args,
        at_least_one: declaration.at_least_one,
    };
    let missing = Missing { clone: true, debug: true };
    let contract = Contract { ident: input, body: Body::Struct(object), missing }.emit(errors);
    let scope = glue::scope(&declaration.krate, &glue!(#contract #registration));
    glue! {
        #[doc(hidden)]
        #vis struct #marker {}
        #input_struct
        #scope
    }
}

fn input_struct(vis: &Visibility, tool: &Ident, input: &Ident, args: &[Arg]) -> TokenStream {
    let fields = args.iter().map(|Arg { member, name, ty, doc, .. }| {
        let fallback = format!("The argument `{}`.", name.value());
        let doc = if doc.is_empty() { glue!(#[doc = #fallback]) } else { doc.attributes() };
        glue!(#doc pub #member: #ty)
    });
    let doc = format!(
        "The arguments of the tool `{}`. Deserializing them runs every check.",
        tool.unraw()
    );
    glue! {
        #[doc = #doc]
        #vis struct #input { #(#fields,)* }
    }
}

fn declared(
    function: &ItemFn,
    declaration: &Declaration,
    parameters: &Parameters,
    marker: &Ident,
    input: &Ident,
) -> TokenStream {
    let Declaration { name, authority, .. } = declaration;
    let doc = Doc::of(&function.attrs);
    let description = match &declaration.description {
        Some(description) => description.to_token_stream(),
        None if doc.is_empty() => in_words(&name.value()).to_token_stream(),
        None => doc.to_token_stream(),
    };
    let notes = glue::option(declaration.notes.as_ref());
    let data_scope = glue::option(declaration.data_scope.as_ref());
    let timeout =
        glue::option(declaration.timeout_millis.map(|ms| glue!(__gt::Duration::from_millis(#ms))));
    let (has_authorize, has_preview) =
        (declaration.authorize.is_some(), declaration.preview.is_some());
    let context = &parameters.context;
    let checks = context.iter().enumerate().map(|(i, ty)| {
        let tool = glue!(<#marker as __gt::Declared>::DECL);
        glue::report(ty, &glue!(__gt::check::taken(#tool, #tool.capabilities[#i])))
    });
    glue! {
        impl __gt::Declared for #marker {
            const DECL: &'static __gt::ToolDecl = &__gt::ToolDecl {
                name: #name,
                description: #description,
                notes: #notes,
                authority: #authority,
                data_scope: #data_scope,
                timeout: #timeout,
                capabilities: &[#(<#context as __gt::Capability>::DECL),*],
                input: <#input as __gt::Arg>::SHAPE,
                has_authorize: #has_authorize,
                has_preview: #has_preview,
            };
        }
        #(#checks)*
    }
}

/// `read_contact` gives "Read contact".
fn in_words(name: &str) -> String {
    let words = names::snake_case(name).replace(['_', '-'], " ");
    match words.trim() {
        "" => name.to_owned(),
        words => words[..1].to_uppercase() + &words[1..],
    }
}

fn runs(
    function: &ItemFn,
    declaration: &Declaration,
    parameters: &Parameters,
    marker: &Ident,
    input: &Ident,
) -> TokenStream {
    let handle = |i| format_ident!("__context{i}", span = Span::mixed_site());
    let handles: Vec<Ident> = (0..parameters.context.len()).map(handle).collect();
    let list =
        parameters.context.iter().rfold(glue!(__gt::Nil), |rest, ty| glue!(__gt::Cons<#ty, #rest>));
    let pattern = handles.iter().rfold(glue!(()), |rest, handle| glue!((#handle, #rest)));
    let context = glue!(#pattern: __gt::Refs<'__a, #list>);

    let body = body(function, parameters, &handles);
    let hook = |path: &Path, method, output, convert| {
        let finish = settle(path, &glue!(__answer), &glue!(at path => #convert(__value)));
        let call =
            glue!(at path => __gt::Hook(#path(#(#handles,)* __input)).__then(|__answer| #finish));
        glue! {
            fn #method<'__a>(#context, __input: &'__a #input) -> __gt::Run<'__a, __gt::Result<#output, __gt::Failure>> {
                #call
            }
        }
    };
    let authorize = declaration.authorize.as_ref().map(|path| {
        hook(path, glue!(authorize), glue!(__gt::bool), glue!(at path => __gt::Verdict::verdict))
    });
    let preview = declaration.preview.as_ref().map(|path| {
        hook(
            path,
            glue!(preview),
            glue!(__gt::Option<__gt::String>),
            glue!(at path => __gt::Sentence::sentence),
        )
    });
    let is_deprecated = function.attrs.iter().any(|attr| attr.path().is_ident("deprecated"));
    let allow = is_deprecated.then(|| glue!(#[allow(deprecated)]));
    glue! {
        use __gt::dispatch::*;

        #allow
        impl __gt::Tool<#list> for #marker {
            type Input = #input;

            fn run<'__a>(#context, __input: #input) -> __gt::Run<'__a, __gt::Result<__gt::String, __gt::Failure>> {
                #body
            }

            #authorize
            #preview
        }
    }
}

fn body(function: &ItemFn, parameters: &Parameters, handles: &[Ident]) -> TokenStream {
    let arguments = parameters.sources.iter().map(|source| match source {
        Source::Context(i) => handles[*i].to_token_stream(),
        Source::Arg(i, passed) => {
            let member = &parameters.args[*i].member;
            match passed {
                Passed::Owned => glue!(__input.#member),
                Passed::Str => glue!(&__input.#member),
                Passed::OptionalStr => glue!(__input.#member.as_deref()),
            }
        }
    });
    let ident = &function.sig.ident;
    let call = glue!(#ident(#(#arguments),*));
    let output = match &function.sig.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => ident.to_token_stream(),
    };
    let text = glue!(at output => __gt::Output(__value).__text());
    if function.sig.asyncness.is_some() {
        let settled = settle(&output, &glue!(#call.await), &text);
        glue!(at ident => __gt::Run::later(async move { #settled }))
    } else {
        let settled = settle(&output, &call, &text);
        glue!(__gt::Run::Now(#settled))
    }
}

/// Splits `returned`, a `T` or a `Result<T, E>`. `then` finds the `T` in `__value`.
fn settle(origin: impl ToTokens, returned: &TokenStream, then: &TokenStream) -> TokenStream {
    glue! {at origin.to_token_stream() =>
        match __gt::Returned(#returned).__result() {
            __gt::Ok(__value) => #then,
            __gt::Err(__error) => __gt::Err(__gt::Caught { error: __error }.__failure()),
        }
    }
}

/// For a tool with a mistake, so that the agents that list it are not blamed as well.
fn stand_in(marker: &Ident) -> TokenStream {
    glue! {
        impl __gt::Declared for #marker {
            const DECL: &'static __gt::ToolDecl = &__gt::ToolDecl::BROKEN;
        }

        impl __gt::Tool<__gt::Nil> for #marker {
            type Input = __gt::bool;

            fn run<'__a>(_: __gt::Refs<'__a, __gt::Nil>, _: __gt::bool) -> __gt::Run<'__a, __gt::Result<__gt::String, __gt::Failure>> {
                __gt::unreachable!()
            }
        }
    }
}
