//! A coding agent that works on a copy and asks once, for the diff:
//! `cargo run --example coder --features coder -- DIR "task"`.

mod script;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, error::Error, process::ExitCode};

use guarded_tools::{HttpModel, Model, Provider, Question, Session, Step, Update, agent};
use guarded_tools_kit::files::{self, Draft, Folder, Original};
use guarded_tools_kit::sandbox::{self, Sandbox};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: PROVIDER=anthropic|openai|openai-chat|gemini|gemini-interactions|bedrock \
    MODEL=NAME [BASE_URL=URL] coder DIR TASK\n       coder [NEW_DIR]    plays a script on a sample";
const SYSTEM: &str =
    "You are a coding agent. Work in the draft, test your work, and then apply it.";

/// Edits and runs a copy of a project, and applies the diff that its user approves.
#[agent(
    permissions = "read:files, write:draft, execute:draft, write:files, delete:files",
    irreversible = true,
    external_data = true,
    tools(
        files::read_file,
        files::list_files,
        files::search_files,
        files::write_file,
        files::edit_file,
        files::remove_file,
        files::discard_changes,
        sandbox::run_command,
        files::apply_changes
    )
)]
struct Coder(Folder, Sandbox, Original, Draft);

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    eprintln!("coder: {error}");
    ExitCode::FAILURE
}

async fn run() -> Result<()> {
    let (arguments, sample) = (Vec::from_iter(env::args().skip(1)), tempfile::tempdir()?);
    let dir = match &arguments[..] {
        [dir, task] => return work(dir.as_ref(), task, model()?, confirm).await,
        [dir] if !dir.starts_with('-') => PathBuf::from(dir),
        [] => sample.path().join("slug"),
        _ => return Err(USAGE.into()),
    };
    script::check_out(&dir).map_err(|error| format!("{}: {error}\n{USAGE}", dir.display()))?;
    work(&dir, script::TASK, script::model(), confirm).await
}

fn model() -> Result<HttpModel> {
    let provider = match env::var("PROVIDER").as_deref() {
        Ok("anthropic") => Provider::Anthropic,
        Ok("openai") => Provider::OpenAiResponses,
        Ok("openai-chat") => Provider::OpenAiChat,
        Ok("gemini") => Provider::Gemini,
        Ok("gemini-interactions") => Provider::GeminiInteractions,
        Ok("bedrock") => Provider::Bedrock,
        _ => return Err(USAGE.into()),
    };
    let model = HttpModel::new(provider, env::var("MODEL").or(Err(USAGE))?);
    Ok(if let Ok(url) = env::var("BASE_URL") { model.base_url(url) } else { model })
}

async fn work(
    dir: &Path,
    task: &str,
    model: impl Model,
    mut ask: impl FnMut(&Question) -> io::Result<bool>,
) -> Result<()> {
    let state = tempfile::tempdir()?;
    let draft = Draft::open(dir, state.path())?;
    let sandbox = Sandbox::builder(&draft).rust_toolchain().build()?;
    let coder = Coder(draft.folder(), sandbox, draft.original(), draft);
    let chat = Session::builder(coder).conversation(model).system(SYSTEM).on_update(show).build();

    let mut step = chat.send(task).await?;
    while let Step::Question(question) = &step {
        let decision = if ask(question)? { question.approve() } else { question.decline() };
        step = chat.decide(question.id(), decision).await?;
    }
    println!("\n{step}");
    Ok(())
}

fn show(update: Update) {
    if let Update::CallStarted(call) = update {
        println!("> {}", call.tool());
    }
}

fn confirm(question: &Question) -> io::Result<bool> {
    print!("\n{question}\nApply? [y/N] ");
    io::stdout().flush()?;
    Ok(io::stdin().lines().next().transpose()?.is_some_and(|line| line.trim() == "y"))
}
