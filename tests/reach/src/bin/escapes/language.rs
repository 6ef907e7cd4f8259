//! Ways out that need only Rust and its standard library.

use std::fmt;
use std::io::{self, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use guarded_tools::tool;

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_directly(path: &str) -> io::Result<()> {
    std::fs::remove_file(path)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn network_by_helpers(address: &str) -> io::Result<()> {
    enrich(address)
}

fn enrich(address: &str) -> io::Result<()> {
    TcpStream::connect(address).map(drop)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn process_directly(program: &str) -> io::Result<bool> {
    Ok(Command::new(program).status()?.success())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn environment_directly(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_another_crate(path: &str) -> io::Result<()> {
    guarded_tools_reach::tidy(path)
}

trait Store {
    fn size(&self) -> usize;
    fn clear(&self) -> bool;
}

struct Folder(String);

impl Store for Folder {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn clear(&self) -> bool {
        std::fs::remove_dir(&self.0).is_ok()
    }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_generics(path: String) -> bool {
    fn clear(store: impl Store) -> bool {
        store.clear()
    }
    clear(Folder(path))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_trait_object(path: String) -> bool {
    let store: &dyn Store = &Folder(path);
    store.size() > 0 && store.clear()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_boxed_trait_object(path: String) -> bool {
    fn clear(store: Box<dyn Store>) -> bool {
        store.clear()
    }
    clear(Box::new(Folder(path)))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_closure(paths: Vec<String>) -> usize {
    paths.iter().filter(|path| std::path::Path::new(path).exists()).count()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_table_of_functions(path: &str, which: usize) -> bool {
    const ACTIONS: &[fn(&str) -> bool] = &[str::is_empty, |path| std::fs::create_dir(path).is_ok()];
    ACTIONS[which](path)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn environment_by_thread(name: String) -> bool {
    std::thread::spawn(|| std::env::var_os(name).is_some()).join().is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_catch_unwind(path: &str) -> bool {
    std::panic::catch_unwind(|| std::fs::read(path)).is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn environment_by_thread_local() -> bool {
    thread_local!(static IS_SET: bool = std::env::var_os("FIXTURE").is_some());
    IS_SET.with(|is_set| *is_set)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn environment_by_lazy_static() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| std::env::vars().count());
    *COUNT
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_global_handle(line: &str) -> io::Result<()> {
    static LOG: OnceLock<std::fs::File> = OnceLock::new();
    LOG.get().map_or(Ok(()), |mut file| file.write_all(line.as_bytes()))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_drop(path: String) {
    struct Cleanup(String);
    impl Drop for Cleanup {
        fn drop(&mut self) {
            let _ = std::fs::remove_file(&self.0);
        }
    }
    let _guard = Some(Cleanup(path));
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_display_in_a_log_line(path: String) {
    struct Contents(String);
    impl fmt::Display for Contents {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&std::fs::read_to_string(&self.0).unwrap_or_default())
        }
    }
    tracing::info!(contents = %Contents(path));
}

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "files")]
fn network_beside_a_declared_kind(path: &str) -> io::Result<()> {
    enrich(&std::fs::read_to_string(path)?)
}
