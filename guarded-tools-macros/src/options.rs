//! The `key`, `key = value` and `key(…)` lists of all attributes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, ExprLit, Lit, LitBool, LitStr, Meta, Path, Token, parenthesized, token,
};

use crate::errors::Errors;
use crate::{names, syntax};

const PAIRS: &str = "key = value, key = value";

pub struct Entry {
    pub key: Ident,
    pub value: Value,
}

pub enum Value {
    None,
    Expr(Box<Expr>),
    List(TokenStream),
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let key = Ident::parse_any(input).map_err(|_| input.error("expected a key"))?;
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            Value::Expr(input.parse()?)
        } else if input.peek(token::Paren) {
            let content;
            parenthesized!(content in input);
            Value::List(content.parse()?)
        } else {
            Value::None
        };
        Ok(Self { key, value })
    }
}

/// Parses a comma-separated list. `form` shows a right one.
pub fn separated<T: Parse>(tokens: TokenStream, form: &str, errors: &mut Errors) -> Option<Vec<T>> {
    match Punctuated::<T, Token![,]>::parse_terminated.parse2(tokens) {
        Ok(items) => Some(items.into_iter().collect()),
        Err(error) => {
            errors.at_span(error.span(), format_args!("{error}; write `{form}`"));
            None
        }
    }
}

/// The entries of all attributes called `name`.
pub fn entries(attrs: &[Attribute], name: &str, errors: &mut Errors) -> Vec<Entry> {
    let mut entries = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
        match &attr.meta {
            Meta::List(list) => {
                entries.extend(separated(list.tokens.clone(), PAIRS, errors).unwrap_or_default());
            }
            Meta::Path(_) => {}
            Meta::NameValue(_) => errors.at(attr, format_args!("write `#[{name}(key = value)]`")),
        }
    }
    entries
}

/// The known keys of one attribute, each at most once.
pub struct Options {
    entries: Vec<(&'static str, Entry)>,
    /// False after a syntax error, when a key that seems to be missing may well be there.
    complete: bool,
    /// Where to report a key that is missing.
    span: Span,
}

impl Options {
    pub fn parse(tokens: TokenStream, known: &[&'static str], errors: &mut Errors) -> Self {
        let entries = separated(tokens, PAIRS, errors);
        let complete = entries.is_some();
        Self { complete, ..Self::new(entries.unwrap_or_default(), known, errors) }
    }

    pub fn new(written: Vec<Entry>, known: &[&'static str], errors: &mut Errors) -> Self {
        let mut options = Self { entries: Vec::new(), complete: true, span: Span::call_site() };
        for entry in written {
            let key = entry.key.to_string();
            let Some(meant) = names::nearest(&key, known) else {
                let known = names::quoted(known);
                errors.at(&entry.key, format_args!("unknown key `{key}`; the keys are {known}"));
                continue;
            };
            if meant != key {
                errors.at(&entry.key, format_args!("unknown key `{key}`; did you mean `{meant}`?"));
            } else if options.get(meant).is_some() {
                errors.at(&entry.key, format_args!("`{key}` is given twice; remove one"));
            }
            // A misspelt key counts as given, or it would also be reported as missing.
            options.entries.push((meant, entry));
        }
        options
    }

    /// For an attribute other than the one that is being expanded.
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, entry)| entry)
    }

    /// `how` says what to add.
    pub fn required(&self, key: &str, how: &str, errors: &mut Errors) -> Option<&Entry> {
        let entry = self.get(key);
        if entry.is_none() && self.complete {
            errors.at_span(self.span, format_args!("`{key}` is missing; add {how}"));
        }
        entry
    }

    /// The path of the library, which `crate = path` overrides.
    pub fn krate(&self, errors: &mut Errors) -> Path {
        let path = self.get("crate").and_then(|entry| entry.path(errors));
        path.unwrap_or_else(|| syn::parse_quote!(::guarded_tools))
    }
}

impl Entry {
    /// Reports a value of the wrong kind. `form` is what follows the key.
    pub fn expected<T>(&self, form: &str, errors: &mut Errors) -> Option<T> {
        let at = match &self.value {
            Value::Expr(expr) => expr.to_token_stream(),
            _ => self.key.to_token_stream(),
        };
        errors.at(at, format_args!("write `{}{form}`", self.key));
        None
    }

    fn bare(&self) -> Option<&Expr> {
        match &self.value {
            Value::Expr(expr) => Some(syntax::bare_expr(expr)),
            _ => None,
        }
    }

    /// A number or a constant. The type checker judges a constant, but words a literal badly.
    pub fn number(&self, is_count: bool, errors: &mut Errors) -> Option<Expr> {
        let fits = |expr: &&Expr| match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(_), .. }) => true,
            Expr::Lit(ExprLit { lit: Lit::Float(_), .. }) | Expr::Unary(_) => !is_count,
            Expr::Lit(_) => false,
            _ => true,
        };
        let form = if is_count { " = 10`, with a count or a constant `usize" } else { " = 10" };
        self.bare().filter(fits).cloned().or_else(|| self.expected(form, errors))
    }

    pub fn string(&self, errors: &mut Errors) -> Option<LitStr> {
        self.bare().and_then(syntax::string).cloned().or_else(|| self.expected(" = \"…\"", errors))
    }

    /// A string or a constant, which the type checker judges.
    pub fn text(&self, errors: &mut Errors) -> Option<Expr> {
        let fits = |expr: &&Expr| !matches!(expr, Expr::Lit(_)) || syntax::string(expr).is_some();
        self.bare().filter(fits).cloned().or_else(|| self.expected(" = \"…\"", errors))
    }

    pub fn boolean(&self, errors: &mut Errors) -> Option<LitBool> {
        match self.bare() {
            Some(Expr::Lit(ExprLit { lit: Lit::Bool(value), .. })) => Some(value.clone()),
            _ => self.expected(&format!(" = true` or `{} = false", self.key), errors),
        }
    }

    /// A key that may stand alone for `true`.
    pub fn flag(&self, errors: &mut Errors) -> bool {
        matches!(self.value, Value::None) || self.boolean(errors).is_some_and(|flag| flag.value)
    }

    pub fn path(&self, errors: &mut Errors) -> Option<Path> {
        match self.bare() {
            Some(Expr::Path(path)) if path.qself.is_none() => Some(path.path.clone()),
            // serde's habit.
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => {
                text.parse().ok().or_else(|| self.expected(" = some::path", errors))
            }
            _ => self.expected(" = some::path", errors),
        }
    }

    pub fn list<T: Parse>(&self, form: &str, errors: &mut Errors) -> Option<Vec<T>> {
        match &self.value {
            Value::List(tokens) => {
                separated(tokens.clone(), &format!("{}{form}", self.key), errors)
            }
            _ => self.expected(form, errors),
        }
    }
}
