//! A session in a store, whichever the store is.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use guarded_tools::{
    Decision, ErrorKind, EventKind, MemoryStore, Reason, Session, SessionRecord, Status, Store,
    StoreError, agent, block_on, tool,
};
use serde_json::Value;

use crate::fixture::*;

/// Fails every save once `saves_left` are used up.
struct Flaky {
    inner: MemoryStore,
    saves_left: AtomicUsize,
    /// Whether a save that reports failure goes through all the same.
    lies: AtomicBool,
}

impl Store for Flaky {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.inner.load(id).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        if self.saves_left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            return self.inner.save(id, record, expected).await;
        }
        if self.lies.load(SeqCst) {
            self.inner.save(id, record, expected).await?;
        }
        Err(SECRET.into())
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        self.inner.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.inner.purge(idle).await
    }
}

struct Setup {
    world: Arc<World>,
    store: Arc<Flaky>,
}

impl Setup {
    fn new() -> Self {
        let (saves_left, lies) = (usize::MAX.into(), false.into());
        let store = Arc::new(Flaky { inner: MemoryStore::new(), saves_left, lies });
        let world = World::new();
        block_on(world.builder().create(store.clone(), "s")).unwrap();
        Self { world, store }
    }

    fn open(&self) -> Session<Office> {
        block_on(self.world.builder().open(self.store.clone(), "s")).unwrap()
    }

    fn fail_after(&self, saves: usize) {
        self.store.saves_left.store(saves, SeqCst);
    }

    fn record(&self) -> SessionRecord {
        block_on(self.store.load("s")).unwrap().unwrap()
    }

    fn overwrite(&self, text: &str) {
        let version = self.record().version();
        let record = SessionRecord::new(version + 1, text);
        assert!(block_on(self.store.save("s", &record, Some(version))).unwrap());
    }

    fn edit(&self, change: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_str(self.record().text()).unwrap();
        change(&mut json);
        self.overwrite(&json.to_string());
    }
}

#[test]
fn everything_carries_over_to_the_next_handle() {
    let setup = Setup::new();
    let forbidden = || block_on(setup.open().call("look", r#"{"x":1}"#)).reason();
    setup.open().hear("Pay bob.");
    assert_eq!([forbidden(), forbidden()], [Reason::ForbiddenField, Reason::HandedOff].map(Some));
    let _ = setup.open().run("read", "mail");
    setup.open().decide(&setup.open().ask("write", "a"), Decision::decline());
    assert_eq!(setup.open().run("write", "a").status(), Status::Cancelled);

    let turn = setup.open().turn(&["pay bob", "note b"]);
    let request = &setup.open().waiting()[0];
    assert_eq!(turn.approval(), Some(request));
    assert!(request.destinations()[0].named_by_user());
    assert_eq!(reasons(&setup.open().approve(request)), ["done"; 2]);
    assert_eq!(*setup.world.keys.lock().unwrap(), [request.idempotency_key()]);

    let limited = block_on(setup.world.builder().max_steps(7).open(setup.store, "s")).unwrap();
    assert_eq!(limited.run("note", "c").reason(), Some(Reason::StepLimit));
    assert_eq!(setup.world.ran(), ["read mail", "pay bob 5", "note b"]);
}

#[test]
fn there_is_never_a_clean_start() {
    let setup = Setup::new();
    let (builder, store) = (|| setup.world.builder(), || setup.store.clone());
    assert_eq!(
        block_on(builder().create(store(), "s")).unwrap_err().kind(),
        ErrorKind::SessionExists
    );
    assert_eq!(
        block_on(builder().open(store(), "t")).unwrap_err().kind(),
        ErrorKind::SessionNotFound
    );

    let session = setup.open();
    assert!(block_on(setup.store.delete("s")).unwrap());
    assert_eq!(session.run("write", "a").reason(), Some(Reason::StoreUnavailable));
    assert!(setup.world.ran().is_empty());
}

#[test]
fn restrictions_reach_every_handle() {
    let setup = Setup::new();
    let earlier = setup.open();
    let request = earlier.ask("pay", "bob");
    let open = |only: [&str; 2]| {
        let builder = setup.world.builder().only(only).assume_external_data();
        block_on(builder.open(setup.store.clone(), "s")).unwrap()
    };
    assert_eq!(open(["look", "write"]).tools().len(), 2);
    assert_eq!(open(["write", "pay"]).tools().len(), 1);
    assert_eq!(setup.open().tools().len(), 1);

    assert_eq!(
        reasons(&earlier.turn(&["look a", "write b"])),
        ["unknown_tool", "approval_required"]
    );
    assert_eq!(reasons(&earlier.approve(&request)), ["unknown_tool"]);
    assert!(setup.world.ran().is_empty());
}

#[test]
fn a_record_that_cannot_be_read_is_left_alone() {
    type Damage = fn(&mut Value);
    let cases: [(Damage, _); 6] = [
        (|json| json["format"] = 4.into(), ErrorKind::NewerRecord),
        (|json| *json = serde_json::json!({ "format": 4 }), ErrorKind::NewerRecord),
        (|json| json["agent"] = "Other".into(), ErrorKind::WrongAgent),
        (|json| *json = "garbage".into(), ErrorKind::DamagedRecord),
        (|json| drop(json.as_object_mut().unwrap().remove("only")), ErrorKind::DamagedRecord),
        (|json| json["sources"] = Value::Null, ErrorKind::DamagedRecord),
    ];
    for (damage, kind) in cases {
        let setup = Setup::new();
        let session = setup.open();
        setup.edit(damage);
        let before = setup.record();

        let opened = block_on(setup.world.builder().only(["look"]).open(setup.store.clone(), "s"));
        assert_eq!(opened.unwrap_err().kind(), kind);
        assert_eq!(session.run("write", "a").reason(), Some(Reason::StoreUnavailable));
        assert_eq!(setup.record(), before);
        assert!(setup.world.ran().is_empty());
    }
}

#[test]
fn nothing_unrecorded_runs_and_the_session_recovers() {
    let setup = Setup::new();
    let session = setup.open();
    let request = session.ask("pay", "bob");
    setup.fail_after(0);

    let turn = session.turn(&["write a", "look b"]);
    assert_eq!(reasons(&turn), ["store_unavailable"; 2]);
    assert!(!turn.outcomes()[0].text().contains(SECRET));
    assert!(turn.outcomes()[0].error().unwrap().contains(SECRET));
    let error = block_on(session.resolve(request.id(), Decision::approve())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StoreUnavailable);
    assert!(block_on(session.external("page", "text")).is_err());

    // The step is saved, and the exposure is not.
    setup.fail_after(1);
    assert_eq!(reasons(&session.turn(&["read c", "write d"])), ["store_unavailable"; 2]);
    assert!(setup.world.ran().is_empty());

    setup.fail_after(usize::MAX);
    assert_eq!(reasons(&session.approve(&request)), ["done"]);
}

#[test]
fn an_end_that_could_not_be_saved_is_saved_later() {
    let setup = Setup::new();
    let session = setup.open();
    let turn = session.turn(&["pay bob", "write x"]);
    let request = turn.approval().unwrap();
    setup.fail_after(1);
    let turn = session.approve(request);
    assert_eq!(reasons(&turn), ["done", "store_unavailable"]);

    setup.fail_after(usize::MAX);
    assert_eq!(reasons(&setup.open().approve(request))[0], "outcome_unknown");
    session.hear("Thanks.");
    assert_eq!(setup.open().approve(request), turn);
    assert_eq!(setup.world.ran(), ["pay bob 5"]);
}

#[test]
fn a_start_that_the_observer_stops_is_saved_as_refused() {
    let setup = Setup::new();
    let request = setup.open().ask("pay", "bob");
    let builder = setup.world.builder().observer(|e| assert_ne!(e.kind(), EventKind::Started));
    let turn = block_on(builder.open(setup.store.clone(), "s")).unwrap().approve(&request);
    assert_eq!(reasons(&turn), ["store_unavailable"]);
    assert_eq!(setup.open().approve(&request), turn);
    assert!(setup.world.ran().is_empty());
}

#[test]
fn a_request_that_was_reported_as_refused_is_withdrawn() {
    let setup = Setup::new();
    let session = setup.open();
    setup.store.lies.store(true, SeqCst);
    setup.fail_after(1);
    assert_eq!(reasons(&session.turn(&["pay bob", "write x"])), ["store_unavailable"; 2]);
    setup.fail_after(usize::MAX);
    assert!(session.waiting().is_empty() && setup.open().waiting().is_empty());
}

#[test]
fn a_driver_that_outlives_its_lease_runs_no_more_and_records_the_truth() {
    let setup = Setup::new();
    let session = setup.open();
    let turn = session.turn(&["pay bob", "write x"]);
    let request = turn.approval().unwrap();
    setup.world.pause(true);
    let slow = start(session.resolve(request.id(), Decision::approve()));
    // This process vouches for its own drivers, so the turn lapses under another number.
    setup.edit(|json| {
        (json["open"][0]["number"], json["open"][0]["lapses_at_ms"]) = (9.into(), 1.into())
    });
    assert_eq!(reasons(&setup.open().approve(request)), ["outcome_unknown", "approval_expired"]);
    setup.edit(|json| json["settled"][0]["number"] = 1.into());

    setup.world.pause(false);
    assert_eq!(reasons(&block_on(slow).unwrap()), ["done", "approval_expired"]);
    assert_eq!(reasons(&setup.open().approve(request)), ["done", "approval_expired"]);
    assert_eq!(setup.world.ran(), ["pay bob 5"]);
}

#[test]
fn racing_handles_run_each_turn_once() {
    let setup = Setup::new();
    let turns: Vec<_> = (0..16).map(|_| setup.open().turn(&["pay bob", "write x"])).collect();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                turns.iter().for_each(|turn| drop(setup.open().approve(turn.approval().unwrap())));
            });
        }
    });
    let mut ran = setup.world.ran();
    ran.sort();
    assert_eq!(ran, [["pay bob 5"; 16], ["write x"; 16]].concat());
}

#[test]
fn reading_saves_nothing() {
    let setup = Setup::new();
    setup.open().ask("pay", "bob");
    let before = setup.record();
    assert_eq!(setup.open().waiting().len(), 1);
    assert_eq!(setup.record(), before);
}

macro_rules! deploy {
    ($module:ident, $doc:literal, $max:literal) => {
        mod $module {
            use super::*;

            #[tool(permissions = "pay", irreversible = true, external_data = false)]
            fn refund(
                #[doc = $doc]
                #[arg(max = $max)]
                amount: u32,
            ) -> u32 {
                amount
            }

            #[agent(name = "shop", permissions = "pay", irreversible = true, tools(refund))]
            pub struct Shop;
        }
    };
}
deploy!(old, "In cents.", 100);
deploy!(same, "In cents.", 100);
deploy!(new_bound, "In cents.", 200);
deploy!(new_meaning, "In euros.", 100);

#[test]
fn a_request_survives_a_deploy_unless_its_tool_changes() {
    fn after_deploy(agent: impl guarded_tools::Agent) -> Vec<&'static str> {
        let store = MemoryStore::new();
        let before = block_on(Session::builder(old::Shop).create(store.clone(), "s")).unwrap();
        let outcome = block_on(before.call("refund", r#"{"amount":40}"#));
        let after = block_on(Session::builder(agent).open(store, "s")).unwrap();
        reasons(&after.approve(outcome.approval().unwrap()))
    }
    assert_eq!(after_deploy(same::Shop), ["done"]);
    assert_eq!(after_deploy(new_bound::Shop), ["approval_expired"]);
    assert_eq!(after_deploy(new_meaning::Shop), ["approval_expired"]);
}

#[test]
fn another_type_of_the_same_name_cannot_run_a_request() {
    #[agent(permissions = "pay", irreversible = true, tools(pay))]
    struct Office(Arc<World>);

    let setup = Setup::new();
    let request = setup.open().ask("pay", "bob");
    let builder = Session::builder(Office(setup.world.clone()));
    let namesake = block_on(builder.open(setup.store.clone(), "s")).unwrap();
    assert_eq!(reasons(&namesake.approve(&request)), ["approval_expired"]);
    assert!(setup.world.ran().is_empty());
}
