//! Tools with every argument type and rule. Each body checks its rules again, in plain Rust.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use guarded_tools::{Session, SessionBuilder, agent, capability, input, tool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{board, booking};

/// The arguments of each call that ran, as its body got them.
#[capability(permissions = "none")]
#[derive(Default)]
pub struct Runs(Mutex<Vec<Value>>);

impl Runs {
    pub(crate) fn push(&self, arguments: Value) {
        self.0.lock().unwrap().push(arguments);
    }

    pub fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

#[input]
pub struct Integers {
    byte: Option<u8>,
    short: Option<u16>,
    word: Option<u32>,
    long: Option<u64>,
    size: Option<usize>,
    tiny: Option<i8>,
    small: Option<i16>,
    int: Option<i32>,
    wide: Option<i64>,
    offset: Option<isize>,
}

#[input]
pub struct Code(#[arg(trim, pattern = "[a-c]{2}|[0-9]+")] String);

#[input]
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Speed {
    Slow,
    NextDay,
}

#[input]
pub enum Route {
    Pickup,
    Post {
        #[arg(destination, min_len = 1, max_len = 6)]
        to: String,
        #[arg(default = 1, min = 1, max = 9)]
        boxes: u8,
    },
    Relay {
        #[arg(max_items = 2)]
        legs: Vec<Leg>,
    },
}

#[input]
pub enum Leg {
    Wait,
    Drive { km: f64, code: Option<Code> },
}

fn even(number: &i32) -> Result<(), &'static str> {
    if number % 2 == 0 { Ok(()) } else { Err("an even number") }
}

/// Runs at once.
#[tool(
    permissions = "none",
    irreversible = false,
    external_data = false,
    at_least_one(name, count, integers, ratio, grid)
)]
#[expect(clippy::too_many_arguments)]
pub fn note(
    #[context] runs: &Runs,
    #[arg(trim, min_len = 2, max_len = 5)] name: Option<&str>,
    #[arg(min = -10, max = 100, check = even)] count: Option<i32>,
    integers: Option<Integers>,
    #[arg(min = 0.1, max = 0.7)] ratio: Option<f32>,
    #[arg(min_items = 1, max_items = 3, max = 7)] grid: Option<Vec<Vec<Option<u8>>>>,
    #[arg(default, rename = "loud")] shout: bool,
    #[arg(parse)] hosts: Option<Vec<Ipv4Addr>>,
) {
    assert!(
        name.is_some()
            || count.is_some()
            || integers.is_some()
            || ratio.is_some()
            || grid.is_some()
    );
    assert!(name.is_none_or(|name| name == name.trim() && (2..=5).contains(&name.chars().count())));
    assert!(count.is_none_or(|count| (-10..=100).contains(&count) && count % 2 == 0));
    assert!(ratio.is_none_or(|ratio| (0.1..=0.7).contains(&ratio)));
    assert!(grid.iter().all(|rows| (1..=3).contains(&rows.len())));
    assert!(grid.iter().flatten().flatten().flatten().all(|&cell| cell <= 7));
    let integers = integers.map(|all| {
        json!({
            "byte": all.byte, "short": all.short, "word": all.word, "long": all.long,
            "size": all.size, "tiny": all.tiny, "small": all.small, "int": all.int,
            "wide": all.wide, "offset": all.offset,
        })
    });
    runs.push(json!({
        "name": name, "count": count, "integers": integers, "ratio": ratio, "grid": grid,
        "loud": shout, "hosts": hosts,
    }));
}

/// Waits for approval, so its arguments are stored as text and checked a second time.
#[tool(permissions = "send", irreversible = true, external_data = false)]
pub async fn ship(
    #[context] runs: &Runs,
    route: Route,
    speed: Option<Speed>,
    #[arg(default = "none", max_len = 4)] label: String,
    #[arg(destination)] codes: Option<Vec<Code>>,
) {
    assert!(label.chars().count() <= 4);
    let codes = codes.map(|codes| codes.into_iter().map(Code::checked).collect::<Vec<_>>());
    runs.push(json!({"route": route.checked(), "speed": speed, "label": label, "codes": codes}));
}

impl Code {
    fn checked(self) -> String {
        let letters = matches!(self.0.as_bytes(), [b'a'..=b'c', b'a'..=b'c']);
        assert!(letters || !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_digit()));
        self.0
    }
}

impl Route {
    fn checked(self) -> Value {
        match self {
            Self::Pickup => json!({"type": "pickup"}),
            Self::Post { to, boxes } => {
                assert!((1..=6).contains(&to.chars().count()) && (1..=9).contains(&boxes));
                json!({"type": "post", "to": to, "boxes": boxes})
            }
            Self::Relay { legs } => {
                assert!(legs.len() <= 2);
                json!({"type": "relay", "legs": legs.into_iter().map(Leg::checked).collect::<Value>()})
            }
        }
    }
}

impl Leg {
    fn checked(self) -> Value {
        match self {
            Self::Wait => json!({"type": "wait"}),
            Self::Drive { km, code } => {
                assert!(km.is_finite());
                json!({"type": "drive", "km": km, "code": code.map(Code::checked)})
            }
        }
    }
}

#[agent(permissions = "send", irreversible = true, tools(note, ship, board::pin, booking::book))]
pub struct Desk {
    runs: Arc<Runs>,
}

/// A new session without an approver, and the record of what it runs.
pub fn session(settings: Settings) -> (Session<Desk>, Arc<Runs>) {
    let runs = Arc::new(Runs::default());
    (settings(Session::builder(Desk { runs: Arc::clone(&runs) })).build(), runs)
}

pub type Settings = fn(SessionBuilder<Desk>) -> SessionBuilder<Desk>;

pub const STRICT: Settings = |builder| builder;
pub const LENIENT: Settings = SessionBuilder::lenient;
