//! The keys that tools, capabilities and agents share.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{LitBool, LitStr};

use crate::errors::Errors;
use crate::options::{Entry, Options};
use crate::{glue, names};

const VERBS: [&str; 7] = ["read", "write", "execute", "delete", "send", "pay", "grant"];
const IRREVERSIBLE: [&str; 4] = ["delete", "send", "pay", "grant"];

#[derive(Default)]
pub struct Authority {
    pub permissions: Vec<Permission>,
    pub irreversible: Option<LitBool>,
    pub external_data: Option<LitBool>,
    /// False if it has a mistake, and so cannot be compared with another.
    pub is_sound: bool,
}

#[derive(PartialEq)]
pub struct Permission {
    verb: &'static str,
    system: Option<String>,
}

impl Authority {
    pub fn parse(options: &Options, errors: &mut Errors) -> Self {
        let earlier = errors.count();
        let how =
            "the likes of `permissions = \"read:crm, write:crm\"`, or `permissions = \"none\"`";
        let list =
            options.required("permissions", how, errors).and_then(|entry| entry.string(errors));
        let permissions = list.as_ref().map(|list| permissions(list, errors)).unwrap_or_default();
        let [irreversible, external_data] = ["irreversible", "external_data"]
            .map(|key| options.get(key).and_then(|entry| entry.boolean(errors)));
        let is_sound = list.is_some() && errors.count() == earlier;
        Self { permissions, irreversible, external_data, is_sound }
    }

    /// Stands in for a grant with a mistake, so that no tool or capability is blamed as well.
    pub fn unlimited() -> Self {
        let yes = || Some(LitBool::new(true, Span::call_site()));
        let permissions = VERBS.map(|verb| Permission { verb, system: None }).into();
        Self { permissions, irreversible: yes(), external_data: yes(), is_sound: false }
    }

    pub fn require_external_data(options: &Options, errors: &mut Errors) {
        let how = "`external_data = true` if what it returns can hold text that an outsider or a \
                   model wrote, else `external_data = false`";
        options.required("external_data", how, errors);
    }

    /// Whether a permit must bound every argument of such a tool.
    pub fn needs_every_argument(&self) -> bool {
        self.irreversible.as_ref().is_some_and(LitBool::value) || self.executes()
    }

    pub fn executes(&self) -> bool {
        self.permissions.iter().any(|permission| permission.verb == "execute")
    }

    pub fn is_irreversible(&self) -> bool {
        self.irreversible.as_ref().is_some_and(LitBool::value)
            || self.permissions.iter().any(|permission| IRREVERSIBLE.contains(&permission.verb))
    }

    pub fn check_admits_irreversible(&self, errors: &mut Errors) {
        let mut verbs = self.permissions.iter().map(|permission| permission.verb);
        if let Some(verb) = verbs.find(|verb| IRREVERSIBLE.contains(verb))
            && let Some(denial) = self.irreversible.as_ref().filter(|flag| !flag.value)
        {
            let message = format!("`{verb}` cannot be undone; write `irreversible = true`");
            errors.at(denial, message);
        }
    }
}

fn permissions(list: &LitStr, errors: &mut Errors) -> Vec<Permission> {
    let text = list.value();
    let items: Vec<&str> = text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    if items.is_empty() {
        errors.at(list, "the list is empty; for no permissions, write `\"none\"`");
    }
    let mut permissions = Vec::new();
    for item in items.iter().filter(|_| items != ["none"]) {
        match permission(item) {
            Ok(permission) if permissions.contains(&permission) => {
                errors.at(list, format_args!("`{item}` is listed twice; remove one"));
            }
            Ok(permission) => permissions.push(permission),
            Err(message) => errors.at(list, message),
        }
    }
    permissions
}

fn permission(item: &str) -> Result<Permission, String> {
    let (word, system) =
        item.split_once(':').map_or((item, None), |(word, rest)| (word, Some(rest)));
    if word == "none" {
        return Err("`none` stands alone; remove it or the rest".to_owned());
    }
    if item.split_whitespace().skip(1).any(|next| VERBS.iter().any(|verb| next.starts_with(verb))) {
        return Err(format!("`{item}` is not one permission; put commas between them"));
    }
    let verb = match names::nearest(word, &[&VERBS[..], &["none"]].concat()) {
        Some(verb) if verb == word => verb,
        Some(verb) => {
            let meant = item.replacen(word, verb, 1);
            return Err(format!("unknown permission `{item}`; did you mean `{meant}`?"));
        }
        None => {
            let verbs = names::quoted(&VERBS);
            return Err(format!("unknown permission `{item}`; the verbs are {verbs}"));
        }
    };
    let is_segment = |segment: &str| {
        !segment.is_empty()
            && segment.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
    };
    if system.is_some_and(|system| !system.split(':').all(is_segment)) {
        return Err(format!(
            "`{item}` does not name a system; write segments of `a-z`, `0-9`, `_` and `-`, \
             as in `{verb}:email:inbox`"
        ));
    }
    Ok(Permission { verb, system: system.map(str::to_owned) })
}

pub fn data_scope(entry: &Entry, errors: &mut Errors) -> Option<TokenStream> {
    match entry.string(errors)?.value().as_str() {
        "session" => Some(glue!(__gt::DataScope::Session)),
        "all_users" => Some(glue!(__gt::DataScope::AllUsers)),
        _ => entry.expected(" = \"session\"` or `data_scope = \"all_users\"", errors),
    }
}

impl ToTokens for Authority {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let permissions = self.permissions.iter().map(|Permission { verb, system }| {
            let verb = format_ident!("{}", names::pascal_case(verb));
            let system = glue::option(system.as_ref());
            glue!(__gt::permission(__gt::Verb::#verb, #system))
        });
        let [irreversible, external_data] = [&self.irreversible, &self.external_data]
            .map(|flag| flag.as_ref().is_some_and(LitBool::value));
        tokens.extend(glue! {
            __gt::Authority {
                permissions: &[#(#permissions),*],
                irreversible: #irreversible,
                external_data: #external_data,
            }
        });
    }
}
