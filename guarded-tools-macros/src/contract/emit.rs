use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::{Generics, Member};

use super::basics::basics;
use super::model::{Body, Content, Contract, Object, field_id};
use super::union;
use crate::errors::Errors;
use crate::{glue, names};

impl Contract {
    pub fn emit(&self, errors: &Errors) -> TokenStream {
        let ident = &self.ident;
        let fields = self.objects().iter().enumerate().map(|(i, object)| object.fields(i, errors));
        let (shape, build, gather) = (self.shape(), self.build(), self.gather());
        let distinct = self.variants_are_distinct(errors);
        let written = self.each(|position, object, values| self.written(position, object, values));
        let clone = self.each(|_, object, values| {
            let (path, members, vias) = (self.path(object), object.members(), object.vias());
            glue!(#path { #(#members: #vias::copy(#values),)* })
        });
        let debug = self.each(|_, object, values| self.debug(object, values));
        let basics = basics(ident, &Generics::default(), self.missing, &clone, &debug);
        let name = names::literal(ident);
        glue! {
            #(#fields)*
            #distinct

            impl __gt::Arg for #ident {
                const SHAPE: &'static __gt::Shape = &#shape;
                fn build(__node: __gt::Node) -> Self { #build }
                fn written(&self, __spelling: __gt::Spelling) -> __gt::Option<__gt::Value> {
                    #written
                }
                #gather
            }

            #basics

            impl<'de> __gt::Deserialize<'de> for #ident {
                fn deserialize<__D>(__from: __D) -> __gt::Result<Self, __D::Error>
                where
                    __D: __gt::Deserializer<'de>,
                {
                    __gt::deserialize(__from)
                }
            }

            impl __gt::JsonSchema for #ident {
                fn inline_schema() -> __gt::bool { true }
                fn schema_name() -> __gt::Cow<'static, __gt::str> { __gt::Cow::Borrowed(#name) }
                fn json_schema(_: &mut __gt::SchemaGenerator) -> __gt::Schema {
                    __gt::schema(<Self as __gt::Arg>::SHAPE)
                }
            }
        }
    }

    fn objects(&self) -> &[Object] {
        match &self.body {
            Body::Struct(object) | Body::Newtype(object) => std::slice::from_ref(object),
            Body::Enum(_, _, variants) | Body::Union(_, variants, _) => variants,
        }
    }

    fn is_choice(&self) -> bool {
        let is_unit = |variant: &Object| variant.args.is_empty();
        matches!(&self.body, Body::Enum(_, _, variants) if variants.iter().all(is_unit))
    }

    fn path(&self, object: &Object) -> TokenStream {
        let variant = &object.ident;
        if matches!(self.body, Body::Enum(..) | Body::Union(..)) {
            glue!(Self::#variant)
        } else {
            glue!(Self)
        }
    }

    /// A `match self` whose arms have each object's fields at hand.
    fn each(&self, arm: impl Fn(usize, &Object, &[TokenStream]) -> TokenStream) -> TokenStream {
        // A struct needs no `match`, and is cheaper to compile without one.
        if let Body::Struct(object) | Body::Newtype(object) = &self.body {
            let values = object.members().into_iter().map(|member| glue!(&self.#member));
            return arm(0, object, &values.collect::<Vec<_>>());
        }
        let arms = self.objects().iter().enumerate().map(|(position, object)| {
            let values: Vec<_> = (0..object.args.len())
                .map(|i| glue::local("value", i).into_token_stream())
                .collect();
            let (path, members, body) =
                (self.path(object), object.members(), arm(position, object, &values));
            glue!(#path { #(#members: #values,)* } => #body,)
        });
        glue!(match self { #(#arms)* })
    }

    fn shape(&self) -> TokenStream {
        match &self.body {
            Body::Struct(object) => {
                let object = object.shape(0);
                glue!(__gt::Shape::Object(#object))
            }
            Body::Newtype(_) => {
                let field = field_id(0, 0);
                glue!(__gt::Shape::Newtype(&#field))
            }
            Body::Union(doc, variants, contents) => union::shape(doc, variants, contents),
            Body::Enum(doc, tag, variants) => {
                let kind = if self.is_choice() { glue!(Choice) } else { glue!(Tagged) };
                let variants = variants.iter().enumerate().map(|(i, variant)| variant.shape(i));
                glue!(__gt::Shape::#kind(__gt::Variants {
                    doc: #doc,
                    tag: #tag,
                    variants: &[#(#variants),*],
                }))
            }
        }
    }

    fn build(&self) -> TokenStream {
        if let Body::Newtype(object) = &self.body {
            let vias = object.vias();
            return glue!(Self(#(#vias::build(__node))*));
        }
        if let Body::Struct(object) = &self.body {
            let (members, vias) = (object.members(), object.vias());
            return glue! {
                let (_, __values) = &mut __node.into_object();
                Self { #(#members: #vias::build(__values.take()),)* }
            };
        }
        let arms = self.objects().iter().enumerate().map(|(i, object)| {
            let (path, members, vias) = (self.path(object), object.members(), object.vias());
            let is_last = i + 1 == self.objects().len();
            let position = Literal::usize_unsuffixed(i);
            let position = if is_last { glue!(_) } else { glue!(#position) };
            let fields = glue!(#path { #(#members: #vias::build(__values.take()),)* });
            match self.content(i) {
                None | Some(Content::Null) => glue!(#position => #fields,),
                Some(Content::Value) => glue!(#position => #path(#(#vias::build(__node))*),),
                Some(Content::Fields) => {
                    glue!(#position => { let (_, __values) = &mut __node.into_object(); #fields })
                }
            }
        });
        let opened = match self.body {
            Body::Union(..) => glue!(let (__variant, __node) = __node.into_variant();),
            _ => glue!(let (__variant, __values) = &mut __node.into_object();),
        };
        glue!(#opened match __variant { #(#arms)* })
    }

    fn gather(&self) -> Option<TokenStream> {
        let Body::Struct(object) = &self.body else { return None };
        let (members, vias, positions) = (object.members(), object.vias(), 0..object.args.len());
        let values: Vec<_> = positions.clone().map(|i| glue::local("value", i)).collect();
        let fields: Vec<_> = positions.clone().map(|i| field_id(0, i)).collect();
        // The keys lose the user's spans, or a repeated one would also draw a warning.
        let (keys, places) = (object.args.iter().map(|arg| arg.name.value()), positions.clone());
        // A `?` for each field would cost the compiler more, and clippy objects to a `let … else`
        // for each.
        let finish = (!fields.is_empty()).then(|| {
            glue! {
                let (#(__gt::Some(#values),)*) = (#(__from.finish(#values, &#fields, #vias::build),)*)
                else { return __gt::None };
            }
        });
        Some(glue! {
            #[inline]
            fn gather<'de, __A: __gt::MapAccess<'de>>(
                __from: &mut __gt::Gathering<__A>,
            ) -> __gt::Option<Self> {
                #(let mut #values = __gt::None;)*
                loop {
                    match __from.key(|__key| match __key {
                        #(#keys => __gt::Some(#places),)*
                        _ => __gt::None,
                    }) {
                        #(__gt::Some(#positions) => #values = #vias::value(__from, &#fields),)*
                        _ => break,
                    }
                }
                #finish
                __gt::Some(Self { #(#members: #values,)* })
            }
        })
    }

    fn written(&self, position: usize, object: &Object, values: &[TokenStream]) -> TokenStream {
        let (name, vias) = (&object.name, object.vias());
        let written =
            vias.iter().zip(values).map(|(via, value)| glue!(#via::written(#value, __spelling)));
        let tag = match (&self.body, self.content(position)) {
            (Body::Newtype(_), _) => return glue!(#(#written)*),
            (_, Some(Content::Null)) => return glue!(__gt::Some(__gt::Value::Null)),
            (_, Some(Content::Value)) => return glue!(__gt::Some(#(#written)*.unwrap_or_default())),
            _ if self.is_choice() => return glue!(__gt::Some(__gt::From::from(#name))),
            (Body::Enum(_, key, _), _) => Some(glue!((#key, #name))),
            _ => None,
        };
        let (tag, keys) = (glue::option(tag), object.args.iter().map(|arg| &arg.name));
        glue!(__gt::Some(__gt::object_json(#tag, &mut [#((#keys, #written)),*])))
    }

    fn debug(&self, object: &Object, values: &[TokenStream]) -> TokenStream {
        let (name, vias) = (names::literal(&object.ident), object.vias());
        if object.args.first().is_some_and(|arg| matches!(arg.member, Member::Unnamed(_))) {
            return glue!(__formatter.debug_tuple(#name)#(.field(#vias::debug(#values)))*.finish());
        }
        let keys =
            object.members().into_iter().map(|member| names::written(member).replace("r#", ""));
        glue!(__formatter.debug_struct(#name)#(.field(#keys, #vias::debug(#values)))*.finish())
    }
}
