//! `.ci/steps/import.sh` imports modules into a folder and names it in `IMPORTED`. Without that,
//! the targets in `modules` are empty.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(imported)");
    println!("cargo::rerun-if-env-changed=IMPORTED");
    if std::env::var_os("IMPORTED").is_some() {
        println!("cargo::rustc-cfg=imported");
    }
}
