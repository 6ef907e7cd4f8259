//! Which file uses which.

use std::collections::BTreeMap;

use crate::modules::{Crate, Target};

/// For each file, the files that it uses, each with one path by which it does.
pub type Graph<'a> = BTreeMap<&'a str, BTreeMap<&'a str, String>>;

#[derive(Default)]
pub struct Uses<'a> {
    pub in_code: Graph<'a>,
    /// These make no cycle, so that a folder's files can use what its `mod.rs` defines.
    pub re_exported: Graph<'a>,
}

pub fn of(krate: &Crate) -> Uses<'_> {
    let mut uses = Uses::default();
    for (id, module) in krate.modules.iter().enumerate() {
        let lists =
            [(&module.mentions, &mut uses.in_code), (&module.re_exports, &mut uses.re_exported)];
        for (paths, graph) in lists {
            for path in paths {
                for target in krate.resolve(id, path) {
                    if let Target::ItemIn(home) = target
                        && let home = &krate.modules[home].file
                        && *home != module.file
                    {
                        let used = graph.entry(&module.file).or_default();
                        used.entry(home).or_insert_with(|| path.join("::"));
                    }
                }
            }
        }
    }
    uses
}
