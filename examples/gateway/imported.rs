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
//             files.list_directory,
//             files.read_file,
//             files.read_image,
//             files.search,
//             files.write_file,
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
        description = "List a directory, sorted by name, 500 entries at a time.",
        permissions = "read:files",
        irreversible = false,
        external_data = true,
        preview = mcp::server_defaults
    )]
    pub async fn list_directory(
        &self,
        #[arg(
            max_len = 4096,
            description = "The directory, relative to the folder. The default is the folder \
                itself."
        )]
        path: Option<String>,
        #[arg(description = "How many entries to skip: the `next_offset` of the previous page.\n\
                Default: 0.")]
        offset: Option<u32>,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("list_directory").arg("path", path).arg("offset", offset).send().await
    }

    #[tool(
        description = "Read a UTF-8 text file, 64 KiB at a time. If there is more, a last line in \
            brackets says so.",
        permissions = "read:files",
        irreversible = false,
        external_data = true,
        preview = mcp::server_defaults
    )]
    pub async fn read_file(
        &self,
        #[arg(
            max_len = 4096,
            description = "The file, relative to the folder, such as notes/todo.md."
        )]
        path: String,
        #[arg(description = "The byte to start at.\nDefault: 0.")] offset: Option<u64>,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("read_file").arg("path", path).arg("offset", offset).send().await
    }

    #[tool(
        description = "Look at a PNG, JPEG, GIF or WebP image of up to 8 MiB.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn read_image(
        &self,
        #[arg(
            max_len = 4096,
            description = "The image, relative to the folder, such as photos/cat.png."
        )]
        path: String,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("read_image").arg("path", path).send().await
    }

    #[tool(
        description = "Find text in file names and UTF-8 files, ignoring case. Gives up to 100 \
            matches, each line with\n\
            its offset for read_file. Does not follow links or enter .git.",
        permissions = "read:files",
        irreversible = false,
        external_data = true
    )]
    pub async fn search(
        &self,
        #[arg(
            min_len = 1,
            max_len = 200,
            description = "Plain text within one line, not a pattern."
        )]
        query: String,
        #[arg(
            max_len = 4096,
            description = "The directory or file to search. The default is the whole folder."
        )]
        path: Option<String>,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("search").arg("query", query).arg("path", path).send().await
    }

    #[tool(
        description = "Create a text file, with any missing directories, or replace all of its \
            content.",
        permissions = "execute:files",
        irreversible = true,
        external_data = true
    )]
    pub async fn write_file(
        &self,
        #[arg(
            max_len = 4096,
            description = "The file, relative to the folder, such as notes/todo.md."
        )]
        path: String,
        #[arg(max_len = 1_000_000, description = "The whole new content.")] content: String,
    ) -> Result<mcp::Output, ToolError> {
        self.client.call("write_file").arg("path", path).arg("content", content).send().await
    }
}
