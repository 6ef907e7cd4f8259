//! `#[toolset]`

mod block;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{ItemImpl, PathArguments, Type};

use self::block::{Block, Part};
use crate::ambient::Ambient;
use crate::errors::{self, Errors};
use crate::options::Options;
use crate::tool::{ToolAttr, Toolset};
use crate::{glue, syntax, tool};

const KEYS: &[&str] = &["ambient", "imported", "crate"];

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let block = Block::parse(tokens.clone());
    let Some(((ident, ty), mut block)) =
        block.and_then(|block| Some((own_type(&block.head)?, block)))
    else {
        return errors::misplaced(
            tokens,
            "`#[toolset]` goes on the `impl` block of a struct or an enum",
        );
    };
    let mut errors = Errors::about("toolset", &ident);
    let options = Options::parse(options, KEYS, &mut errors);
    let attrs = &block.head.attrs;
    let toolset = Toolset {
        ident,
        ty,
        generics: block.head.generics.clone(),
        krate: options.krate(&mut errors),
        ambient: Ambient::parse(&options, &mut errors),
        imported: options.get("imported").is_some_and(|entry| entry.flag(&mut errors)),
        allowed: glue::allowed(attrs, glue!(#(#attrs)*)),
        is_sound: check_inherent(&block.head, &mut errors),
    };

    let mut generated = toolset.checks(&block, &errors);
    for part in &mut block.parts {
        match part {
            Part::Tool(tool_attrs, function) => {
                check_single(tool_attrs, &mut errors);
                generated.extend(
                    tool_attrs.iter().map(|tool_attr| tool::method(tool_attr, function, &toolset)),
                );
                tool::strip(&mut function.sig);
            }
            Part::Stray(tool_attr) => {
                errors.at(&tool_attr.meta, "`#[tool]` goes on a `&self` method")
            }
            Part::Other(_) => {}
        }
    }
    errors.finish(block, generated)
}

fn own_type(head: &ItemImpl) -> Option<(Ident, TokenStream)> {
    let Type::Path(ty) = syntax::bare_type(&head.self_ty) else { return None };
    let mut ty = ty.clone();
    let last = ty.path.segments.last_mut()?;
    if let PathArguments::AngleBracketed(arguments) = &mut last.arguments {
        arguments.colon2_token.get_or_insert_default();
    }
    Some((last.ident.clone(), ty.into_token_stream()))
}

/// Refuses all but an inherent block for one type, and says whether this is one.
fn check_inherent(head: &ItemImpl, errors: &mut Errors) -> bool {
    let earlier = errors.count();
    if let Some((.., name, _)) = &head.trait_ {
        let message = "a trait's methods cannot be tools; call them from an `impl` block of the \
                       type's own";
        errors.at(name, message);
    }
    if !head.generics.params.is_empty() {
        let message = "a tool has one schema and one body, so the block cannot be generic; name \
                       the types, or give the struct an `Arc<dyn Trait>`";
        errors.at(&head.generics, message);
    }
    errors.count() == earlier
}

/// Those that are conditional can exclude each other, which only the compiler can tell.
fn check_single(tool_attrs: &mut Vec<ToolAttr>, errors: &mut Errors) {
    if let Some(repeated) =
        tool_attrs.get(1).filter(|_| tool_attrs.iter().any(|tool_attr| tool_attr.cfg.is_empty()))
    {
        errors.at(&repeated.meta, "a method is one tool; remove one `#[tool]`");
        tool_attrs.truncate(1);
    }
}

impl Toolset {
    fn checks(&self, block: &Block, errors: &Errors) -> TokenStream {
        let ty = &self.ty;
        let message = errors.worded(
            "it is also a `#[capability]`, so any tool could take it and call every method; \
             remove that attribute, or keep the capability in a field",
        );
        let is_capability = glue!(<__gt::Probe<#ty>>::IS_CAPABILITY);
        let check = glue::require(&block.head.self_ty, &glue!(!#is_capability), &message);
        let check = self.is_sound.then(|| glue!(use __gt::dispatch::*; #check));
        // The block's `#[tool]`s are gone, which would leave the user's import of it unused.
        let is_imported = |part: &Part| matches!(part, Part::Tool(tool_attrs, _) if tool_attrs[0].meta.path().is_ident("tool"));
        let import = block.parts.iter().any(is_imported).then(|| {
            let krate = &self.krate;
            glue! {
                const _: () = {
                    use self::*;
                    use #krate::__private::attribute::*;
                    use tool as _;
                };
            }
        });
        let scope = glue::scope(&self.krate, &self.allowed, &glue!(#check));
        glue!(#scope #import)
    }
}
