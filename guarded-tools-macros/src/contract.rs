//! The impls that make a type an exact input: for `#[input]` types and for a tool's parameters.

use proc_macro2::{Ident, Literal, TokenStream};
use syn::{Generics, LitStr, Member};

use crate::arg::Arg;
use crate::docs::Doc;
use crate::errors::Errors;
use crate::{glue, names};

pub struct Contract {
    pub ident: Ident,
    pub body: Body,
    pub missing: Missing,
}

pub enum Body {
    Struct(Object),
    /// An object with one unnamed field.
    Newtype(Object),
    Enum(Doc, Vec<Object>),
}

/// Which of these traits the type does not derive itself.
#[derive(Clone, Copy)]
pub struct Missing {
    pub clone: bool,
    pub debug: bool,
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

impl Contract {
    pub fn emit(&self, errors: &Errors) -> TokenStream {
        let ident = &self.ident;
        let fields = self.objects().iter().enumerate().map(|(i, object)| object.fields(i, errors));
        let (shape, build, gather) = (self.shape(), self.build(), self.gather());
        let to_json = self.each(|object, values| self.to_json(object, values));
        let clone = self.each(|object, values| {
            let (path, members, vias) = (self.path(object), object.members(), object.vias());
            glue!(#path { #(#members: #vias::copy(#values),)* })
        });
        let debug = self.each(|object, values| self.debug(object, values));
        let basics = basics(ident, &Generics::default(), self.missing, &clone, &debug);
        let name = names::literal(ident);
        glue! {
            #(#fields)*

            impl __gt::Arg for #ident {
                const SHAPE: &'static __gt::Shape = &#shape;
                fn build(__node: __gt::Node) -> Self { #build }
                fn to_json(&self) -> __gt::Value { #to_json }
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
            Body::Enum(_, variants) => variants,
        }
    }

    fn is_choice(&self) -> bool {
        let is_unit = |variant: &Object| variant.args.is_empty();
        matches!(&self.body, Body::Enum(_, variants) if variants.iter().all(is_unit))
    }

    fn path(&self, object: &Object) -> TokenStream {
        let variant = &object.ident;
        if matches!(self.body, Body::Enum(..)) { glue!(Self::#variant) } else { glue!(Self) }
    }

    /// A `match self` whose arms have each object's fields at hand.
    fn each(&self, arm: impl Fn(&Object, &[Ident]) -> TokenStream) -> TokenStream {
        let arms = self.objects().iter().map(|object| {
            let values: Vec<_> = (0..object.args.len()).map(|i| glue::local("value", i)).collect();
            let (path, members, body) = (self.path(object), object.members(), arm(object, &values));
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
            Body::Enum(doc, variants) => {
                let kind = if self.is_choice() { glue!(Choice) } else { glue!(Tagged) };
                let variants = variants.iter().enumerate().map(|(i, variant)| variant.shape(i));
                glue!(__gt::Shape::#kind(__gt::Variants {
                    doc: #doc,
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
        let arms = self.objects().iter().enumerate().map(|(i, object)| {
            let (path, members, vias) = (self.path(object), object.members(), object.vias());
            let is_last = i + 1 == self.objects().len();
            let position = Literal::usize_unsuffixed(i);
            let position = if is_last { glue!(_) } else { glue!(#position) };
            glue!(#position => #path { #(#members: #vias::build(__values.take()),)* },)
        });
        glue! {
            let (__variant, __values) = &mut __node.into_object();
            match __variant { #(#arms)* }
        }
    }

    fn gather(&self) -> Option<TokenStream> {
        let Body::Struct(object) = &self.body else { return None };
        let (members, vias, positions) = (object.members(), object.vias(), 0..object.args.len());
        let values: Vec<_> = positions.clone().map(|i| glue::local("value", i)).collect();
        let fields: Vec<_> = positions.clone().map(|i| field_id(0, i)).collect();
        Some(glue! {
            #[inline]
            fn gather<'de, __A: __gt::MapAccess<'de>>(
                __from: &mut __gt::Gathering<__A>,
            ) -> __gt::Option<Self> {
                #(let mut #values = __gt::None;)*
                loop {
                    match __from.key() {
                        #(__gt::Some(#positions) => #values = #vias::value(__from, &#fields),)*
                        _ => break,
                    }
                }
                __gt::Some(Self { #(#members: __from.finish(#values, &#fields, #vias::build)?,)* })
            }
        })
    }

    fn to_json(&self, object: &Object, values: &[Ident]) -> TokenStream {
        let (name, vias) = (&object.name, object.vias());
        let tag = match self.body {
            Body::Newtype(_) => return glue!(#(#vias::to_json(#values))*),
            Body::Enum(..) if self.is_choice() => return glue!(__gt::From::from(#name)),
            Body::Enum(..) => Some(name),
            Body::Struct(_) => None,
        };
        let (tag, keys) = (glue::option(tag), object.args.iter().map(|arg| &arg.name));
        glue!(__gt::object_json(#tag, &mut [#((#keys, #vias::to_json(#values))),*]))
    }

    fn debug(&self, object: &Object, values: &[Ident]) -> TokenStream {
        let (name, vias) = (names::literal(&object.ident), object.vias());
        if let Body::Newtype(_) = self.body {
            return glue!(__formatter.debug_tuple(#name)#(.field(#vias::debug(#values)))*.finish());
        }
        let keys =
            object.members().into_iter().map(|member| names::written(member).replace("r#", ""));
        glue!(__formatter.debug_struct(#name)#(.field(#keys, #vias::debug(#values)))*.finish())
    }
}

impl Object {
    fn members(&self) -> Vec<&Member> {
        self.args.iter().map(|arg| &arg.member).collect()
    }

    fn vias(&self) -> Vec<TokenStream> {
        self.args.iter().map(Arg::via).collect()
    }

    /// One constant for each field, so that a faulty one does not hide another's mistakes.
    fn fields(&self, position: usize, errors: &Errors) -> TokenStream {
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

    fn shape(&self, position: usize) -> TokenStream {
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

fn field_id(object: usize, field: usize) -> Ident {
    glue::local(&format!("FIELD_{object}_"), field)
}

fn basics(
    ident: &Ident,
    generics: &Generics,
    missing: Missing,
    clone: &TokenStream,
    debug: &TokenStream,
) -> TokenStream {
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let clone = missing.clone.then(|| {
        glue! {
            #[automatically_derived]
            impl #impl_generics __gt::Clone for #ident #type_generics #where_clause {
                fn clone(&self) -> Self { #clone }
            }
        }
    });
    let debug = missing.debug.then(|| {
        glue! {
            #[automatically_derived]
            impl #impl_generics __gt::Debug for #ident #type_generics #where_clause {
                fn fmt(&self, __formatter: &mut __gt::Formatter<'_>) -> __gt::FmtResult { #debug }
            }
        }
    });
    glue!(#clone #debug)
}

/// For a type that can have no contract, so that the tools that take it are not blamed as well.
pub fn stand_in(generics: &Generics, missing: Missing, errors: &mut Errors) -> TokenStream {
    let mistake = errors.take_latest();
    let ident = errors.subject();
    let never = glue!(__gt::unreachable!());
    let basics = basics(ident, generics, missing, &never, &never);
    let (impl_generics, type_generics, _) = generics.split_for_impl();
    let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    glue! {
        #basics
        impl #impl_generics __gt::Arg for #ident #type_generics
        where
            Self: __gt::Clone + __gt::Debug + ::core::marker::Send + ::core::marker::Sync + 'static,
            #(#bounds,)*
        {
            const SHAPE: &'static __gt::Shape = #mistake;
            fn build(_: __gt::Node) -> Self { #never }
            fn to_json(&self) -> __gt::Value { #never }
        }
    }
}
