//! The contract of an untagged enum.

use proc_macro2::TokenStream;

use super::model::{Body, Content, Contract, Object, field_id};
use crate::docs::Doc;
use crate::errors::Errors;
use crate::glue;

pub fn shape(doc: &Doc, variants: &[Object], contents: &[Content]) -> TokenStream {
    let variants = variants.iter().zip(contents).enumerate().map(|(position, (variant, content))| {
        let Object { name, doc, .. } = variant;
        let shape = match content {
            Content::Value => {
                let field = field_id(position, 0);
                return glue!(#field);
            }
            Content::Null => glue!(Null),
            Content::Fields => {
                let object = variant.shape(position);
                glue!(Object(#object))
            }
        };
        glue!(__gt::Field { name: #name, doc: #doc, shape: &__gt::Shape::#shape, rules: &__gt::Rules::NONE })
    });
    glue!(__gt::Shape::Untagged(__gt::Union { doc: #doc, variants: &[#(#variants),*] }))
}

impl Contract {
    /// What the variant at `position` is, if this is an untagged enum.
    pub(super) fn content(&self, position: usize) -> Option<Content> {
        let Body::Union(_, _, contents) = &self.body else { return None };
        contents.get(position).copied()
    }

    /// Only a constant can tell, since it sees through aliases and into other input types.
    pub(super) fn variants_are_distinct(&self, errors: &Errors) -> TokenStream {
        let Body::Union(_, variants, _) = &self.body else { return TokenStream::new() };
        let ident = &self.ident;
        let checks = variants.iter().enumerate().skip(1).map(|(position, variant)| {
            let message = errors.worded(format_args!(
                "a value could be both `{}` and an earlier variant; give them different JSON types, \
                 give one a required key that the other lacks, or remove `untagged`",
                variant.ident
            ));
            let shape = glue!(<#ident as __gt::Arg>::SHAPE);
            glue::require(&variant.ident, &glue!(__gt::fit::distinct(#shape, #position)), &message)
        });
        checks.collect()
    }
}
