use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use axum::http::{StatusCode, header::AUTHORIZATION, request::Parts};
use guarded_tools::{Event, Media, ToolError, agent, capability, input, mcp, tool};

/// All that the tools have done.
#[derive(Clone, Default)]
pub struct World(Arc<State>);

#[derive(Default)]
pub struct State {
    log: Mutex<Vec<String>>,
    events: Mutex<Vec<Event>>,
    pub frozen: AtomicBool,
    unblocked: (Mutex<bool>, Condvar),
}

impl std::ops::Deref for World {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl World {
    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.lock().unwrap().clone()
    }

    pub fn server(&self) -> mcp::Server {
        let world = self.clone();
        mcp::Server::new().observer(move |event| world.events.lock().unwrap().push(event.clone()))
    }

    pub fn agent(&self, user: &str) -> Shop {
        Shop(Desk { user: user.to_owned(), world: self.clone() })
    }

    /// The bearer token is the user's name.
    pub fn service(&self, server: mcp::Server) -> mcp::HttpService<Shop> {
        let world = self.clone();
        server.http(async move |request: Parts| {
            let header = request.headers.get(AUTHORIZATION).ok_or(StatusCode::UNAUTHORIZED)?;
            let user = header.to_str().unwrap().strip_prefix("Bearer ");
            let user = user.filter(|user| *user != "banned").ok_or(StatusCode::FORBIDDEN)?;
            Ok(mcp::Caller::new(user, world.agent(user)))
        })
    }

    pub fn unblock(&self) {
        *self.unblocked.0.lock().unwrap() = true;
        self.unblocked.1.notify_all();
    }
}

pub async fn until(mut condition: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the condition never held");
}

#[capability(permissions = "none")]
pub struct Desk {
    user: String,
    world: World,
}

impl Desk {
    fn did(&self, what: impl std::fmt::Display) -> String {
        let line = format!("{} {what}", self.user);
        self.world.log.lock().unwrap().push(line.clone());
        line
    }
}

/// Say who is logged in.
#[tool(permissions = "read", irreversible = false, external_data = false)]
fn whoami(#[context] desk: &Desk) -> String {
    desk.did("looked")
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn inbox() -> &'static str {
    "a stranger's words"
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn note(#[context] desk: &Desk, #[arg(destination)] text: String) -> String {
    desk.did(format_args!("noted {text}"))
}

#[tool(permissions = "pay", irreversible = true, external_data = false, authorize = is_open)]
fn refund(
    #[context] desk: &Desk,
    #[arg(max = 1000)] cents: u32,
    #[arg(trim, default = "EUR")] currency: String,
) -> String {
    desk.did(format_args!("refunded {cents} {currency}"))
}

fn is_open(desk: &Desk, _: &RefundInput) -> bool {
    !desk.world.frozen.load(SeqCst)
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn charge(#[context] desk: &Desk, cents: u32, #[arg(default = "EUR")] currency: String) -> String {
    desk.did(format_args!("charged {cents} {currency}"))
}

#[input]
struct Parcel {
    #[arg(default = next_number())]
    number: u32,
}

fn next_number() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, SeqCst)
}

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn ship(#[context] desk: &Desk, parcels: Vec<Parcel>) -> String {
    desk.did(format_args!("shipped {}", parcels[0].number))
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn fail(panics: bool) -> Result<(), ToolError> {
    assert!(!panics, "the secret");
    Err(ToolError::internal("the secret"))
}

#[tool(permissions = "read", irreversible = false, external_data = false, timeout = "50ms")]
async fn slow() {
    std::future::pending().await
}

#[tool(permissions = "read", irreversible = false, external_data = false, timeout = "600s")]
async fn hang(#[context] desk: &Desk) {
    struct Dropped<'a>(&'a Desk);
    impl Drop for Dropped<'_> {
        fn drop(&mut self) {
            self.0.did("stopped");
        }
    }
    desk.did("started");
    let _dropped = Dropped(desk);
    std::future::pending().await
}

#[tool(permissions = "read", irreversible = false, external_data = false, timeout = "50ms")]
async fn block(#[context] desk: &Desk) {
    let (unblocked, changed) = &desk.world.unblocked;
    let most = Duration::from_secs(90);
    drop(changed.wait_timeout_while(unblocked.lock().unwrap(), most, |unblocked| !*unblocked));
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn save(
    #[context] desk: &Desk,
    #[arg(destination)] folder: String,
    #[arg(free)] text: String,
) -> String {
    desk.did(format_args!("saved {} bytes in {folder}", text.len()))
}

#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn run(#[context] desk: &Desk, command: String) -> String {
    desk.did(format_args!("ran {} bytes", command.len()))
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn photo(bytes: u16) -> Media {
    Media::new("image/png", vec![0xFF; bytes.into()]).caption("a cat")
}

#[agent(
    permissions = "read, write, pay, send, execute",
    irreversible = true,
    external_data = true,
    allow_permits(charge = "the host gives them"),
    tools(whoami, inbox, note, refund, charge, ship, fail, slow, hang, block, save, run, photo)
)]
pub struct Shop(Desk);
