//! The paths that code mentions.

use proc_macro2::{TokenStream, TokenTree};
use syn::UseTree;

/// A path's segments. The last of a glob is `*`.
pub type Path = Vec<String>;

/// Each name that a `use` brings in, with its path.
pub fn imports(tree: &UseTree, prefix: &[String]) -> Vec<(String, Path)> {
    let path = |last: &dyn ToString| [prefix, &[last.to_string()]].concat();
    match tree {
        UseTree::Path(inner) => imports(&inner.tree, &path(&inner.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|it| imports(it, prefix)).collect(),
        UseTree::Glob(_) => vec![("*".into(), path(&"*"))],
        UseTree::Rename(it) => vec![(it.rename.to_string(), path(&it.ident))],
        UseTree::Name(it) if it.ident == "self" => {
            vec![(prefix.last().cloned().unwrap_or_default(), path(&it.ident))]
        }
        UseTree::Name(it) => vec![(it.ident.to_string(), path(&it.ident))],
    }
}

/// It reads tokens and no syntax tree, so that it sees into macros and their arguments too.
pub fn mentioned(code: TokenStream) -> Vec<Path> {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let is = |at: usize, mark| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == mark);
    let (mut paths, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let is_member = at > 0 && is(at - 1, '.') && !(at > 1 && is(at - 2, '.'));
        at += 1;
        match token {
            TokenTree::Group(group) => paths.extend(mentioned(group.stream())),
            TokenTree::Ident(word) if word == "use" => {
                let end = (at..tokens.len()).find(|&end| is(end, ';')).unwrap_or(at);
                if let Ok(tree) = syn::parse2(tokens[at..end].iter().cloned().collect()) {
                    paths.extend(imports(&tree, &[]).into_iter().map(|(_, path)| path));
                    at = end;
                }
            }
            TokenTree::Ident(first) if !is_member => {
                let mut path = vec![first.to_string()];
                while is(at, ':')
                    && is(at + 1, ':')
                    && let Some(TokenTree::Ident(next)) = tokens.get(at + 2)
                {
                    path.push(next.to_string());
                    at += 3;
                }
                paths.push(path);
            }
            _ => {}
        }
    }
    paths
}
