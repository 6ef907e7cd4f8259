use guarded_tools::{agent, input, tool};

#[input]
struct Url(String);

#[input]
enum Page {
    Home,
    Other { url: Url },
}

#[input]
struct Batch {
    pages: Option<Vec<Page>>,
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
fn read_inbox() {}

#[tool(permissions = "read:web", irreversible = false, external_data = false)]
fn prefetch(_batch: Batch) {}

#[agent(permissions = "read", external_data = true, autonomous = true, tools(read_inbox, prefetch))]
struct Nightly;

fn main() {}
