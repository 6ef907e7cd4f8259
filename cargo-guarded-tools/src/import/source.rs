//! Where a listing comes from.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use guarded_tools::__private::list_tools;
use guarded_tools::mcp::Client;

use super::listing::Listing;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["file", "url", "command"]))]
pub struct Source {
    /// Read a saved listing: the result of `tools/list`, its JSON-RPC reply, or the array of tools
    #[arg(long)]
    file: Option<PathBuf>,
    /// Ask a server over Streamable HTTP
    #[arg(long)]
    url: Option<String>,
    /// Send this header with --url, such as "Authorization: Bearer $TOKEN"
    #[arg(long, value_name = "NAME: VALUE", conflicts_with_all = ["file", "command"])]
    header: Vec<String>,
    /// Give the command this variable, which otherwise gets only PATH and HOME
    #[arg(long, value_name = "NAME[=VALUE]", conflicts_with_all = ["file", "url"])]
    env: Vec<String>,
    /// Start this server, and ask it over stdio
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Source {
    pub fn fetch(&self) -> Result<Listing> {
        if let Some(path) = &self.file {
            return Listing::read(path);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let client = match &self.url {
                Some(url) => Client::connect_with_headers(url, self.headers()?).await?,
                None => Client::spawn(self.command()?).await?,
            };
            let tools = list_tools(&client).await;
            client.close().await;
            Listing::new(tools?)
        })
    }

    fn headers(&self) -> Result<Vec<(&str, &str)>> {
        let headers = self.header.iter().map(|header| header.split_once(':'));
        headers.collect::<Option<_>>().context("write --header as \"Name: value\"")
    }

    fn command(&self) -> Result<Command> {
        let (program, arguments) = self.command.split_first().context("no command follows `--`")?;
        let mut command = Command::new(program);
        command.args(arguments);
        for variable in &self.env {
            match variable.split_once('=') {
                Some((name, value)) => command.env(name, value),
                None => {
                    let value = std::env::var_os(variable);
                    ensure!(value.is_some(), "--env names `{variable}`, which is not set");
                    command.envs(value.map(|value| (variable, value)))
                }
            };
        }
        Ok(command)
    }
}
