//! Ids, deletion and purging.

use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, Reason, Session, Store, agent, block_on};

use crate::fixture::{Desk, calendar, ends};

const PAY: (&str, &str) = ("pay", r#"{"to":"ada"}"#);

#[test]
fn an_id_that_a_database_could_not_keep_is_refused() {
    let desk = Desk::default();
    for id in [String::new(), "a\0b".to_owned(), "é".repeat(128)] {
        let created = block_on(desk.builder().create(desk.store.clone(), &id));
        assert_eq!(created.unwrap_err().kind(), ErrorKind::InvalidSessionId);
        let opened = block_on(desk.builder().open(desk.store.clone(), &id));
        assert_eq!(opened.unwrap_err().kind(), ErrorKind::InvalidSessionId);
        assert_eq!(block_on(desk.store.load(&id)).unwrap(), None);
    }
    block_on(desk.builder().create(desk.store.clone(), "x".repeat(255))).unwrap();
}

#[test]
fn another_agent_cannot_open_or_replace_a_session() {
    #[agent(permissions = "read", tools(calendar))]
    struct Guest;

    let desk = Desk::new();
    let before = desk.record();
    let error = block_on(Session::builder(Guest).open(desk.store.clone(), "chat")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongAgent);
    assert_eq!(error.to_string(), "the session belongs to agent `Clerk`, not to `Guest`");
    let error = block_on(Session::builder(Guest).create(desk.store.clone(), "chat")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::SessionExists);
    assert_eq!(desk.record(), before);
}

#[test]
fn opening_never_widens_only() {
    let desk = Desk::default();
    block_on(desk.builder().only(["calendar"]).create(desk.store.clone(), "chat")).unwrap();
    let wider = desk.builder().only(["calendar", "wipe"]).open(desk.store.clone(), "chat");
    for session in [block_on(wider).unwrap(), desk.open()] {
        assert_eq!(session.tools().len(), 1);
        assert_eq!(block_on(session.call("wipe", "{}")).reason(), Some(Reason::UnknownTool));
    }
    assert!(desk.ran().is_empty());
}

#[test]
fn a_deleted_or_purged_session_takes_its_requests_with_it() {
    let removals: [fn(&Desk) -> bool; 2] = [
        |desk| block_on(desk.store.delete("chat")).unwrap(),
        |desk| block_on(desk.store.purge(Duration::ZERO)).unwrap() == 1,
    ];
    for remove in removals {
        let desk = Desk::new();
        let (handle, turn) = (desk.open(), desk.turn(&[PAY]));
        let id = turn.approval().unwrap().id();
        assert!(remove(&desk));

        assert_eq!(desk.try_open().unwrap_err().kind(), ErrorKind::SessionNotFound);
        let error = block_on(handle.resolve(id, Decision::approve())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::SessionNotFound);
        let error = block_on(desk.create().resolve(id, Decision::approve())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownApproval);
        assert!(desk.ran().is_empty());
    }
}

#[test]
fn an_exposed_handle_does_not_go_on_in_the_clean_session_that_took_its_id() {
    let desk = Desk::default();
    let handles = [desk.create(), desk.open()];
    desk.turn(&[("inbox", "{}")]);
    block_on(desk.store.delete("chat")).unwrap();
    desk.create();
    let successor = desk.record();

    for stale in handles {
        assert_eq!(block_on(stale.call("wipe", "{}")).reason(), Some(Reason::StoreUnavailable));
        assert_eq!(block_on(stale.pending()).unwrap_err().kind(), ErrorKind::SessionNotFound);
    }
    assert!(desk.ran().is_empty());
    assert_eq!(desk.record(), successor);
    assert_eq!(ends(&desk.turn(&[("wipe", "{}")])), ["done"]);
}

#[test]
#[cfg(feature = "mcp")]
fn a_call_that_outlives_its_mcp_session_writes_nothing_into_the_next() {
    use guarded_tools::mcp::{Caller, Server};
    use std::task::{Context, Waker};

    let desk = Desk::default();
    let server = Server::new().store(desk.store.clone());
    let session = || server.session(Caller::new("ada", desk.clerk())).unwrap();
    let ask = |arguments| block_on(session().call("pay", arguments)).approval().unwrap().clone();

    let (old, request) = (session(), ask(r#"{"to":"nobody"}"#));
    let mut running = Box::pin(old.resolve(request.id(), Decision::approve()));
    assert!(running.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    assert_eq!(block_on(desk.store.purge(Duration::ZERO)).unwrap(), 1);

    // Both turns are the first of their session.
    let (next, request) = (session(), ask(r#"{"to":"nobody"}"#));
    let mut busy = Box::pin(next.resolve(request.id(), Decision::approve()));
    assert!(busy.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    let record = || block_on(desk.store.load("mcp:Clerk:ada")).unwrap().unwrap();
    let turns = || record().text().parse::<serde_json::Value>().unwrap()["open"].take();
    let before = turns();
    drop(running);
    block_on(old.pending()).unwrap();
    assert!(before[0].is_object() && turns() == before);
}
