fn main() {
    println!("cargo::rerun-if-changed=src/dispatch.c");
    cc::Build::new().file("src/dispatch.c").warnings_into_errors(true).compile("dispatch");
}
