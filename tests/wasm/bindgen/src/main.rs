//! `bindgen MODULE FOLDER` writes Node's bindings for a WebAssembly module.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().collect();
    let [_, module, folder] = &args[..] else { return Err("usage: bindgen MODULE FOLDER".into()) };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .nodejs(true)?
        .generate(folder)?)
}
