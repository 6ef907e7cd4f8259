use guarded_tools::{agent, input, tool};

#[input]
#[derive(PartialEq, Eq, Hash)]
struct Job {
    #[arg(default = std::process::id())]
    process: u32,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_jobs: Vec<Job>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
