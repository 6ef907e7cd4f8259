//! A coding agent that works on a copy and asks once, for the diff:
//! `cargo run --example coder --features coder -- DIR "task"`.

mod script;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, error::Error, process::ExitCode};

use guarded_tools::{Conversation, HttpModel, Model, Provider, Question, Session, Step};
use guarded_tools::{Update, agent, reveal};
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
    ask: impl FnMut(&Question) -> io::Result<bool>,
) -> Result<()> {
    let state = tempfile::tempdir()?;
    let draft = Draft::open(dir, state.path())?;
    let copy = draft.path().display().to_string();
    println!("The draft is in {copy}");
    let sandbox = Sandbox::builder(&draft).rust_toolchain().build()?;
    let coder = Coder(draft.folder(), sandbox, draft.original(), draft.clone());
    let chat = Session::builder(coder).conversation(model).system(SYSTEM).on_update(show).build();

    let ended = converse(&chat, task, ask).await;
    if matches!(ended, Ok(Ending::Declined)) {
        println!("The changes that you declined were not applied.");
    } else if draft.has_changes().unwrap_or(true) {
        let _kept = state.keep();
        let cause = ended.err().map(|error| format!("{error}\n")).unwrap_or_default();
        return Err(format!("{cause}Changes were not applied. They are in {copy}").into());
    }
    ended.map(drop)
}

enum Ending {
    Answered,
    /// The user declined the last diff.
    Declined,
}

async fn converse(
    chat: &Conversation,
    task: &str,
    mut ask: impl FnMut(&Question) -> io::Result<bool>,
) -> Result<Ending> {
    let (mut step, mut is_approved) = (chat.send(task).await?, true);
    while let Step::Question(question) = &step {
        is_approved = ask(question)?;
        let decision = if is_approved { question.approve() } else { question.decline() };
        step = chat.decide(question.id(), decision).await?;
    }
    let Step::Answer(answer) = &step else { return Err(step.to_string().into()) };
    println!("\n{}", answer.text());
    Ok(if is_approved { Ending::Answered } else { Ending::Declined })
}

fn show(update: Update) {
    match update {
        Update::CallStarted(call) => println!("> {}", call.tool()),
        Update::CallEnded(call) if let Some(reason) = call.reason() => {
            println!("  {} ended with {reason}", reveal(call.tool()));
        }
        _ => {}
    }
}

fn confirm(question: &Question) -> io::Result<bool> {
    print!("\n{question}\nApply? [y/N] ");
    io::stdout().flush()?;
    let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(&*line.trim().to_lowercase(), "y" | "yes"))
}
