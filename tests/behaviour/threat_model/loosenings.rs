//! Whatever loosens the guard is a widening that `assert_matches` names.

#![allow(dead_code, unused_variables)]

use guarded_tools::{Agent, Delegate, ThreatModel, agent, tool, toolset};

use crate::studio::{Billing, RunCommandInput, is_read_only, run_command};
use crate::support::{against, assert_has, under, with_switch};

/// Going from `Old` to `New` is wider and the way back is narrower, each in these words.
#[track_caller]
fn assert_widens<Old: Agent, New: Agent>(wider: &str, narrower: &str) {
    let (old, new) = (ThreatModel::of::<Old>(), ThreatModel::of::<New>());
    against::<New>("model.json", new.to_json()).unwrap();
    against::<New>("model.md", new.to_markdown()).unwrap();
    assert_has(&under("Wider:", &against::<New>("model.json", old.to_json()).unwrap_err()), wider);
    let back = against::<Old>("model.json", new.to_json()).unwrap_err();
    assert_has(&under("Narrower:", &back), narrower);
    // The reviewer sees the change too, and not only the checksum.
    let diff = against::<New>("model.md", old.to_markdown()).unwrap_err();
    assert!(diff.contains("\n+ | "), "{diff}");
}

/// Agents of one name, so that only the rest differs.
macro_rules! agents {
    ($($agent:ident { $($field:ident: $held:ty),* } => ($($keys:tt)*);)*) => {$(
        #[agent(name = "A", permissions = "read, execute, pay", irreversible = true, external_data = true, $($keys)*)]
        struct $agent { $($field: $held),* }
    )*};
}

#[test]
fn a_conditional_waiver() {
    fn is_short(input: &RunCommandInput) -> bool {
        input.command.len() < 9
    }
    agents! {
        Asks {} => (tools(run_command));
        ReadOnly {} => (tools(run_command), accept_risk(run_command = "safe" if is_read_only));
        Short {} => (tools(run_command), accept_risk(run_command = "safe" if is_short));
        Always {} => (tools(run_command), accept_risk(run_command = "safe"));
    }
    with_switch("", || {
        assert_widens::<Asks, ReadOnly>(
            "`run_command`: approval waived if `is_read_only`, because \"safe\"",
            "approval no longer waived",
        );
        assert_widens::<ReadOnly, Always>(
            "the waiver's condition `is_read_only` removed",
            "the waiver's condition `is_read_only` added",
        );
        let file = ThreatModel::of::<ReadOnly>().to_json();
        assert_has(
            &under("Wider:", &against::<Short>("model.json", file).unwrap_err()),
            "condition changed from `is_read_only` to `is_short`",
        );
    });
}

#[test]
fn allow_permits() {
    agents! {
        Asks { billing: Billing } => (tools(billing.refund));
        Permits { billing: Billing } => (tools(billing.refund), allow_permits(refund = "small ones"));
    }
    with_switch("", || {
        assert_widens::<Asks, Permits>(
            "`refund`: `allow_permits` added, so a permit can spare its approval, because \"small ones\"",
            "`refund`: `allow_permits` removed",
        );
    });
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn search(query: String) {}

agents! {
    Plain {} => (tools(search));
}

#[test]
fn an_open_argument() {
    #[tool(name = "search", permissions = "read", irreversible = false, external_data = true)]
    fn open(#[arg(open = "it has its own language")] query: serde_json::Value) {}
    agents! {
        Open {} => (tools(open));
    }
    with_switch("", || {
        assert_widens::<Plain, Open>(
            "`search`, argument `query`: now `open`, because \"it has its own language\"",
            "no longer `open`",
        );
    });
}

#[test]
fn ambient_reach() {
    #[tool(
        name = "search",
        permissions = "read",
        irreversible = false,
        external_data = true,
        ambient = "network"
    )]
    fn online(query: String) {}
    agents! {
        Online {} => (tools(online));
    }
    with_switch("", || {
        let lost = "`search` lost the `ambient` reach `network`";
        assert_widens::<Plain, Online>("`search` gained the `ambient` reach `network`", lost);
        assert_widens::<Plain, Online>(
            "data can now leave through `search`, over the network",
            lost,
        );
    });
}

#[test]
fn a_toolset_and_an_import() {
    struct Index;
    #[toolset]
    impl Index {
        #[tool(permissions = "read", irreversible = false, external_data = true)]
        fn search(&self, query: String) {}
    }
    struct Remote;
    #[toolset(imported = true)]
    impl Remote {
        #[tool(permissions = "read", irreversible = false, external_data = true)]
        fn search(&self, query: String) {}
    }
    agents! {
        Method { index: Index } => (tools(index.search));
        Imported { index: Remote } => (tools(index.search));
    }
    with_switch("", || {
        assert_widens::<Plain, Method>(
            "`search` is now a method of the toolset `Index`",
            "`search` is no longer a method",
        );
        assert_widens::<Method, Imported>("`search` is now imported", "no longer imported");
    });
}

#[test]
fn a_sub_agent_and_whatever_it_gains() {
    macro_rules! family {
        ($module:ident: $($keys:tt)*) => {
            mod $module {
                use super::*;

                #[agent(permissions = "read, execute", external_data = true, $($keys)*)]
                pub struct Child;
                #[tool(permissions = "read, execute", irreversible = false, external_data = true)]
                fn delegate(#[context] child: &Delegate<Child>) {}
                #[agent(name = "A", permissions = "read, execute", external_data = true, tools(delegate))]
                pub struct Parent(Delegate<Child>);
            }
        };
    }
    family!(reads: tools(search));
    family!(runs: tools(search, run_command));
    family!(waives: tools(search, run_command), accept_risk(run_command = "a sandbox"));

    with_switch("", || {
        assert_widens::<Plain, reads::Parent>("new sub-agent `Child`", "sub-agent `Child` removed");
        assert_widens::<reads::Parent, runs::Parent>(
            "new sink `Child.run_command`",
            "tool `Child.run_command` removed",
        );
        assert_widens::<runs::Parent, waives::Parent>(
            "`Child.run_command`: approval waived, because \"a sandbox\"",
            "`Child.run_command`: approval no longer waived",
        );
    });
}

#[test]
fn a_new_tool_comes_with_all_that_it_loosens() {
    agents! {
        More { billing: Billing } => (tools(search, billing.refund), allow_permits(refund = "small ones"));
    }
    with_switch("", || {
        for words in ["new sink `refund`", "`allow_permits` added", "the toolset `Billing`"] {
            assert_widens::<Plain, More>(words, "tool `refund` removed");
        }
    });
}

#[test]
fn an_agent_that_delegates_to_itself_is_listed_once() {
    #[tool(permissions = "read", irreversible = false, external_data = true)]
    fn split(#[context] again: &Delegate<Splitter>) {}
    #[agent(permissions = "read", external_data = true, tools(search, split))]
    struct Splitter(Delegate<Splitter>);

    let model = ThreatModel::of::<Splitter>();
    assert!(!model.to_json().contains("sub_agents"));
    assert_has(&model.to_markdown(), "| `Splitter` | `split` | read (any system) | none | no |");
}

#[test]
fn a_free_argument() {
    #[tool(name = "note", permissions = "none", irreversible = false, external_data = false)]
    fn pinned(text: String) {}
    #[tool(name = "note", permissions = "none", irreversible = false, external_data = false)]
    fn freed(#[arg(free)] text: String) {}
    #[agent(name = "A", permissions = "none", tools(pinned))]
    struct Pinned;
    #[agent(name = "A", permissions = "none", tools(freed))]
    struct Freed;

    with_switch("", || {
        let wider = "`note`, argument `text`: now `free`, so an \"always\" covers any value";
        assert_widens::<Pinned, Freed>(wider, "`note`, argument `text`: no longer `free`");
    });
    assert_has(&ThreatModel::of::<Freed>().to_markdown(), "`text`: text, **free**");
}
