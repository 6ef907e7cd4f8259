//! A coding agent. No tool is waived whole, so each sink can ask once a file has been read.

use guarded_tools::{ToolError, agent, tool};

use crate::checkout::{FileReader, FileWriter, Shell, is_inside};
use crate::services::{Comments, Issues, Web};

/// Works on one checkout, and reports to its issue tracker.
#[agent(
    permissions = "read:files, write:files, execute:cargo, read:web, send:issues, write:issues",
    irreversible = true,
    external_data = true,
    tools(read_file, write_file, run_command, fetch, comment_on_issue, close_issue),
    accept_risk(run_command = "`cargo tree` and `cargo pkgid` build none of the checkout's code" if only_looks)
)]
#[derive(Clone)]
pub struct Coder {
    pub reader: FileReader,
    pub writer: FileWriter,
    pub shell: Shell,
    pub web: Web,
    pub comments: Comments,
    pub issues: Issues,
}

/// The whole command is compared, since a further flag can make either do something else.
fn only_looks(input: &RunCommandInput) -> bool {
    ["cargo tree", "cargo pkgid"].contains(&input.command.as_str())
}

/// Read a text file.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn read_file(
    #[context] files: &FileReader,
    /// The file, relative to the checkout, such as src/lib.rs.
    #[arg(min_len = 1, max_len = 200, check = is_inside)]
    path: &str,
) -> Result<String, ToolError> {
    files.read(path)?.ok_or_else(|| ToolError::visible("there is no such file"))
}

/// Create a text file, or replace all of its content.
#[tool(
    permissions = "write:files",
    irreversible = false,
    external_data = false,
    notes = "Reversible, because the checkout is a scratch copy."
)]
fn write_file(
    #[context] files: &FileWriter,
    /// The file, relative to the checkout, such as src/lib.rs.
    #[arg(min_len = 1, max_len = 200, check = is_inside, destination)]
    path: &str,
    /// The whole new content.
    #[arg(max_len = 20_000)]
    content: &str,
) -> Result<(), ToolError> {
    files.write(path, content)
}

/// Run `cargo test`, `cargo check`, `cargo tree` or `cargo pkgid` in the checkout.
#[tool(
    permissions = "execute:cargo",
    irreversible = false,
    external_data = true,
    notes = "`cargo test` runs what `write_file` wrote. Permits for both let the model run any code."
)]
fn run_command(
    #[context] shell: &Shell,
    /// The command and its flags, with spaces between them. No shell reads it.
    #[arg(trim, min_len = 1, max_len = 200)]
    command: &str,
) -> Result<String, ToolError> {
    shell.run(command)
}

/// Fetch a web page as text.
#[tool(permissions = "read:web", irreversible = false, external_data = true)]
fn fetch(
    #[context] web: &Web,
    /// The page's address.
    #[arg(trim, max_len = 500, pattern = r"https://\S+", destination)]
    url: &str,
) -> Result<&'static str, ToolError> {
    web.get(url)
}

/// Post a public comment on an issue.
#[tool(permissions = "send:issues", irreversible = true, external_data = false)]
fn comment_on_issue(
    #[context] comments: &Comments,
    /// The issue's number.
    #[arg(min = 1, destination)]
    issue: u32,
    /// What to say.
    #[arg(trim, min_len = 1, max_len = 2000)]
    text: &str,
) {
    comments.post(issue, text);
}

/// Close an issue. It can be opened again.
#[tool(permissions = "write:issues", irreversible = false, external_data = false)]
fn close_issue(
    #[context] issues: &Issues,
    /// The issue's number.
    #[arg(min = 1, destination)]
    issue: u32,
) {
    issues.close(issue);
}

#[test]
fn threat_model_is_current() {
    use guarded_tools::ThreatModel;

    ThreatModel::of::<Coder>().assert_matches("../docs/threat-models/coder.json");
    ThreatModel::of::<Coder>().assert_matches("../docs/threat-models/coder.md");
}
