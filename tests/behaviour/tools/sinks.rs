//! Which declarations make a call ask.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use guarded_tools::{Agent, Decision, Delegate, Permit, Reason, Session, Status, Why};
use guarded_tools::{agent, block_on, capability, tool, toolset};

#[capability(permissions = "none")]
#[derive(Clone, Default)]
struct Runs(Arc<AtomicUsize>);

impl Runs {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

#[tool(permissions = "execute:shell", irreversible = false, external_data = false)]
fn shell(#[context] runs: &Runs, command: String) -> String {
    runs.add();
    command
}

fn only_lists(input: &ShellInput) -> bool {
    input.command == "ls"
}

const LIST: &str = r#"{"command": "ls"}"#;
const REMOVE: &str = r#"{"command": "rm -r cache"}"#;

#[agent(permissions = "execute:shell", tools(shell))]
struct Coder(Runs);

#[test]
fn execute_asks_before_anything_was_read() {
    let runs = Runs::default();
    let session = Session::new(Coder(runs.clone()));
    let outcome = block_on(session.call("shell", REMOVE));
    let request = outcome.approval().unwrap();
    assert_eq!((request.why(), runs.count()), (Why::Execute, 0));
    block_on(session.resolve(request.id(), Decision::approve())).unwrap();
    assert_eq!(runs.count(), 1);
}

#[test]
fn a_permit_spares_only_the_commands_that_it_covers() {
    let runs = Runs::default();
    let session = Session::new(Coder(runs.clone()));
    block_on(session.permit(Permit::new("shell").one_of("command", ["ls"]).by("ada"))).unwrap();
    assert_eq!(block_on(session.call("shell", LIST)).status(), Status::Done);
    assert_eq!(block_on(session.call("shell", REMOVE)).status(), Status::Pending);
    assert_eq!(runs.count(), 1);
}

#[test]
fn a_waivers_condition_decides_before_anything_was_read() {
    #[agent(permissions = "execute", tools(shell), accept_risk(shell = "it lists" if only_lists))]
    struct Careful(Runs);
    #[agent(
        permissions = "execute",
        autonomous = true,
        tools(shell),
        accept_risk(shell = "it lists" if only_lists)
    )]
    struct Alone(Runs);

    let runs = Runs::default();
    let (careful, alone) = (Session::new(Careful(runs.clone())), Session::new(Alone(runs.clone())));
    assert_eq!(block_on(careful.call("shell", LIST)).status(), Status::Done);
    assert_eq!(block_on(alone.call("shell", LIST)).status(), Status::Done);
    assert_eq!(block_on(careful.call("shell", REMOVE)).status(), Status::Pending);
    assert_eq!(block_on(alone.call("shell", REMOVE)).reason(), Some(Reason::ApprovalUnavailable));
    assert_eq!(runs.count(), 2);
}

#[test]
fn a_whole_waiver_spares_every_command() {
    #[agent(permissions = "execute", tools(shell), accept_risk(shell = "a sandbox"))]
    struct Sandboxed(Runs);

    let session = Session::new(Sandboxed(Runs::default()));
    assert_eq!(block_on(session.call("shell", REMOVE)).text(), "rm -r cache");
}

#[tool(permissions = "read", irreversible = false, external_data = false, ambient = "network")]
fn search(#[context] runs: &Runs, query: Option<String>) -> Option<String> {
    runs.add();
    query
}

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "process")]
fn grep(#[context] runs: &Runs, query: Option<String>) -> Option<String> {
    runs.add();
    query
}

#[tool(permissions = "read", irreversible = false, external_data = false, ambient = "files")]
fn find(#[context] runs: &Runs, query: Option<String>) -> Option<String> {
    runs.add();
    query
}

#[tool(permissions = "read", irreversible = false, external_data = false, ambient = "network")]
fn weather(#[context] runs: &Runs) {
    runs.add();
}

struct Tracker;

#[toolset(imported = true)]
impl Tracker {
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn issues(&self, #[context] runs: &Runs, query: Option<String>) -> Option<String> {
        runs.add();
        query
    }
}

/// Why the call asks, in a session that has seen external data or not.
fn why<A: Agent>(agent: impl FnOnce(Runs) -> A, tool: &str, exposed: bool) -> Option<Why> {
    let runs = Runs::default();
    let builder = Session::builder(agent(runs.clone()));
    let session = if exposed { builder.assume_external_data() } else { builder }.build();
    let why = block_on(session.call(tool, "{}")).approval().map(|request| request.why());
    assert_eq!(runs.count(), usize::from(why.is_none()), "{tool}");
    why
}

#[test]
fn a_way_out_that_takes_arguments_is_a_sink() {
    #[agent(permissions = "read", tools(search, grep, find, weather, tracker.issues))]
    struct Reader {
        runs: Runs,
        tracker: Tracker,
    }

    let reader = |runs| Reader { runs, tracker: Tracker };
    for tool in ["search", "grep", "issues"] {
        assert_eq!(why(reader, tool, false), None, "{tool}");
        assert_eq!(why(reader, tool, true), Some(Why::ExternalData), "{tool}");
    }
    for tool in ["find", "weather"] {
        assert_eq!(why(reader, tool, true), None, "{tool}");
    }
}

#[test]
fn a_way_out_makes_a_sink_of_each_tool_above_it() {
    #[agent(permissions = "read", tools(search))]
    struct Searcher(Runs);
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn pass_on(#[context] _child: &Delegate<Searcher>) {}
    #[agent(permissions = "read", tools(pass_on))]
    struct Middle(Delegate<Searcher>);
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn research(#[context] _child: &Delegate<Middle>, #[context] runs: &Runs) {
        runs.add();
    }
    #[agent(permissions = "read", tools(research))]
    struct Top(Delegate<Middle>, Runs);

    let middle = || Middle(Delegate::new(|| Searcher(Runs::default())));
    let top = |runs| Top(Delegate::new(middle), runs);
    assert_eq!(why(top, "research", true), Some(Why::ExternalData));
}
