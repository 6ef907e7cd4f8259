//! These need `TEST_POSTGRES_URL`, a superuser of a server that is theirs to change, and
//! `TEST_POSTGRES_CERTIFICATE`, the file of its certificate for 127.0.0.1. The server must preload
//! `pg_stat_statements`.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, io, process, thread};

use guarded_tools::block_on;
use guarded_tools_kit::sql::{Options, Reader};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};

use crate::{SHOP, assert_refused, rows, shared_tests, value};

/// A refusal suggests the first name that is free, so only one test at a time may take it.
static NAMING: Mutex<()> = Mutex::new(());

struct Database(String);

/// The first column of the last row, as text.
fn execute(url: &str, sql: &str) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut db = PgConnection::connect(url).await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut db).await;
        let rows = rows.unwrap_or_else(|error| panic!("{sql}: {error}"));
        db.close().await.unwrap();
        rows.last().map(|row| row.get_unchecked(0)).unwrap_or_default()
    })
}

fn server() -> String {
    env::var("TEST_POSTGRES_URL").unwrap()
}

fn fresh_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("kit_{}_{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

impl Database {
    fn new(sql: &str) -> Self {
        Self::with("", sql)
    }

    fn with(settings: &str, sql: &str) -> Self {
        let database = Self(fresh_name());
        execute(
            &format!("{}/postgres", server()),
            &format!("CREATE DATABASE {} {settings}", database.0),
        );
        database.execute(sql);
        database
    }

    fn admin_url(&self) -> String {
        format!("{}/{}", server(), self.0)
    }

    fn url(&self, role: &str) -> String {
        format!("postgres://{role}:sesame@{}", self.admin_url().rsplit_once('@').unwrap().1)
    }

    fn execute(&self, sql: &str) -> String {
        execute(&self.admin_url(), sql)
    }

    /// Runs the statements of the refusal of `url`, and gives that refusal and the new role.
    fn follow_advice(&self, url: &str, options: &Options) -> io::Result<(String, String)> {
        let _turn = NAMING.lock().unwrap_or_else(PoisonError::into_inner);
        let refusal = block_on(options.postgres(url)).expect_err(url);
        if refusal.kind() != io::ErrorKind::PermissionDenied {
            return Err(refusal);
        }
        let text = refusal.to_string();
        assert!(format!("{refusal:?}").contains(&text) && !text.contains("sesame"));
        let statements = text.split_once("\n\n").unwrap().1;
        let role = statements.split(' ').nth(2).unwrap().to_owned();
        self.execute(&format!("{statements} ALTER ROLE {role} PASSWORD 'sesame'"));
        Ok((text, role))
    }

    fn open(&self, options: Options) -> io::Result<Reader> {
        let (_, role) = self.follow_advice(&self.admin_url(), &options)?;
        block_on(options.postgres(&self.url(&role)))
    }

    fn wait_for_none(&self, from: &str) {
        let is_none = |_| {
            thread::sleep(Duration::from_millis(100));
            self.execute(&format!("SELECT count(*) FROM {from}")) == "0"
        };
        assert!((0..300).any(is_none), "{from}");
    }
}

shared_tests!(#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]);

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn verify_full_needs_a_trusted_certificate_of_the_host() {
    let database = Database::new(SHOP);
    let (_, role) = database.follow_advice(&database.admin_url(), &Options::new()).unwrap();
    let untrusted = format!("{}?sslmode=verify-full", database.url(&role));
    let root = env::var("TEST_POSTGRES_CERTIFICATE").unwrap();
    let trusted = format!("{untrusted}&sslrootcert={root}");

    let reader = block_on(Reader::postgres(&trusted)).unwrap();
    assert_eq!(value(&reader, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"), "true");
    for url in [untrusted, trusted.replace("127.0.0.1", "localhost")] {
        let error = block_on(Reader::postgres(&url)).expect_err(&url).to_string();
        assert!(error.contains("certificate") && !error.contains("sesame"), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn values_come_out_right() {
    let database = Database::new(
        "CREATE TYPE mood AS ENUM ('ok', 'sad'); CREATE DOMAIN cents AS bigint; CREATE TABLE a (b int);
        CREATE TYPE pair AS (a mood, b cents[])",
    );
    let reader = database.open(Options::new()).unwrap();
    let cases = [
        ("9223372036854775807", "9223372036854775807"),
        ("12345678901234567890.1234567890", "12345678901234567890.1234567890"),
        ("0.1::float8 + 0.2, 0.1::real", "0.30000000000000004,0.1"),
        ("'NaN'::numeric, '-inf'::float8", r#""NaN","-Infinity""#),
        ("NULL, 'null', true", r#"null,"null",true"#),
        (
            "'2026-03-01'::date, 'infinity'::date, '12:30'::time",
            r#""2026-03-01","infinity","12:30:00""#,
        ),
        ("'2026-03-01 12:00:00.5+02'::timestamptz", r#""2026-03-01T10:00:00.5+00:00""#),
        ("'1 month 90 minutes'::interval", r#""1 mon 01:30:00""#),
        ("md5('')::uuid", r#""d41d8cd9-8f00-b204-e980-0998ecf8427e""#),
        ("E'{\"a\":\\n1.10}'::json, '[1e2]'::jsonb", r#"{"a": 1.10},[100]"#),
        ("ARRAY[[1, NULL], [3, 4]], ARRAY['ok'::mood]", r#"[[1,null],[3,4]],["ok"]"#),
        ("'sad'::mood, 5::cents, ('ok', '{1}')::pair", r#""sad",5,{"a":"ok","b":[1]}"#),
        (r"'\x00ff'::bytea, E'a\n'", r#""\\x00ff","a\n""#),
        ("'10.0.0.0/8'::cidr, int4range(1, 3), 'r'::\"char\"", r#""10.0.0.0/8","[1,3)","r""#),
        (
            "ROW(1, 'a'), pg_sleep(0), 'a'::regclass, 'a b'::tsvector",
            r#"{"f1":1,"f2":"a"},"","a","'a' 'b'""#,
        ),
    ];
    for (sql, expected) in cases {
        assert_eq!(value(&reader, &format!("SELECT {sql}")), expected);
    }
    assert_refused(&reader, "SELECT '{[1,3)}'::int4multirange", "cast it with ::text");
    for catalog in ["information_schema.columns", "pg_stat_activity", "pg_locks"] {
        assert_eq!(rows(&reader, &format!("SELECT * FROM {catalog} LIMIT 1")).lines().count(), 2);
    }
    let cut = rows(&reader, "SELECT repeat('a', 20000000)");
    assert!(cut.contains("The result is cut") && cut.len() < 50_200);
    let error = block_on(reader.query("SELECT repeat('a', 100000)::int")).unwrap_err().to_string();
    assert!(error.starts_with("invalid input") && error.len() < 2100);
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn nothing_outlives_a_query() {
    let database = Database::new(&format!(
        "{SHOP} CREATE SEQUENCE numbers;
        CREATE FUNCTION wipe() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
        CREATE FUNCTION next() RETURNS bigint SECURITY DEFINER LANGUAGE sql AS $$SELECT nextval('numbers')$$"
    ));
    let options = Options::new().trust_function("wipe").trust_function("public.next");
    let reader = database.open(options).unwrap();
    let refusals = [
        ("SELECT wipe()", "read-only transaction"),
        ("SELECT next()", "read-only transaction"),
        ("SELECT setval('numbers', 9)", "permission denied"),
        ("SELECT set_config('transaction_read_only', 'off', true), wipe()", "read-write mode"),
        ("SELECT set_config('role', 'pg_write_all_data', false)", "permission denied"),
        ("SELECT * FROM orders FOR UPDATE", ""),
        ("SELECT pg_read_file('PG_VERSION')", "permission denied"),
        ("SET default_transaction_read_only = off", "only one SELECT"),
        ("COPY orders TO STDOUT", "only one SELECT"),
        ("COPY orders FROM STDIN", "only one SELECT"),
        ("DO 'BEGIN PERFORM wipe(); END'", "only one SELECT"),
        ("EXPLAIN ANALYZE SELECT wipe()", "only one SELECT"),
        ("SHOW timezone", "only one SELECT"),
    ];
    refusals.iter().for_each(|(sql, cause)| assert_refused(&reader, sql, cause));

    rows(&reader, "SELECT pg_advisory_lock(7), set_config('timezone', 'Asia/Tokyo', false)");
    assert_eq!(database.execute("SELECT pg_try_advisory_lock(7)"), "t");
    assert_eq!(value(&reader, "SELECT current_setting('timezone')"), "\"UTC\"");
    // Before version 16, a read-only transaction can make a large object.
    let _ = block_on(reader.query("SELECT lo_from_bytea(0, 'a')"));
    let state = "SELECT concat_ws(' ', (SELECT count(*) FROM pg_largeobject_metadata),
        (SELECT count(*) FROM orders), nextval('numbers'))";
    assert_eq!(database.execute(state), "0 3 1");
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn the_server_ends_a_query_that_lifts_its_own_time_limit() {
    let database = Database::new(SHOP);
    let reader = database.open(Options::new().timeout(Duration::from_secs(2))).unwrap();
    let sql =
        "SELECT set_config('statement_timeout', '0', false), pg_advisory_lock(8), pg_sleep(600)";
    assert_refused(&reader, sql, "within 2s");
    database
        .wait_for_none("pg_stat_activity WHERE datname = current_database() AND usename <> user");
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_role_that_can_do_more_is_refused_with_statements_that_work() {
    let cases = [
        ("ALTER ROLE $r SUPERUSER", "has SUPERUSER"),
        ("ALTER ROLE $r CREATEROLE", "has CREATEROLE"),
        ("ALTER ROLE $r BYPASSRLS", "has BYPASSRLS"),
        ("CREATE ROLE $r_a REPLICATION; GRANT $r_a TO $r", "has REPLICATION through"),
        ("GRANT pg_read_server_files TO $r", "member of pg_read_server_files"),
        ("GRANT pg_read_all_data TO $r", "member of pg_read_all_data"),
        ("CREATE ROLE $r_a IN ROLE pg_signal_backend; GRANT $r_a TO $r", "pg_signal_backend"),
        (
            "CREATE ROLE $r_a; GRANT $r_a TO $r; GRANT DELETE ON orders TO $r_a",
            "write to public.orders",
        ),
        ("GRANT UPDATE (cents) ON orders TO $r", "write to public.orders"),
        ("GRANT INSERT (cents), TRUNCATE ON orders TO PUBLIC", "write to public.orders"),
        ("CREATE SEQUENCE ids; GRANT USAGE ON ids TO PUBLIC", "can write to public.ids"),
        ("CREATE TYPE $r AS (); ALTER TYPE $r OWNER TO $r", "owns type"),
        ("GRANT CREATE ON SCHEMA public TO PUBLIC", "create objects in the schema public"),
        ("GRANT SELECT ON pg_authid TO $r", "read pg_catalog.pg_authid"),
        ("GRANT EXECUTE ON FUNCTION pg_read_file(text) TO PUBLIC", "call pg_catalog.pg_read_file"),
        ("CREATE FUNCTION $r(a int = 1) RETURNS int SECURITY DEFINER RETURN a", "owner's rights"),
        ("CREATE EXTENSION dblink", "opens other connections"),
        ("GRANT SELECT ON contacts TO $r", "can read contacts.name, which is not listed"),
        ("GRANT SELECT (owner) ON owners TO PUBLIC", "can read owners.owner"),
        (
            "CREATE ROLE $r_a; GRANT $r_a TO $r; GRANT SELECT ON secrets TO $r_a",
            "can read secrets.token",
        ),
        ("REVOKE SELECT (id) ON contacts FROM $r", "cannot read contacts.id"),
    ];
    let odd = r#"CREATE SCHEMA "Sales 1"; CREATE TABLE "Sales 1"."order" ("A""b" int, c int);
        CREATE EXTENSION pg_stat_statements"#;
    let database = Database::new(&format!("{SHOP}{odd}"));
    let options = Options::new().columns("contacts", ["id"]).columns("Sales 1.order", ["A\"b"]);
    for (change, cause) in cases {
        let (_, role) = database.follow_advice(&database.admin_url(), &options).unwrap();
        let reader = block_on(options.postgres(&database.url(&role))).unwrap();
        let change = change.replace("$r", &role);
        database.execute(&format!("ALTER ROLE {role} NOINHERIT; {change}"));

        let late = block_on(reader.query("SELECT 1")).expect_err(&change);
        assert!(std::error::Error::source(&late).is_none(), "the model must not see: {late}");
        let (refusal, role) = database.follow_advice(&database.url(&role), &options).unwrap();
        assert!(refusal.contains(cause), "{refusal}");
        let reader = block_on(options.postgres(&database.url(&role))).expect(&refusal);
        assert_eq!(value(&reader, r#"SELECT count("A""b") FROM "Sales 1"."order""#), "0");
    }
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn the_grants_alone_can_narrow_a_reader() {
    let database = Database::new(&format!("{SHOP} ANALYZE"));
    let options = Options::new().columns("contacts", ["id", "name"]);
    let (_, role) = database.follow_advice(&database.admin_url(), &options).unwrap();
    let reader = block_on(Reader::postgres(&database.url(&role))).unwrap();
    let expected =
        "The dialect is PostgreSQL. The time zone is UTC.\ncontacts(id integer, name text)";
    assert_eq!(block_on(reader.list_tables()).unwrap(), expected);
    for sql in ["*", "to_json(contacts)", "query_to_xml('TABLE secrets', true, true, '')"] {
        assert_refused(&reader, &format!("SELECT {sql} FROM contacts"), "list_tables");
    }
    assert_eq!(value(&reader, "SELECT count(*) FROM pg_stats WHERE attname = 'owner'"), "0");
    assert!(!format!("{reader:?}").contains("sesame"));

    let error = block_on(Reader::postgres(&database.url(&role).replace("sesame", "wrong")));
    assert!(error.unwrap_err().to_string().contains("password authentication failed"));
}

#[test]
fn another_kind_of_url_is_an_error_that_does_not_repeat_it() {
    for url in
        ["", "shop.db", "mysql://a:sesame@db.test/shop", "postgres://a:sesame@db.test:x/shop"]
    {
        let error = block_on(Reader::postgres(url)).unwrap_err().to_string();
        assert!(error.contains("no PostgreSQL URL") && !error.contains("sesame"), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_query_cannot_read_the_text_of_another() {
    let database = Database::new("CREATE TABLE a (b int)");
    let reader = database.open(Options::new()).unwrap();
    let other = reader.clone();
    let other = thread::spawn(move || block_on(other.query("SELECT 'swordfish', pg_sleep(25);")));
    let sleeping = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    database.wait_for_none(&format!("(SELECT) AS _ WHERE NOT EXISTS (SELECT FROM {sleeping})"));

    let seen = block_on(reader.query(&format!("SELECT query FROM {sleeping}"))).unwrap();
    assert!(seen.contains("SELECT") && !seen.contains("swordfish"), "{seen}");
    database.execute(&format!("SELECT pg_cancel_backend(pid)::text FROM {sleeping}"));
    assert!(other.join().unwrap().is_err());
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_role_is_refused_while_another_program_uses_it() {
    let database = Database::new("CREATE TABLE a (b int)");
    let (_, role) = database.follow_advice(&database.admin_url(), &Options::new()).unwrap();
    let url = database.url(&role);
    let reader = block_on(Reader::postgres(&url)).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut other = runtime.block_on(PgConnection::connect(&url)).unwrap();

    let end_it = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE usename = current_user AND pid <> pg_backend_pid()";
    block_on(reader.query(end_it)).unwrap_err();
    runtime.block_on(other.ping()).unwrap();
    let (refusal, own_role) = database.follow_advice(&url, &Options::new()).unwrap();
    assert!(refusal.contains("queries of another program"), "{refusal}");
    block_on(Reader::postgres(&database.url(&own_role))).unwrap();

    runtime.block_on(other.close()).unwrap();
    database.wait_for_none(&format!("pg_stat_activity WHERE usename = '{role}'"));
    assert_eq!(value(&reader, "SELECT count(*) FROM a"), "0");
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn pg_stat_statements_is_closed_unless_it_is_trusted() {
    let database = Database::new("CREATE TABLE a (b int); CREATE EXTENSION pg_stat_statements");
    let trusting = Options::new().trust_function("pg_stat_statements");
    let (_, role) = database.follow_advice(&database.admin_url(), &trusting).unwrap();
    let url = database.url(&role);
    let reader = block_on(trusting.postgres(&url)).unwrap();
    rows(&reader, "SELECT b AS swordfish FROM a");
    assert!(
        rows(&reader, "SELECT query FROM pg_stat_statements WHERE query ~ 'AS sword'")
            .contains("swordfish")
    );

    let (refusal, _) = database.follow_advice(&url, &Options::new()).unwrap();
    assert!(refusal.contains("shows the queries of other readers"), "{refusal}");
    let reader = block_on(Reader::postgres(&url)).unwrap();
    for from in ["pg_stat_statements", "pg_stat_statements(true)"] {
        assert_refused(&reader, &format!("SELECT query FROM {from}"), "permission denied");
    }
    assert!(!block_on(reader.list_tables()).unwrap().contains("pg_stat_statements("));
    database.execute("SET ROLE pg_monitor; SELECT count(*) FROM pg_stat_statements");
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn the_lower_time_limit_holds() {
    let database = Database::new(SHOP);
    let reader = database.open(Options::new()).unwrap();
    let set = |limit| {
        database
            .execute(&format!("ALTER DATABASE {} SET statement_timeout = '{limit}'", database.0))
    };
    set("1h");
    assert_eq!(value(&reader, "SELECT current_setting('statement_timeout')"), "\"30s\"");
    set("2s");
    assert_refused(&reader, "SELECT pg_sleep(20);", "within 2s");
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn the_time_zone_is_that_of_the_role_or_the_database() {
    let database = Database::new(SHOP);
    let (_, role) = database.follow_advice(&database.admin_url(), &Options::new()).unwrap();
    let reader = block_on(Reader::postgres(&database.url(&role))).unwrap();
    let cases = [
        (format!("DATABASE {}", database.0), "Asia/Tokyo", "\"2026-03-02\""),
        (format!("ROLE {role}"), "America/Lima", "\"2026-03-01\""),
        (format!("ROLE {role} IN DATABASE {}", database.0), "Asia/Seoul", "\"2026-03-02\""),
    ];
    for (whose, zone, date) in cases {
        database.execute(&format!("ALTER {whose} SET timezone = '{zone}'"));
        assert_eq!(value(&reader, "SELECT '2026-03-01 20:00Z'::timestamptz::date;"), date);
        assert!(block_on(reader.list_tables()).unwrap().contains(&format!("time zone is {zone}.")));
    }
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_partition_is_listed_only_without_its_parent() {
    let database = Database::new(
        "CREATE TABLE events (a int, b int) PARTITION BY LIST (a);
        CREATE TABLE part PARTITION OF events DEFAULT PARTITION BY LIST (b);
        CREATE TABLE leaf PARTITION OF part DEFAULT",
    );
    let cases = [
        (Options::new(), "events(a integer, b integer)"),
        (Options::new().tables(["events", "leaf"]), "events(a integer, b integer)"),
        (Options::new().tables(["leaf"]), "leaf(a integer, b integer)"),
        (
            Options::new().columns("events", ["a"]).columns("leaf", ["b"]),
            "events(a integer)\nleaf(b integer)",
        ),
    ];
    for (options, expected) in cases {
        let tables = block_on(database.open(options).unwrap().list_tables()).unwrap();
        assert_eq!(tables.split_once('\n').unwrap().1, expected);
    }
    let (_, role) = database.follow_advice(&database.admin_url(), &Options::new()).unwrap();
    let error = block_on(Options::new().tables(["events"]).postgres(&database.url(&role)));
    assert!(error.unwrap_err().to_string().contains("can read leaf.a, which is not listed"));
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_server_that_counts_bytes_gives_the_same_text() {
    let database = Database::with("ENCODING SQL_ASCII TEMPLATE template0", SHOP);
    crate::shared::ordinary_spellings_give_the_same_rows(&|options| database.open(options));
    let reader = database.open(Options::new().max_bytes(100)).unwrap();
    for start in ["", "a", "ab"] {
        let cut = rows(&reader, &format!("SELECT '{start}' || repeat('€', 99)"));
        assert!(cut.contains("€…(cut)]\nThe result is cut in row 1"), "{cut}");
    }
}

#[test]
#[ignore = "needs PostgreSQL; `.ci/run postgres` runs it"]
fn a_server_without_a_free_connection_is_busy() {
    let database = Database::new(SHOP);
    let reader = database.open(Options::new()).unwrap();
    database.execute(&format!("ALTER DATABASE {} CONNECTION LIMIT 0", database.0));
    assert_refused(&reader, "SELECT 1", "busy; try again");
}
