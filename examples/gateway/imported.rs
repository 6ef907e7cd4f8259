// Written by `cargo guarded-tools import`, for you to review, edit and commit. The model sees
// only this text, whatever the server lists later. Check these first:
//
// 1. Delete each tool and argument that the agent can do without. To fix an argument's value,
//    delete the parameter and write the value in its `.arg(…)`.
// 2. Read each `description`. The server's author wrote it, and the model will follow it. An
//    escape such as `\u{200b}` is a character that you would not have seen.
// 3. `read` and `write` are the server's own word, and such a tool can run with no
//    question. Is each one true?
// 4. Mark as a `destination` each argument that chooses who receives data or what is fetched.
//    The marks below are guesses.
// 5. Tighten the bounds, above all where an argument is `open` or a rule is left to the server.
//
// An agent with all of these tools:
//
//     #[agent(
//         permissions = "read:files, execute:files",
//         irreversible = true,
//         external_data = true,
//         tools(
//             files.list_files,
//             files.read_file,
//             files.read_image,
//             files.search_files,
//             files.write_file,
//             files.apply_changes,
//         )
//     )]
//     struct Assistant {
//         files: Files,
//     }

use guarded_tools::{ToolError, mcp, tool, toolset};

/// Tools that forward to an MCP server.
#[derive(Clone, Debug)]
pub struct Files {
    client: mcp::Client,
}

impl Files {
    /// `client` is connected to the server that these tools were imported from.
    pub fn new(client: mcp::Client) -> Self {
        Self { client }
    }
}

#[toolset(imported = true, ambient = "network, process")]
impl Files {
    #[tool(
        description = "List files and folders at every depth: up to 500, those nearest the top \
            first. Ignored files,\n\
            secrets and .git are left out.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn list_files(
        &self,
        #[arg(max_len = 4096, description = "The folder to list. The default is the top one.")]
        path: Option<String>,
        #[arg(
            max_len = 500,
            description = "Only what matches, such as *.rs or src/**/*.{ts,tsx}."
        )]
        glob: Option<String>,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("list_files").arg("path", path).arg("glob", glob).send().await
    }

    #[tool(
        description = "Read a text file, with numbered lines: up to 2,000 lines or 100 KB at a \
            time. A last line in\n\
            brackets says how to get more.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn read_file(
        &self,
        #[arg(max_len = 4096, description = "Relative to the folder, such as src/main.rs.")]
        path: String,
        #[arg(description = "The number of the first line to read. The default is 1.")]
        offset: Option<u32>,
        #[arg(
            min = 1,
            max = 4_294_967_295,
            description = "How many lines to \
                read."
        )]
        limit: Option<u64>,
    ) -> Result<mcp::Output, ToolError> {
        self.client
            .call("read_file")
            .arg("path", path)
            .arg("offset", offset)
            .arg("limit", limit)
            .send()
            .await
    }

    #[tool(
        description = "Look at a PNG, JPEG, GIF or WebP image of up to 8 MiB.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn read_image(
        &self,
        #[arg(max_len = 4096, description = "Relative to the folder, such as photos/cat.png.")]
        path: String,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("read_image").arg("path", path).send().await
    }

    #[tool(
        description = "Search text files for a regular expression. Gives up to 200 lines, as \
            path:number:text. Ignored\n\
            files, secrets and .git are left out.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn search_files(
        &self,
        #[arg(
            min_len = 1,
            max_len = 1000,
            description = "A regular expression within one line, as for ripgrep. Start it with \
                (?i) to ignore case."
        )]
        pattern: String,
        #[arg(
            max_len = 4096,
            description = "The folder or file to search. The default is the top folder."
        )]
        path: Option<String>,
        #[arg(
            max_len = 500,
            description = "Only files that match, such as *.rs or src/**/*.{ts,tsx}."
        )]
        glob: Option<String>,
    ) -> Result<mcp::Output, ToolError> {
        self.client
            .call("search_files")
            .arg("pattern", pattern)
            .arg("path", path)
            .arg("glob", glob)
            .send()
            .await
    }

    #[tool(
        description = "Create a text file in the draft, with any missing folders, or replace all \
            of its text. The\n\
            user's files change only with apply_changes.",
        permissions = "execute:files",
        irreversible = true,
        external_data = true
    )]
    pub async fn write_file(
        &self,
        #[arg(max_len = 4096, description = "Relative to the folder, such as src/main.rs.")]
        path: String,
        #[arg(max_len = 1_000_000, description = "The whole new text.")] content: String,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("write_file").arg("path", path).arg("content", content).send().await
    }

    #[tool(
        description = "Apply all of the draft's changes to the user's files. The user is shown \
            the diff and asked, so\n\
            call this once, when the work is done. Empty folders are not applied, nor is any \
            change of mode\n\
            but the executable bit.",
        permissions = "execute:files",
        irreversible = true,
        external_data = true
    )]
    pub async fn apply_changes(&self) -> Result<mcp::Output, ToolError> {
        self.client.call("apply_changes").send().await
    }
}
