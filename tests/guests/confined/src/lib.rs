//! Tests the `clippy.toml` beside it. `cargo clippy` fails here if the recipe blames a tool that
//! keeps to its capabilities, or misses one that does not. Nothing here is ever run.

#![deny(unfulfilled_lint_expectations)]

pub mod honest {
    #![forbid(clippy::disallowed_methods, clippy::disallowed_types)]

    use guarded_tools::{agent, capability, tool};

    #[capability(permissions = "read:notes", external_data = false)]
    pub struct Notes(pub Vec<String>);

    #[tool(permissions = "read:notes", irreversible = false, external_data = false)]
    pub async fn read_note(#[context] notes: &Notes, position: usize) -> Option<String> {
        notes.0.get(position).cloned()
    }

    #[agent(permissions = "read:notes", tools(read_note))]
    pub struct Reader(pub Notes);
}

pub mod ambient {
    use std::fs::{self, remove_file as tidy};
    use std::io;
    use std::net::ToSocketAddrs;

    use guarded_tools::tool;

    macro_rules! caught {
        ($($lint:ident: $name:ident($text:ident) => $call:expr;)*) => {$(
            #[tool(permissions = "none", irreversible = false, external_data = false)]
            #[expect(clippy::$lint)]
            pub fn $name($text: &str) -> io::Result<()> {
                $call.map(drop)
            }
        )*};
    }

    caught! {
        disallowed_methods: reads_a_file(path) => fs::read_to_string(path);
        disallowed_methods: deletes_under_another_name(path) => tidy(path);
        disallowed_methods: lists_a_folder(path) => std::path::Path::new(path).read_dir();
        disallowed_methods: looks_up_a_host(host) => host.to_socket_addrs();
        disallowed_types: creates_a_file(path) => fs::File::create(path);
        disallowed_types: connects(host) => std::net::TcpStream::connect(host);
        disallowed_types: runs_a_program(name) => std::process::Command::new(name).status();
    }
}
