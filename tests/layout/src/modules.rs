//! A crate's modules, without its unit tests, and what a path in one of them refers to.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit, Meta, Visibility};

use crate::paths::{self, Path};

pub struct Crate {
    /// The root comes first.
    pub modules: Vec<Module>,
}

#[derive(Default)]
pub struct Module {
    /// Relative to `src`.
    pub file: String,
    /// What its code and its private imports name. A re-export alone is no use of a name.
    pub mentions: Vec<Path>,
    pub re_exports: Vec<Path>,
    parent: usize,
    children: BTreeMap<String, usize>,
    items: BTreeSet<String>,
    imports: Vec<(String, Path)>,
}

/// A position in [`Crate::modules`].
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Module(usize),
    ItemIn(usize),
}

/// Gives a file's text by its path in `src`.
type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Crate {
    pub fn load(read: Read) -> Self {
        let mut krate = Self { modules: Vec::new() };
        krate.add_file(&["lib.rs".into()], "", 0, read);
        krate
    }

    pub fn files(&self) -> BTreeSet<&str> {
        self.modules.iter().map(|module| module.file.as_str()).collect()
    }

    fn add_file(&mut self, choices: &[String], folder: &str, parent: usize, read: Read) -> usize {
        let found = choices.iter().find_map(|file| Some((file, read(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("cannot read any of {choices:?}"));
        let parsed = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.add(&parsed.items, file, folder, parent, read)
    }

    /// `folder` holds the files of the module's children.
    fn add(
        &mut self,
        items: &[Item],
        file: &str,
        folder: &str,
        parent: usize,
        read: Read,
    ) -> usize {
        let id = self.modules.len();
        self.modules.push(Module { file: file.into(), parent, ..Module::default() });
        for item in items {
            match item {
                Item::Mod(child) if is_for_tests(&child.attrs) => {}
                Item::Mod(child) => {
                    let inner = format!("{folder}{}/", child.ident);
                    let child_id = match &child.content {
                        Some((_, items)) => self.add(items, file, &inner, id, read),
                        None => self.add_file(&files_of(child, folder), &inner, id, read),
                    };
                    self.modules[id].children.insert(child.ident.to_string(), child_id);
                }
                _ => self.modules[id].note(item),
            }
        }
        id
    }

    /// Empty for a local name, or for one from another crate. A module and a function can share one.
    pub fn resolve(&self, from: usize, path: &[String]) -> Vec<Target> {
        self.follow(from, path, &mut Vec::new())
    }

    /// `open` has the look-ups that are under way, since imports can lead back to themselves.
    fn follow(&self, from: usize, path: &[String], open: &mut Vec<(usize, String)>) -> Vec<Target> {
        let mut targets = vec![Target::Module(from)];
        for name in path {
            let module = targets.iter().find(|target| matches!(target, Target::Module(_)));
            // What follows a type's name is a method or a variant of it.
            let Some(&Target::Module(module)) = module else { break };
            targets = match name.as_str() {
                "crate" => vec![Target::Module(0)],
                "self" => vec![Target::Module(module)],
                "super" => vec![Target::Module(self.modules[module].parent)],
                "*" => vec![Target::Module(module), Target::ItemIn(module)],
                _ => self.look_up(module, name, open),
            };
        }
        targets
    }

    fn look_up(&self, id: usize, name: &str, open: &mut Vec<(usize, String)>) -> Vec<Target> {
        let (module, key) = (&self.modules[id], (id, name.to_owned()));
        let mut targets = Vec::from_iter(module.children.get(name).copied().map(Target::Module));
        targets.extend(module.items.contains(name).then_some(Target::ItemIn(id)));
        if open.contains(&key) {
            return targets;
        }
        open.push(key);
        for (_, path) in module.imports.iter().filter(|(known, _)| known == name) {
            targets.extend(self.follow(id, path, open));
        }
        if targets.is_empty() {
            for (_, glob) in module.imports.iter().filter(|(known, _)| known == "*") {
                let path = [&glob[..glob.len() - 1], &[name.to_owned()]].concat();
                if matches!(self.follow(id, glob, open)[..], [Target::Module(_), ..]) {
                    targets.extend(self.follow(id, &path, open));
                }
            }
        }
        open.pop();
        targets
    }
}

impl Module {
    fn note(&mut self, item: &Item) {
        match item {
            Item::Use(import) if is_for_tests(&import.attrs) => {}
            Item::Use(import) => {
                let imports = paths::imports(&import.tree, &[]);
                let list = match import.vis {
                    Visibility::Inherited => &mut self.mentions,
                    _ => &mut self.re_exports,
                };
                list.extend(imports.iter().map(|(_, path)| path.clone()));
                self.imports.extend(imports);
            }
            _ => {
                self.items.extend(name_of(item).map(ToString::to_string));
                self.mentions.extend(paths::mentioned(item.to_token_stream()));
            }
        }
    }
}

fn name_of(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        // No path leads to an attribute in the crate that defines it.
        Item::Fn(item)
            if item.attrs.iter().any(|it| it.path().is_ident("proc_macro_attribute")) =>
        {
            None
        }
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}

fn is_for_tests(attrs: &[Attribute]) -> bool {
    let mut lists = attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// Where the text of `mod child;` can be.
fn files_of(child: &ItemMod, folder: &str) -> Vec<String> {
    for attr in &child.attrs {
        if let Meta::NameValue(pair) = &attr.meta
            && pair.path.is_ident("path")
            && let Expr::Lit(ExprLit { lit: Lit::Str(file), .. }) = &pair.value
        {
            return vec![format!("{folder}{}", file.value())];
        }
    }
    vec![format!("{folder}{}.rs", child.ident), format!("{folder}{}/mod.rs", child.ident)]
}
