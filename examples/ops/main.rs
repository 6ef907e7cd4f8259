//! An operations assistant with the whole kit, whose incidents survive a restart:
//! `cargo run --example ops --features ops -- [DIR [PORT]]`. It prints the commands that drive it.

mod script;
#[cfg(test)]
mod tests;

use std::{env, fs::File, io, io::Write, path::PathBuf, sync::Arc};

use axum::extract::{Path, Request, State};
use axum::{Router, http::StatusCode, middleware, routing::post};
use guarded_tools::{Conversation, ErrorKind, Session, SqliteStore, Step, agent, capability, tool};
use guarded_tools_kit::files::{self, Draft, Folder, Original};
use guarded_tools_kit::{sandbox, sandbox::Sandbox, sql, web};
use sqlx::{SqlitePool, sqlite::SqliteConnectOptions};
use subtle::ConstantTimeEq;

/// A file that stands in for a mail server.
#[capability(permissions = "send:mail", irreversible = true, external_data = false)]
struct Outbox(PathBuf);

impl Outbox {
    fn send(&self, to: &str, text: &str) -> io::Result<()> {
        writeln!(File::options().create(true).append(true).open(&self.0)?, "To: {to}\n\n{text}\n")
    }
}

/// Mail the report of an incident to a colleague at example.com.
#[tool(permissions = "send:mail", irreversible = true, external_data = false, authorize = is_ours)]
fn mail_report(
    #[context] outbox: &Outbox,
    #[arg(destination, trim, max_len = 254, pattern = r"[\w.+-]+@[\w.-]+")] to: &str,
    #[arg(max_len = 4000)] text: &str,
) -> io::Result<()> {
    outbox.send(to, text)
}

fn is_ours(_: &Outbox, mail: &MailReportInput) -> bool {
    mail.to.to_lowercase().ends_with("@example.com")
}

/// Looks into an incident, mends the service's files in a draft, and reports.
#[rustfmt::skip]
#[agent(
    permissions = "read:files, read:sql, read:web, write:draft, execute:draft, write:files, delete:files, send:mail",
    irreversible = true, external_data = true,
    tools(files::read_file, files::list_files, files::search_files, files::edit_file, files::apply_changes,
          sandbox::run_command, sql::list_tables, sql::query, web::fetch, mail_report)
)]
struct Ops(Folder, Sandbox, Original, Draft, sql::Reader, web::Client, Outbox);

type App = State<Arc<(PathBuf, SqliteStore, sql::Reader, web::Client)>>;
type Reply<T = String> = Result<T, (StatusCode, String)>;

/// Nothing of an incident stays in memory: its history is in the store, and its draft on disk.
async fn incident(State(app): App, id: u32, may_be_new: bool) -> Reply<Conversation> {
    let ((dir, store, reader, client), id) = ((*app).clone(), id.to_string());
    let is_new = guarded_tools::Store::load(&store, &id).await.map_err(failed)?.is_none();
    if is_new && !may_be_new {
        return Err((StatusCode::NOT_FOUND, "There is no such incident.\n".into()));
    }
    let agent = tokio::task::block_in_place(|| -> io::Result<Ops> {
        let draft = Draft::open(dir.join("service"), dir.join(format!("drafts/{id}")))?;
        let (sandbox, outbox) = (Sandbox::new(&draft)?, Outbox(dir.join("outbox.txt")));
        Ok(Ops(draft.folder(), sandbox, draft.original(), draft, reader, client, outbox))
    });
    let chat = Session::builder(agent.map_err(failed)?).conversation(script::model());
    let chat = chat.system(script::SYSTEM);
    if is_new { chat.create(store, id).await } else { chat.open(store, id).await }.map_err(failed)
}

async fn start(app: App, Path(id): Path<u32>, text: String) -> Reply {
    let chat = incident(app, id, true).await?;
    if !chat.messages().await.map_err(failed)?.is_empty() {
        return Err((StatusCode::CONFLICT, format!("It has begun. POST /incidents/{id}/resume\n")));
    }
    show(id, &chat, chat.send(&text).await).await
}

async fn resume(app: App, Path(id): Path<u32>) -> Reply {
    let chat = incident(app, id, false).await?;
    show(id, &chat, chat.resume().await).await
}

async fn decide(app: App, Path((id, question, verb)): Path<(u32, String, String)>) -> Reply {
    let chat = incident(app, id, false).await?;
    let decision = match (chat.step().await.map_err(failed)?, &*verb) {
        (Some(Step::Question(open)), "approve") if open.id() == question => open.approve(),
        (Some(Step::Question(open)), "decline") if open.id() == question => open.decline(),
        _ => return Err((StatusCode::CONFLICT, "Approve or decline the open question.\n".into())),
    };
    show(id, &chat, chat.decide(&question, decision.by("on-call")).await).await
}

/// A question's text has its evidence. The model cannot be relied on to report a call that failed.
async fn show(id: u32, chat: &Conversation, step: Result<Step, guarded_tools::Error>) -> Reply {
    let (step, mut text) = (step.map_err(failed)?, String::new());
    for message in chat.messages().await.map_err(failed)? {
        let guarded_tools::Message::Model { calls, .. } = message else { continue };
        for call in calls.iter().filter(|call| !call.decisions.is_empty()) {
            let reason = call.result.as_ref().and_then(|result| result.reason);
            text.extend(reason.map(|reason| format!("`{}` ended with {reason}.\n", call.tool)));
        }
    }
    let Step::Question(open) = &step else { return Ok(format!("{text}{step}\n")) };
    Ok(format!("{text}{open}\n\nPOST /incidents/{id}/{}/approve or …/decline\n", open.id()))
}

fn failed(error: impl Into<axum::BoxError>) -> (StatusCode, String) {
    let error = error.into();
    let status = match error.downcast_ref().map(guarded_tools::Error::kind) {
        Some(ErrorKind::EmptyMessage) => StatusCode::BAD_REQUEST,
        Some(ErrorKind::SessionExists | ErrorKind::AlreadyDecided) => StatusCode::CONFLICT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, format!("{error}\n"))
}

async fn app(dir: PathBuf, runbooks: &str, token: &str) -> anyhow::Result<Router> {
    let file = SqliteConnectOptions::new().filename(dir.join("incidents.db"));
    let pool = SqlitePool::connect_with(file.create_if_missing(true)).await?;
    let tables = sql::Options::new().tables(["deploys"]).columns("requests", ["minute", "status"]);
    let reader = tables.sqlite(dir.join("metrics.db")).await?;
    let client = web::Client::default().allow_private(runbooks)?;
    // A browser never adds this header by itself, so no web page can decide.
    let expected = format!("Bearer {token}");
    let gate = middleware::map_request(move |request: Request| {
        let sent = request.headers().get("authorization");
        let is_known = sent.is_some_and(|sent| sent.as_bytes().ct_eq(expected.as_bytes()).into());
        async move { is_known.then_some(request).ok_or((StatusCode::UNAUTHORIZED, "Bad token.\n")) }
    });
    Ok(Router::new()
        .route("/incidents/{id}", post(start))
        .route("/incidents/{id}/resume", post(resume))
        .route("/incidents/{id}/{question}/{verb}", post(decide))
        .layer(gate)
        .with_state(Arc::new((dir, SqliteStore::new(pool).await?, reader, client))))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let dir = PathBuf::from(env::args().nth(1).unwrap_or("ops-demo".into()));
    let port = env::args().nth(2).unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    let (runbooks, token) = (script::set_up(&dir)?, uuid::Uuid::new_v4().to_string());
    let app = app(dir, &runbooks, &token).await?;
    println!("{}", script::usage(listener.local_addr()?, &token));
    Ok(axum::serve(listener, app).await?)
}
