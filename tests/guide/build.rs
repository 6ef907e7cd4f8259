//! Takes the programs out of the guide and the README, as their reader does.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    fs::write(folder.join("guide.rs"), rust_blocks("../../docs/guide.md")?.concat())?;
    let agent = rust_blocks("../../README.md")?.into_iter().find(|block| block.contains("fn main"));
    fs::write(folder.join("readme.rs"), agent.expect("the README should have a program"))
}

fn rust_blocks(page: &str) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={page}");
    let text = fs::read_to_string(page)?;
    Ok(text.split("```").filter_map(|block| block.strip_prefix("rust")).map(Into::into).collect())
}
