//! A small crate with a bug, and a model that mends it.

use std::{fs, io, path::Path};

use guarded_tools::{Provider, ScriptedModel};
use serde_json::json;

pub const TASK: &str = "Make the tests pass.";
const MANIFEST: &str = "[package]\nname = \"slug\"\nedition = \"2024\"\n\n[lib]\ndoctest = false\n";
const BUG: &str = r#"title.to_lowercase().replace(' ', "-")"#;
const FIX: &str = r#"let words = title.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()"#;
const TEST: &str = r#"assert_eq!(slug("Hello, world!"), "hello-world");"#;

pub fn check_out(dir: &Path) -> io::Result<()> {
    fs::create_dir(dir)?;
    fs::create_dir(dir.join("src"))?;
    fs::write(dir.join("Cargo.toml"), MANIFEST)?;
    fs::write(dir.join(".gitignore"), "/target\n/Cargo.lock\n")?;
    let test = format!("#[test]\nfn drops_punctuation() {{\n    {TEST}\n}}\n");
    let slug = format!("pub fn slug(title: &str) -> String {{\n    {BUG}\n}}\n");
    fs::write(dir.join("src/lib.rs"), format!("{slug}\n{test}"))
}

pub fn model() -> ScriptedModel {
    ScriptedModel::new(Provider::Anthropic)
        .call("list_files", json!({}))
        .call("run_command", json!({"command": "cargo test"}))
        .call("search_files", json!({"pattern": "fn slug", "glob": "*.rs"}))
        .call("read_file", json!({"path": "src/lib.rs"}))
        .call("edit_file", json!({"path": "src/lib.rs", "old": BUG, "new": FIX}))
        .call("write_file", json!({"path": "NEWS.md", "content": "A slug has no punctuation.\n"}))
        .call("run_command", json!({"command": "cargo test"}))
        .call("apply_changes", json!({}))
        .say("`slug` kept punctuation. With my change it drops that, and the test passes.")
}
