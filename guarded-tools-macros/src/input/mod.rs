//! `#[input]`

mod serde;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, LitStr, Member, Path};

use self::serde::{Case, Serde};
use crate::arg::{self, Arg};
use crate::contract::{self, Body, Content, Contract, Missing, Object};
use crate::docs::Doc;
use crate::errors::{self, Errors};
use crate::options::{self, Options};
use crate::{glue, names, syntax};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let Ok(mut item) = syn::parse2::<DeriveInput>(tokens.clone()) else {
        return errors::misplaced(tokens, "`#[input]` goes on a struct or an enum");
    };
    let mut errors = Errors::about("input", &item.ident);
    let options = Options::parse(options, &["description", "crate"], &mut errors);
    let krate = options.krate(&mut errors);
    let doc = Doc::of(&item.attrs).described(&options, &mut errors);
    let derives = take_derives(&mut item.attrs, &mut errors);
    let derived = |name: &str| derives.iter().any(|derive| derive == name);
    let missing = Missing { clone: !derived("Clone"), debug: !derived("Debug") };

    let mut checker = Checker {
        ident: item.ident.clone(),
        serde: Serde { keep: derived("Serialize") },
        errors,
        has_contract: true,
    };
    let body = checker.item(&mut item, doc);
    let Checker { ident, mut errors, has_contract, .. } = checker;
    let generated = match body.filter(|_| has_contract) {
        Some(body) => Contract { ident, body, missing }.emit(&errors),
        None => contract::stand_in(&item.generics, missing, &mut errors),
    };
    let allowed = glue::allowed(&item.attrs, tokens);
    errors.finish(item, glue::scope(&krate, &allowed, &generated))
}

/// The names of the derived traits. Those that `#[input]` implements are refused and removed.
fn take_derives(attrs: &mut [Attribute], errors: &mut Errors) -> Vec<Ident> {
    let mut names = Vec::new();
    for attr in attrs.iter_mut().filter(|attr| attr.path().is_ident("derive")) {
        let syn::Meta::List(list) = &mut attr.meta else { continue };
        let mut paths: Vec<Path> =
            options::separated(list.tokens.clone(), "derive(First, Second)", errors)
                .unwrap_or_default();
        paths.retain(|path| {
            let Some(name) = path.segments.last().map(|last| &last.ident) else { return true };
            let ours = name == "Deserialize" || name == "JsonSchema";
            if ours {
                errors.at(
                    path,
                    format_args!("`#[input]` implements a strict `{name}`; remove this derive"),
                );
            }
            names.push(name.clone());
            !ours
        });
        list.tokens = quote::quote!(#(#paths),*);
    }
    names
}

/// The checker keeps a bit for each variant.
const MAX_UNTAGGED: usize = 64;

struct Checker {
    ident: Ident,
    serde: Serde,
    errors: Errors,
    /// False once the type is known to have a form that no JSON contract describes.
    has_contract: bool,
}

impl Checker {
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) {
        self.errors.at(tokens, message);
        self.has_contract = false;
    }

    fn item(&mut self, item: &mut DeriveInput, doc: Doc) -> Option<Body> {
        if !item.generics.params.is_empty() {
            self.refuse(
                &item.generics,
                "an input has one schema, so it cannot be generic; name the types",
            );
        }
        let said = self.serde.container(item, &mut self.errors);
        let (ident, case) = (item.ident.clone(), said.rename_all);
        match &mut item.data {
            Data::Struct(data) => {
                let mut object =
                    self.object(&ident, names::literal(&ident), doc, &mut data.fields, case);
                let Fields::Unnamed(fields) = &data.fields else {
                    return Some(Body::Struct(object));
                };
                let [content] = &mut object.args[..] else {
                    self.refuse(
                        fields,
                        "a tuple has no keys; name the fields, or keep exactly one",
                    );
                    return None;
                };
                if !object.doc.is_empty() {
                    content.doc = std::mem::take(&mut object.doc);
                }
                Some(Body::Newtype(object))
            }
            Data::Enum(data) if said.untagged => {
                let variants = self.variants(data, case, None);
                let contents = data.variants.iter().map(|variant| match variant.fields {
                    Fields::Unit => Content::Null,
                    Fields::Unnamed(_) => Content::Value,
                    Fields::Named(_) => Content::Fields,
                });
                Some(Body::Union(doc, variants, contents.collect()))
            }
            Data::Enum(data) => {
                let tag = said.tag.map_or_else(|| "type".to_owned(), |tag| tag.value());
                let variants = self.variants(data, case, Some(&tag));
                Some(Body::Enum(doc, tag, variants))
            }
            Data::Union(data) => {
                self.refuse(data.union_token, "a union cannot be an input; write an enum");
                None
            }
        }
    }

    /// `tag` is the key that names a variant, unless the enum is untagged.
    fn variants(
        &mut self,
        data: &mut DataEnum,
        case: Option<Case>,
        tag: Option<&str>,
    ) -> Vec<Object> {
        if data.variants.is_empty() {
            self.refuse(self.ident.clone(), "no value could pass; add a variant");
        }
        if let (Some(variant), None) = (data.variants.iter().nth(MAX_UNTAGGED), tag) {
            let message =
                format!("an untagged enum has at most {MAX_UNTAGGED} variants; give it a tag");
            self.refuse(&variant.ident, &message);
        }
        let mut variants: Vec<Object> = Vec::new();
        for variant in &mut data.variants {
            self.has_contract &=
                arg::check_unconditional(&variant.attrs, "variant", &mut self.errors);
            let written = variant.ident.unraw().to_string();
            let cased =
                case.map_or_else(|| names::snake_case(&written), |case| case.variant(&written));
            let said = self.serde.variant(&mut variant.attrs, &mut self.errors);
            let options =
                arg::take_options(&mut variant.attrs, &["rename", "description"], &mut self.errors);
            let name = options.get("rename").and_then(|entry| entry.string(&mut self.errors));
            let name =
                name.or(said.rename).unwrap_or_else(|| LitStr::new(&cased, variant.ident.span()));

            if let Some(twin) =
                variants.iter().find(|other| other.name.value().eq_ignore_ascii_case(&name.value()))
            {
                let message = format!(
                    "`{}` and `{written}` are both `{}` to a model, whose letter case is ignored; \
                     give one `#[arg(rename = \"…\")]`",
                    twin.ident,
                    twin.name.value(),
                );
                self.errors.at(&name, message);
            }
            let doc = Doc::of(&variant.attrs).described(&options, &mut self.errors);
            let mut object =
                self.object(&variant.ident, name, doc, &mut variant.fields, said.rename_all);
            match (&variant.fields, &mut object.args[..], tag) {
                (Fields::Unnamed(_), [content], None) => {
                    content.name = object.name.clone();
                    if !object.doc.is_empty() {
                        content.doc = std::mem::take(&mut object.doc);
                    }
                }
                (Fields::Unnamed(fields), ..) => {
                    let message =
                        format!("a variant's data needs keys; write `{written} {{ name: Type }}`");
                    self.refuse(fields, &message);
                }
                (_, args, _) => {
                    if let Some(arg) = args.iter().find(|arg| Some(&*arg.name.value()) == tag) {
                        let key = arg.name.value();
                        let message = format_args!(
                            "`{key}` is the key that names the variant; rename this field"
                        );
                        self.errors.at(&arg.name, message);
                    }
                }
            }
            variants.push(object);
        }
        variants
    }

    fn object(
        &mut self,
        ident: &Ident,
        name: LitStr,
        doc: Doc,
        fields: &mut Fields,
        case: Option<Case>,
    ) -> Object {
        let mut args = Vec::new();
        for (position, field) in fields.iter_mut().enumerate() {
            self.has_contract &= arg::check_unconditional(&field.attrs, "field", &mut self.errors);
            if syntax::mentions(&field.ty, &self.ident) || syntax::has_word(&field.ty, "Self") {
                let message = "strict providers refuse a type that contains itself; write out the \
                               levels that you need as types of their own";
                self.refuse(&field.ty, message);
            }
            let (member, name) = match &field.ident {
                Some(ident) => {
                    let written = ident.unraw().to_string();
                    let cased = case.map_or(written.clone(), |case| case.field(&written));
                    (Member::from(ident.clone()), LitStr::new(&cased, ident.span()))
                }
                None => (Member::from(position), names::literal(ident)),
            };
            let name = self.serde.field(&mut field.attrs, &mut self.errors).unwrap_or(name);
            args.push(Arg::take(
                member,
                name,
                field.ty.clone(),
                &mut field.attrs,
                &mut self.errors,
            ));
        }
        if let Fields::Named(_) = fields {
            arg::check_distinct(&args, &mut self.errors);
        }
        Object { ident: ident.clone(), name, doc, args, at_least_one: Vec::new() }
    }
}
