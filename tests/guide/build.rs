//! Joins the guide's Rust blocks into one file, as its reader does.

use std::path::Path;
use std::{env, fs, io};

const GUIDE: &str = "../../docs/guide.md";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE)?;
    let program: String =
        guide.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    let folder = env::var_os("OUT_DIR").expect("cargo sets this");
    fs::write(Path::new(&folder).join("guide.rs"), program)
}
