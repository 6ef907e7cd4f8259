//! An input type, once it has been checked.

use proc_macro2::{Ident, TokenStream};
use syn::{LitStr, Member};

use super::basics::Missing;
use crate::arg::Arg;
use crate::docs::Doc;
use crate::errors::Errors;
use crate::glue;

pub struct Contract {
    pub ident: Ident,
    pub body: Body,
    pub missing: Missing,
}

pub enum Body {
    Struct(Object),
    /// An object with one unnamed field.
    Newtype(Object),
    /// With the key that names a variant that has data.
    Enum(Doc, String, Vec<Object>),
    /// An untagged enum, with the content of each variant.
    Union(Doc, Vec<Object>, Vec<Content>),
}

/// A struct or a variant.
pub struct Object {
    pub ident: Ident,
    pub name: LitStr,
    pub doc: Doc,
    pub args: Vec<Arg>,
    /// Positions in `args`, each with the token that named it.
    pub at_least_one: Vec<(usize, Ident)>,
}

/// What a variant of an untagged enum is in JSON.
#[derive(Clone, Copy)]
pub enum Content {
    Null,
    /// The value of its one unnamed field.
    Value,
    Fields,
}

impl Object {
    pub(super) fn members(&self) -> Vec<&Member> {
        self.args.iter().map(|arg| &arg.member).collect()
    }

    pub(super) fn vias(&self) -> Vec<&TokenStream> {
        self.args.iter().map(|arg| &arg.via).collect()
    }

    /// One constant for each field, so that a faulty one does not hide another's mistakes.
    pub(super) fn fields(&self, position: usize, errors: &Errors) -> TokenStream {
        let fields =
            self.args.iter().enumerate().map(|(i, arg)| arg.emit(&field_id(position, i), errors));
        let optional = self.at_least_one.iter().map(|(i, token)| {
            let field = field_id(position, *i);
            let message = errors.worded(format_args!(
                "`{token}` is required, so `at_least_one` would always hold; make it an `Option`, \
                 or take it out of the list"
            ));
            glue::require(token, &glue!(__gt::fit::optional(&#field)), &message)
        });
        fields.chain(optional).collect()
    }

    pub(super) fn shape(&self, position: usize) -> TokenStream {
        let Self { name, doc, .. } = self;
        let fields = (0..self.args.len()).map(|i| field_id(position, i));
        let at_least_one = self.at_least_one.iter().map(|(i, _)| i);
        glue!(__gt::Object {
            name: #name,
            doc: #doc,
            fields: &[#(#fields),*],
            at_least_one: &[#(#at_least_one),*],
        })
    }
}

pub(super) fn field_id(object: usize, field: usize) -> Ident {
    glue::local(&format!("FIELD_{object}_"), field)
}
