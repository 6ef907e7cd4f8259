//! The types in a capability's fields that may be capabilities themselves.

use proc_macro2::TokenStream;
use syn::{Attribute, Field, GenericArgument, Generics, Item, PathArguments, Type};

use crate::{glue, syntax};

/// Another type's arguments could be constants, which no probe takes.
const CONTAINERS: &[&str] = &[
    "Arc", "BTreeMap", "Box", "HashMap", "LazyLock", "Mutex", "OnceLock", "Option", "RwLock",
    "Vec", "VecDeque", "Weak",
];

pub struct Held {
    /// The `cfg` attributes of the field and its variant.
    cfgs: Vec<Attribute>,
    ty: Type,
}

pub fn held(item: &Item) -> Vec<Held> {
    let (generics, fields): (_, Vec<(&[Attribute], &Field)>) = match item {
        Item::Struct(item) => {
            (&item.generics, item.fields.iter().map(|it| (&[][..], it)).collect())
        }
        Item::Enum(item) => {
            let variants = item.variants.iter();
            let fields = variants.flat_map(|of| of.fields.iter().map(|it| (&of.attrs[..], it)));
            (&item.generics, fields.collect())
        }
        _ => return Vec::new(),
    };
    let mut held = Vec::new();
    for (outer, field) in fields {
        let cfgs = outer.iter().chain(&field.attrs).filter(|attr| attr.path().is_ident("cfg"));
        let types = parts(&field.ty).into_iter().filter(|ty| is_known(ty, generics));
        held.extend(types.map(|ty| Held { cfgs: cfgs.clone().cloned().collect(), ty: ty.clone() }));
    }
    held
}

fn parts(ty: &Type) -> Vec<&Type> {
    match syntax::bare_type(ty) {
        Type::Array(array) => parts(&array.elem),
        Type::Slice(slice) => parts(&slice.elem),
        Type::Reference(reference) => parts(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(parts).collect(),
        ty @ Type::Path(path) => {
            let last = path.path.segments.last();
            let container = last.filter(|last| CONTAINERS.iter().any(|name| last.ident == name));
            let Some(PathArguments::AngleBracketed(inside)) = container.map(|it| &it.arguments)
            else {
                return vec![ty];
            };
            let types = inside.args.iter().filter_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            });
            types.flat_map(parts).collect()
        }
        ty @ (Type::TraitObject(_) | Type::Macro(_)) => vec![ty],
        _ => Vec::new(),
    }
}

/// Whether the type can be named outside the item.
fn is_known(ty: &Type, generics: &Generics) -> bool {
    let types = generics.type_params().map(|param| &param.ident);
    let constants = generics.const_params().map(|param| &param.ident);
    let lifetimes = generics.lifetimes().map(|param| &param.lifetime.ident);
    let mut params = types.chain(constants).chain(lifetimes);
    !syntax::has_word(ty, "Self") && !params.any(|param| syntax::has_word(ty, &param.to_string()))
}

impl Held {
    /// An element of an array of `Option<&CapabilityDecl>`.
    pub fn probe(&self) -> TokenStream {
        let Self { cfgs, ty } = self;
        glue!(#(#cfgs)* __gt::Probe::<#ty>::CAPABILITY)
    }

    /// Holds the constant `__DECL` to this field.
    pub fn check(&self) -> TokenStream {
        let Self { cfgs, ty } = self;
        let mistake = glue!(__gt::check::wrapped(&__DECL, __gt::Probe::<#ty>::CAPABILITY));
        let report = glue::report(ty, &mistake);
        glue!(#(#cfgs)* #report)
    }
}
