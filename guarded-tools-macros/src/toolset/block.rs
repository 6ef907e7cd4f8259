//! An `impl` block. Only its tools' signatures are parsed, so the rest can be half-typed.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ItemImpl, Token, token};

use crate::tool::{Function, ToolAttr};

pub struct Block {
    /// The block without its items.
    pub head: ItemImpl,
    pub parts: Vec<Part>,
    opening: TokenStream,
    braces: Group,
}

pub enum Part {
    /// A function, with the `#[tool]` attributes that it had.
    Tool(Vec<ToolAttr>, Box<Function>),
    /// A `#[tool]` that stood on something else.
    Stray(Box<ToolAttr>),
    Other(TokenStream),
}

impl Block {
    pub fn parse(tokens: TokenStream) -> Option<Self> {
        let mut opening: Vec<TokenTree> = tokens.into_iter().collect();
        let TokenTree::Group(braces) = opening.pop()? else { return None };
        if opening.is_empty() {
            // The invisible group around a `macro_rules!` fragment.
            return Self::parse(braces.stream());
        }
        let opening: TokenStream = opening.into_iter().collect();
        let head = syn::parse2(quote::quote!(#opening {})).ok()?;
        Some(Self { head, parts: parts.parse2(braces.stream()).ok()?, opening, braces })
    }
}

fn parts(input: ParseStream) -> syn::Result<Vec<Part>> {
    let mut parts = Vec::new();
    while !input.is_empty() {
        if !(input.peek(Token![#]) && input.peek2(token::Bracket)) {
            parts.push(Part::Other(input.parse::<TokenTree>()?.into()));
            continue;
        }
        let mut attrs = input.call(Attribute::parse_outer)?;
        let tool_attrs = ToolAttr::take(&mut attrs);
        let ahead = input.fork();
        if !tool_attrs.is_empty()
            && let Ok(mut function) = ahead.parse::<Function>()
        {
            input.advance_to(&ahead);
            function.attrs = attrs;
            parts.push(Part::Tool(tool_attrs, Box::new(function)));
        } else {
            parts.extend(tool_attrs.into_iter().map(|tool_attr| Part::Stray(Box::new(tool_attr))));
            parts.push(Part::Other(quote::quote!(#(#attrs)*)));
        }
    }
    Ok(parts)
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let items = self.parts.iter().filter_map(|part| match part {
            Part::Tool(_, function) => Some(function.to_token_stream()),
            Part::Stray(_) => None,
            Part::Other(other) => Some(other.clone()),
        });
        let mut braces = Group::new(self.braces.delimiter(), items.collect());
        braces.set_span(self.braces.span());
        self.opening.to_tokens(tokens);
        braces.to_tokens(tokens);
    }
}
