use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Path, ReturnType, Visibility};

use super::signature::{Parameters, Passed, Source};
use super::{Declaration, Function};
use crate::arg::Arg;
use crate::contract::{Body, Contract, Missing, Object};
use crate::docs::Doc;
use crate::errors::Errors;
use crate::{glue, names};

pub fn tool(
    function: &Function,
    declaration: Declaration,
    parameters: Parameters,
    errors: &Errors,
) -> TokenStream {
    let (vis, ident) = (&function.vis, &function.sig.ident);
    let (marker, input) = (marker(ident), names::input_of(ident));

    let input_struct = input_struct(vis, ident, &input, &parameters.args);
    let registration = if declaration.authority.is_sound && parameters.complete {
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
    let attrs = &function.attrs;
    let allowed = glue::allowed(attrs, glue!(#(#attrs)*));
    let scope = glue::scope(&declaration.krate, &allowed, &glue!(#contract #registration));
    glue! {
        #[doc(hidden)]
        #vis struct #marker {}
        #allowed
        #input_struct
        #scope
    }
}

/// For a tool whose input struct cannot be declared.
pub fn without_input(function: &Function, declaration: &Declaration) -> TokenStream {
    let (vis, marker) = (&function.vis, marker(&function.sig.ident));
    let scope = glue::scope(&declaration.krate, &TokenStream::new(), &stand_in(&marker));
    glue!(#vis struct #marker {} #scope)
}

/// A braced struct lives among the types only, so one `use` brings it and the function.
fn marker(function: &Ident) -> Ident {
    names::invented(&function.to_string(), function)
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
    function: &Function,
    declaration: &Declaration,
    parameters: &Parameters,
    marker: &Ident,
    input: &Ident,
) -> TokenStream {
    let Declaration { name, authority, ambient, .. } = declaration;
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
    let capability = |ty| glue!(<#ty as __gt::CapabilityOf<#marker>>::DECL);
    let capabilities = parameters.context.iter().map(capability);
    let checks = parameters.context.iter().map(|ty| {
        let (claim, capability) = (glue!(<#marker as __gt::Declared>::CLAIM), capability(ty));
        glue::report(ty, &glue!(__gt::check::taken(#claim, #capability)))
    });
    glue! {
        impl __gt::Declared for #marker {
            const CLAIM: &'static __gt::check::Claim =
                &__gt::check::Claim { name: #name, authority: #authority };
            const DECL: &'static __gt::ToolDecl = &__gt::ToolDecl {
                name: Self::CLAIM.name,
                description: #description,
                notes: #notes,
                authority: Self::CLAIM.authority,
                data_scope: #data_scope,
                timeout: #timeout,
                capabilities: &[#(#capabilities),*],
                input: <#input as __gt::Arg>::SHAPE,
                has_authorize: #has_authorize,
                has_preview: #has_preview,
                ambient: #ambient,
                toolset: __gt::None,
            };
        }
        #(#checks)*
    }
}

/// `read_contact` gives "Read contact".
fn in_words(name: &str) -> String {
    let words = names::snake_case(name).replace(['_', '-'], " ");
    let mut letters = words.trim().chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => name.to_owned(),
    }
}

fn runs(
    function: &Function,
    declaration: &Declaration,
    parameters: &Parameters,
    marker: &Ident,
    input: &Ident,
) -> TokenStream {
    let handles: Vec<Ident> =
        (0..parameters.context.len()).map(|i| glue::local("context", i)).collect();
    let list =
        parameters.context.iter().rfold(glue!(__gt::Nil), |rest, ty| glue!(__gt::Cons<#ty, #rest>));
    let pattern = handles.iter().rfold(glue!(()), |rest, handle| glue!((#handle, #rest)));
    let context = glue!(#pattern: __gt::Refs<'__a, #list>);

    let body = body(function, parameters, &handles);
    let authorize = declaration.authorize.as_ref().map(|path| {
        let call = hook(path, &handles, &glue!(at path => __gt::Verdict::verdict));
        glue! {
            fn authorize<'__a>(#context, __input: &'__a #input) -> __gt::Ran<'__a, __gt::bool> {
                #call
            }
        }
    });
    let preview = declaration.preview.as_ref().map(|path| {
        let call = hook(path, &handles, &glue!(at path => __gt::Sentence::sentence));
        let text = glue!(__gt::Option<__gt::String>);
        glue!(fn preview<'__a>(#context, __input: &'__a #input) -> __gt::Ran<'__a, #text> { #call })
    });
    glue! {
        use __gt::dispatch::*;

        impl __gt::Tool<#list> for #marker {
            type Input = #input;

            fn run<'__a>(#context, __input: #input) -> __gt::Ran<'__a, __gt::Produced> {
                #body
            }

            #authorize
            #preview
        }
    }
}

/// Calls `authorize` or `preview`, sync or async, and passes its answer to `convert`.
fn hook(path: &Path, handles: &[Ident], convert: &TokenStream) -> TokenStream {
    let finish = settle(path, &glue!(__answer), &glue!(at path => #convert(__value)));
    glue!(at path => __gt::Hook(#path(#(#handles,)* __input)).__then(|__answer| #finish))
}

fn body(function: &Function, parameters: &Parameters, handles: &[Ident]) -> TokenStream {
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
    let text = glue!(at output => __gt::Output(__value).__produced());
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

            fn run<'__a>(_: __gt::Refs<'__a, __gt::Nil>, _: __gt::bool)
                -> __gt::Ran<'__a, __gt::Produced>
            {
                __gt::unreachable!()
            }
        }
    }
}
