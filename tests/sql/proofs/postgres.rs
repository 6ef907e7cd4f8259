//! These tests crash their server, so they run only on the one that `.ci/steps/postgres.sh` starts.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use guarded_tools::{
    ErrorKind, MessageStore, PostgresStore, Provider, ScriptedModel, ScriptedTurn, Session,
    SessionRecord, Step, Store, ToolCall, agent, test_message_store, test_store, tool,
    wipe_and_test_purge,
};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgPool};

use crate::database::{Database, block_on};

/// A new database, and the server all to itself.
struct Postgres {
    url: String,
    _alone: MutexGuard<'static, u32>,
}

impl Postgres {
    fn new() -> Self {
        static DATABASES: Mutex<u32> = Mutex::new(0);
        let mut count = DATABASES.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        let server = setting("TEST_POSTGRES_URL");
        let name = format!("test_{}_{count}", std::process::id());
        execute(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
        Self { url: format!("{server}/{name}"), _alone: count }
    }

    /// A store whose connections have a run-time parameter set.
    async fn store_with(&self, name: &str, value: &str) -> Result<PostgresStore, sqlx::Error> {
        let options: sqlx::postgres::PgConnectOptions = self.url.parse()?;
        PostgresStore::new(PgPool::connect_with(options.options([(name, value)])).await?).await
    }
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/steps/postgres.sh"))
}

fn execute(url: &str, sql: &str) {
    block_on(async {
        let mut connection = PgConnection::connect(url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql.to_owned())).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    });
}

fn control(action: &str) {
    let status = Command::new("bash").args([&setting("TEST_POSTGRES_CONTROL"), action]).status();
    assert!(status.unwrap().success(), "the server did not {action}");
}

impl Database for Postgres {
    const PATIENCE: Duration = Duration::from_secs(5);

    fn url(&self) -> &str {
        &self.url
    }

    fn record(&self, session: &str) -> SessionRecord {
        block_on(async {
            let store =
                PostgresStore::new(PgPool::connect(&self.url).await.unwrap()).await.unwrap();
            store.load(session).await.unwrap().unwrap()
        })
    }

    fn outage<T>(&self, during: impl FnOnce() -> T) -> T {
        /// Starts the server after a failed assertion too, for the other tests.
        struct Restart;
        impl Drop for Restart {
            fn drop(&mut self) {
                control("start");
            }
        }
        control("crash");
        let _restart = Restart;
        during()
    }
}

crate::prove!(Postgres::new, #[ignore = "needs the server of .ci/steps/postgres.sh"]);

#[test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
fn keeps_the_contract_at_any_isolation_level() {
    for level in ["read committed", "repeatable read", "serializable"] {
        let database = Postgres::new();
        block_on(async {
            let store = database.store_with("default_transaction_isolation", level).await.unwrap();
            test_store(&store).await.unwrap_or_else(|error| panic!("{level}: {error}"));
            test_message_store(&store).await.unwrap_or_else(|error| panic!("{level}: {error}"));
            wipe_and_test_purge(&store).await.unwrap_or_else(|error| panic!("{level}: {error}"));
        });
    }
}

#[test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
fn uses_the_first_table_layout_with_no_right_to_create() {
    let database = Postgres::new();
    let role = format!("app_{}", std::process::id());
    execute(&database.url, &format!("CREATE ROLE {role}; REVOKE ALL ON SCHEMA public FROM PUBLIC"));
    execute(&database.url, &format!("GRANT USAGE ON SCHEMA public TO {role}"));
    let error = block_on(database.store_with("role", &role)).unwrap_err();
    assert!(error.to_string().contains("permission denied"), "{error}");

    execute(&database.url, include_str!("postgres-1.sql"));
    let grant = format!("GRANT SELECT, INSERT, UPDATE, DELETE ON guarded_tools_sessions TO {role}");
    execute(&database.url, &grant);
    block_on(async {
        let store = database.store_with("role", &role).await.unwrap();
        assert_eq!(store.load("chat-7").await.unwrap(), Some(SessionRecord::new(7, "{}")));
        assert!(store.save("chat-8", &SessionRecord::new(1, "{}"), None).await.unwrap());
        assert_eq!(store.purge(Duration::MAX).await.unwrap(), 0);
        assert_eq!(store.purge(Duration::from_secs(86_400)).await.unwrap(), 1);
        assert_eq!(store.load("chat-7").await.unwrap(), None);
    });
}

#[test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
fn uses_the_second_table_layout_with_no_right_to_create() {
    let (database, role) = (Postgres::new(), format!("chat_{}", std::process::id()));
    execute(&database.url, include_str!("postgres-2.sql"));
    let tables = "guarded_tools_sessions, guarded_tools_messages";
    let grant =
        format!("CREATE ROLE {role}; GRANT SELECT, INSERT, UPDATE, DELETE ON {tables} TO {role}");
    execute(&database.url, &grant);
    block_on(async {
        let store = database.store_with("role", &role).await.unwrap();
        assert!(
            store
                .append("chat-7", &SessionRecord::new(8, "{}"), 7, 2, &["three".into()])
                .await
                .unwrap()
        );
        assert_eq!(store.messages("chat-7", 1).await.unwrap(), ["two", "three"]);
        assert_eq!(store.purge(Duration::ZERO).await.unwrap(), 1);
        assert!(store.messages("chat-7", 0).await.unwrap().is_empty());
    });
}

/// Repeat a text.
#[tool(permissions = "send", irreversible = true, external_data = true)]
fn echo(#[arg(destination)] text: String) -> String {
    text
}

#[agent(permissions = "send", irreversible = true, external_data = true, tools(echo))]
struct Parrot;

/// PostgreSQL's `TEXT` cannot hold a NUL.
#[test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
fn a_nul_in_any_text_is_kept() {
    const TEXT: &str = "a\0b";
    let database = Postgres::new();
    block_on(async {
        let pool = PgPool::connect(&database.url).await.unwrap();
        let store = PostgresStore::new(pool).await.unwrap();
        let turn = ScriptedTurn::say(TEXT).and_call(TEXT, json!({ TEXT: TEXT }));
        let model = ScriptedModel::new(Provider::Anthropic).named(TEXT).then(turn);
        let model = model.call("echo", json!({ "text": TEXT })).say(TEXT);
        let builder = || Session::builder(Parrot).conversation(model.clone());

        let chat = builder().create(store.clone(), "chat").await.unwrap();
        let Step::Question(question) = chat.send(TEXT).await.unwrap() else { panic!("none asks") };
        let _ = chat.send_external(TEXT, TEXT).await.unwrap();
        let chat = builder().open(store.clone(), "chat").await.unwrap();
        let unknown = chat.decide(TEXT, question.approve()).await.unwrap_err();
        assert_eq!(unknown.kind(), ErrorKind::UnknownApproval);
        let decision = question.approve().by(TEXT).message(TEXT);
        assert_eq!(chat.decide(question.id(), decision).await.unwrap().to_string(), r"a\u{0}b");
        assert!(model.requests()[2].results()[1].contains(TEXT));
        let reopened = builder().open(store.clone(), "chat").await.unwrap();
        assert_eq!(reopened.messages().await.unwrap(), chat.messages().await.unwrap());

        let session = Session::builder(Parrot).create(store.clone(), "plain").await.unwrap();
        let call = ToolCall::new(TEXT, "echo", json!({ "text": TEXT }).to_string());
        let _ = session.call_all([call]).await;
        assert_eq!(session.pending().await.unwrap()[0].call_id(), TEXT);
        let refused = builder().create(store, TEXT).await.unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::InvalidSessionId);
    });
}
