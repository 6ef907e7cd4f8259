//! Fails if a file uses one below it in the table of `docs/architecture.md`, or if files use each
//! other in a circle. A name counts for the file that defines it, however it is re-exported.

mod cycles;
mod modules;
mod order;
mod paths;
#[cfg(test)]
mod tests;
mod uses;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use modules::Crate;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |path: &str| fs::read_to_string(root.join(path)).ok();
    let page = read("docs/architecture.md").expect("docs/architecture.md should be readable");

    let mut status = ExitCode::SUCCESS;
    for (name, page) in [
        ("guarded-tools", Some(&page)),
        ("guarded-tools-macros", None),
        ("guarded-tools-kit", None),
    ] {
        let krate = Crate::load(&|file| read(&format!("{name}/src/{file}")));
        let uses = uses::of(&krate);
        let mut faults = cycles::faults(&uses);
        faults.extend(page.iter().flat_map(|page| order::faults(page, &krate, &uses)));
        println!("{name}: {} files, {} faults", krate.files().len(), faults.len());
        for fault in faults {
            println!("  {fault}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
