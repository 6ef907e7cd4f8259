use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Path, ReturnType, Visibility};

use super::declaration::{BLANK_DESCRIPTION, Declaration};
use super::home::{Home, Toolset};
use super::signature::{Parameters, Passed, Source};
use super::{Function, mark};
use crate::arg::Arg;
use crate::contract::{Body, Contract, Missing, Object};
use crate::docs::Doc;
use crate::errors::Errors;
use crate::{glue, names, syntax};

pub fn tool(
    function: &Function,
    home: &Home,
    declaration: Declaration,
    parameters: Parameters,
    errors: &Errors,
) -> TokenStream {
    let input = home.input.clone();
    let input_struct = input_struct(&function.vis, &function.sig.ident, &input, &parameters.args);
    let registration = if declaration.authority.is_sound && parameters.complete {
        let declared = declared(function, home, &declaration, &parameters, errors);
        let runs = runs(function, home, &declaration, &parameters);
        glue!(#declared #runs)
    } else {
        stand_in(&home.marker)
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
    home.place(function, &declaration.krate, Some(input_struct), &glue!(#contract #registration))
}

/// For a tool whose input struct cannot be declared.
pub fn without_input(function: &Function, home: &Home, declaration: &Declaration) -> TokenStream {
    home.place(function, &declaration.krate, None, &stand_in(&home.marker))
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
    home @ Home { marker, input, .. }: &Home,
    declaration: &Declaration,
    parameters: &Parameters,
    errors: &Errors,
) -> TokenStream {
    let Declaration { name, authority, ambient, .. } = declaration;
    let doc = Doc::of(&function.attrs);
    let description = match &declaration.description {
        Some(description) => description.to_token_stream(),
        None if doc.is_empty() => in_words(&name.value()).to_token_stream(),
        None => doc.to_token_stream(),
    };
    let is_constant = |text: &&Expr| syntax::string(text).is_none();
    let described = declaration.description.as_ref().filter(is_constant).map(|constant| {
        let is_described = glue!(__gt::check::is_described(<#marker as __gt::Declared>::DECL));
        glue::require(constant, &is_described, &errors.worded(BLANK_DESCRIPTION))
    });
    let pinned = (authority.needs_every_argument() && !parameters.args.is_empty()).then(|| {
        let problem = "every argument matters in a tool that has `execute` or is irreversible; \
                       remove `free` from its arguments, and from the types that they take";
        let at = parameters.args.iter().find_map(Arg::free).unwrap_or(&function.sig.ident);
        let is_pinned = glue!(__gt::fit::has_nothing_free(<#marker as __gt::Declared>::INPUT));
        glue::require(at, &is_pinned, &errors.worded(problem))
    });
    let toolset = glue::option(home.toolset.map(Toolset::decl));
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
            const INPUT: &'static __gt::Shape = <#input as __gt::Arg>::SHAPE;
            const IS_WAY_OUT: __gt::bool = __gt::is_way_out(Self::INPUT, #ambient, #toolset);
            const DECL: &'static __gt::ToolDecl = &__gt::ToolDecl {
                name: Self::CLAIM.name,
                description: #description,
                notes: #notes,
                authority: Self::CLAIM.authority,
                data_scope: #data_scope,
                timeout: #timeout,
                capabilities: &[#(#capabilities),*],
                input: Self::INPUT,
                has_authorize: #has_authorize,
                has_preview: #has_preview,
                ambient: #ambient,
                toolset: #toolset,
            };
        }
        #(#checks)*
        #pinned
        #described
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
    home @ Home { marker, input, .. }: &Home,
    declaration: &Declaration,
    parameters: &Parameters,
) -> TokenStream {
    // `self` is the first of a method's handles.
    let count = usize::from(home.toolset.is_some()) + parameters.context.len();
    let handles: Vec<Ident> = (0..count).map(|i| glue::local("context", i)).collect();
    let list =
        parameters.context.iter().rfold(glue!(__gt::Nil), |rest, ty| glue!(__gt::Cons<#ty, #rest>));
    let list = home.context(list);
    let pattern = handles.iter().rfold(glue!(()), |rest, handle| glue!((#handle, #rest)));
    let context = glue!(#pattern: __gt::Refs<'__a, #list>);

    let body = body(function, home, parameters, &handles);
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
    let is_sync = function.sig.asyncness.is_none().then(|| {
        glue!(
            const IS_SYNC: __gt::bool = true;
        )
    });
    let mark = crate::mark::IS_WANTED.then(|| {
        let (name, ambient, function) =
            (&declaration.name, declaration.ambient, &function.sig.ident);
        mark::emit(marker, &list, &mark::Label { name, function, ambient, toolset: home.toolset })
    });
    glue! {
        use __gt::dispatch::*;

        #mark

        impl __gt::Tool<#list> for #marker {
            type Input = #input;
            #is_sync

            fn run<'__a>(#context, __input: #input)
                -> impl __gt::Future<Output = __gt::Result<__gt::Produced, __gt::Failure>>
            {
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

fn body(
    function: &Function,
    home: &Home,
    parameters: &Parameters,
    handles: &[Ident],
) -> TokenStream {
    let mut handles = handles.iter();
    let arguments = parameters.sources.iter().map(|source| match source {
        Source::Agent => handles.next().to_token_stream(),
        Source::Arg(i, passed) => {
            let member = &parameters.args[*i].member;
            match passed {
                Passed::Owned => glue!(__input.#member),
                Passed::Str => glue!(&__input.#member),
                Passed::OptionalStr => glue!(__input.#member.as_deref()),
            }
        }
    });
    let (ident, callee) = (&function.sig.ident, home.callee());
    let call = glue!(#callee(#(#arguments),*));
    let output = match &function.sig.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => ident.to_token_stream(),
    };
    let text = glue!(at output => __gt::Output(__value).__produced());
    if function.sig.asyncness.is_some() {
        let settled = settle(&output, &glue!(#call.await), &text);
        glue!(at ident => __gt::sendable(async move { #settled }))
    } else {
        let settled = settle(&output, &call, &text);
        glue!(__gt::ready(#settled))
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

            async fn run<'__a>(_: __gt::Refs<'__a, __gt::Nil>, _: __gt::bool)
                -> __gt::Result<__gt::Produced, __gt::Failure>
            {
                __gt::unreachable!()
            }
        }
    }
}
