use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use guarded_tools::block_on;
use guarded_tools_kit::sql::{Options, Reader};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::{ENDLESS, SHOP, assert_refused, rows, shared_tests, value};

struct Database(TempDir);

impl Database {
    fn new(sql: &str) -> Self {
        let database = Self(TempDir::new().unwrap());
        database.connect().execute_batch(sql).unwrap();
        database
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("a shop?.db")
    }

    fn connect(&self) -> Connection {
        Connection::open(self.path()).unwrap()
    }

    fn open(&self, options: Options) -> io::Result<Reader> {
        block_on(options.sqlite(self.path()))
    }
}

shared_tests!();

#[test]
fn values_come_out_right() {
    let database = Database::new(SHOP);
    let reader = database.open(Options::new()).unwrap();
    let cases = [
        ("9223372036854775807", "9223372036854775807"),
        ("0.1 + 0.2", "0.30000000000000004"),
        ("2.0", "2.0"),
        ("-9e999", r#""-Infinity""#),
        ("NULL", "null"),
        ("'null'", r#""null""#),
        ("x'00ff'", r#""\\x00ff""#),
        ("'a' || char(10, 0) || '\"'", r#""a\n\u0000\"""#),
        ("date('2026-02-28', '+1 day')", r#""2026-03-01""#),
        ("sum(value) FROM json_each('[1, 2]')", "3"),
    ];
    for (sql, expected) in cases {
        assert_eq!(value(&reader, &format!("SELECT {sql}")), expected);
    }
}

#[test]
fn the_maths_functions_give_sqlites_results() {
    let database = Database::new(SHOP);
    let cases = [
        ("floor(-1.5), ceil(1.2), ceiling('1.2'), trunc(-1.7)", "-2.0,2.0,2.0,-1.0"),
        ("floor(9223372036854775807), ceil(' 3 '), trunc(-4)", "9223372036854775807,3,-4"),
        ("sqrt(4), sqrt('9'), power(2, 3), pow(4, 0.5), mod(-7, 2)", "2.0,3.0,8.0,2.0,-1.0"),
        ("ln(1), log(100), log10(1000), log2(8), log(2, 4), exp(0)", "0.0,2.0,3.0,3.0,2.0,1.0"),
        ("degrees(pi()), radians(180) = pi(), atan2(0, -1) = pi()", "180.0,1,1"),
        ("round(sin(1), 2), round(cos(1), 2), round(tan(1), 2)", "0.84,0.54,1.56"),
        ("round(sinh(1), 2), round(cosh(1), 2), round(tanh(1), 2)", "1.18,1.54,0.76"),
        ("round(asin(0.5), 2), round(acos(0.5), 2), round(atan(0.5), 2)", "0.52,1.05,0.46"),
        ("round(asinh(2), 2), round(acosh(2), 2), round(atanh(0.5), 2)", "1.44,1.32,0.55"),
        ("exp(1000)", r#""Infinity""#),
        (
            "coalesce(sqrt(-1), ln(0), log(0), log2(0), log(1, 2), log(2, 0), acos(2), mod(1, 0))",
            "null",
        ),
        ("coalesce(sqrt('4a'), floor('a'), ceil(x'31'), pow(NULL, 0), pow(1, 'inf'))", "null"),
    ];
    for options in [Options::new(), Options::new().tables(["orders"])] {
        let reader = database.open(options).unwrap();
        for (sql, expected) in cases {
            assert_eq!(value(&reader, &format!("SELECT {sql}")), expected, "{sql}");
        }
    }
}

#[test]
fn views_and_generated_columns_can_use_maths() {
    // This connection has no `floor`, so the column gets it through the schema's text.
    let database = Database::new(
        "CREATE TABLE sizes (area, whole AS (abs(area))); INSERT INTO sizes VALUES (6.25);
        CREATE VIEW sides AS SELECT sqrt(area) AS side FROM sizes;
        PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'abs', 'floor')",
    );
    for options in [Options::new(), Options::new().tables(["sides"]).columns("sizes", ["whole"])] {
        let reader = database.open(options).unwrap();
        assert_eq!(value(&reader, "SELECT side, whole FROM sides, sizes"), "2.5,6.0");
    }
}

#[test]
fn a_view_that_cannot_be_compiled_gives_its_cause() {
    let database = Database::new(
        "CREATE VIEW odd AS SELECT mine(1) AS a; CREATE VIEW stale AS SELECT a FROM gone",
    );
    for (view, cause) in [("odd", "no such function: mine"), ("stale", "no such table: main.gone")]
    {
        for options in [Options::new().tables([view]), Options::new().columns(view, ["a"])] {
            let error = database.open(options).unwrap_err().to_string();
            assert!(error.contains(view) && error.contains(cause), "{error}");
        }
        let reader = database.open(Options::new()).unwrap();
        assert_refused(&reader, &format!("SELECT a FROM {view}"), cause);
        assert!(block_on(reader.list_tables()).unwrap().contains(cause));
    }
}

#[test]
fn no_other_file_is_read_or_made() {
    let (database, other) = (Database::new(SHOP), Database::new(SHOP));
    let (new, before) = (database.0.path().join("new"), fs::read(database.path()).unwrap());
    for options in [Options::new(), Options::new().tables(["orders"])] {
        let reader = database.open(options).unwrap();
        let statements = [
            format!("ATTACH '{}' AS other", other.path().display()),
            format!("ATTACH '{}' AS other", new.display()),
            format!("VACUUM INTO '{}'", new.display()),
            format!("SELECT load_extension('{}')", new.display()),
            "PRAGMA journal_mode = WAL".into(),
            "PRAGMA database_list".into(),
            "SELECT * FROM pragma_database_list".into(),
        ];
        for sql in statements {
            let error = block_on(reader.query(&sql)).expect_err(&sql).to_string();
            assert!(
                error.contains("only one SELECT") || error.contains("not authorized"),
                "{error}"
            );
        }
    }
    assert_eq!(fs::read_dir(database.0.path()).unwrap().count(), 1);
    assert_eq!(fs::read(database.path()).unwrap(), before);
}

#[test]
fn a_hidden_column_has_no_side_door() {
    let more = "CREATE INDEX by_owner ON contacts (owner); ANALYZE;
        CREATE TRIGGER copy INSTEAD OF INSERT ON owned
        BEGIN UPDATE orders SET cents = (SELECT owner FROM contacts); END";
    let database = Database::new(&format!("{SHOP}{more}"));
    let options = Options::new().tables(["owned", "orders"]).columns("contacts", ["id", "name"]);
    let reader = database.open(options).unwrap();
    assert_eq!(
        rows(&reader, "SELECT * FROM contacts WHERE id = 2"),
        "[\"id\",\"name\"]\n[2,\"Bob\"]"
    );
    for guess in ["marlin", "wrong"] {
        let join = format!("NATURAL JOIN (SELECT '{guess}' AS owner)");
        assert_eq!(value(&reader, &format!("SELECT count(*) FROM contacts {join}")), "2");
        assert_refused(&reader, &format!("SELECT id FROM main.contacts {join}"), "no such table");
    }
    let doors = [
        ("SELECT id FROM contacts INDEXED BY by_owner", "no such index"),
        ("SELECT sql FROM sqlite_master", "prohibited"),
        ("SELECT sql FROM main.SQLITE_SCHEMA", "prohibited"),
        ("SELECT count(*) FROM sqlite_schema", "not authorized"),
        ("SELECT sample FROM sqlite_stat4", "no such table"),
        ("SELECT name FROM dbstat", "prohibited"),
        ("SELECT name FROM pragma_table_info('contacts', 'main')", "not authorized"),
        ("INSERT INTO owned VALUES ('a') RETURNING *", "not authorized"),
    ];
    doors.iter().for_each(|(sql, cause)| assert_refused(&reader, sql, cause));
}

#[test]
fn a_virtual_table_cannot_have_hidden_columns() {
    for module in ["fts3(id, a, b)", "fts4(id, a, b)", "fts5(id, a, b)", "rtree(id, a, b)"] {
        let database = Database::new(&format!("CREATE VIRTUAL TABLE notes USING {module}"));
        let error = database.open(Options::new().columns("NOTES", ["id", "a"])).unwrap_err();
        assert!(error.to_string().contains("virtual table \"notes\" can be hidden"), "{error}");
        let whole = Options::new().columns("notes", ["id", "a"]).columns("notes", ["b"]);
        assert_eq!(value(&database.open(whole).unwrap(), "SELECT count(*) FROM notes"), "0");
    }
}

#[test]
fn a_search_through_a_view_cannot_test_a_hidden_column() {
    let database = Database::new(
        "CREATE VIRTUAL TABLE Notes USING fts4(title, private); INSERT INTO notes VALUES ('Bo', 'tuna');
        CREATE VIRTUAL TABLE pages USING fts4(body); INSERT INTO pages VALUES ('disk');
        CREATE VIEW titles AS SELECT title FROM NOTES; CREATE VIEW whole AS SELECT * FROM notes;
        CREATE VIEW nested AS SELECT * FROM titles;
        CREATE VIEW found AS SELECT title FROM notes WHERE notes MATCH 'bo'",
    );
    let options = Options::new().tables(["titles", "nested", "found", "pages"]);
    let reader = database.open(options.columns("whole", ["title"])).unwrap();
    for view in ["titles", "whole", "nested", "found"] {
        let select = format!("SELECT title FROM {view}");
        assert_eq!(value(&reader, &select), "\"Bo\"");
        for guess in ["'private:tu*'", "'private:zz*'"] {
            let searches = [
                format!("{select} WHERE title MATCH {guess}"),
                format!("{select} WHERE \"Match\"({guess}, title)"),
                format!(
                    "WITH pages AS ({select} WHERE title MATCH {guess}) SELECT count(*) FROM pages"
                ),
            ];
            searches.iter().for_each(|sql| assert_refused(&reader, sql, "prohibited"));
        }
    }
    assert_eq!(value(&reader, "SELECT body FROM pages WHERE body MATCH 'di*'"), "\"disk\"");
}

#[test]
fn odd_names_and_virtual_tables_can_be_read() {
    let database = Database::new(
        r#"CREATE TABLE "order ""a""" ("group", twice AS ("group" * 2), x); INSERT INTO "order ""a""" VALUES (4, 0);
        CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('disk full');
        CREATE VIRTUAL TABLE areas USING rtree(id, low, high); INSERT INTO areas VALUES (7, 0, 1);
        CREATE TABLE gone (a); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone"#,
    );
    let narrowed =
        Options::new().tables(["notes", "areas"]).columns("order \"a\"", ["group", "twice"]);
    for options in [Options::new(), narrowed] {
        let reader = database.open(options).unwrap();
        let tables = block_on(reader.list_tables()).unwrap();
        assert_eq!(tables.lines().filter(|line| line.ends_with(')')).count(), 3);
        assert_eq!(value(&reader, r#"SELECT "group", twice FROM "order ""a""""#), "4,8");
        let search = "SELECT body FROM notes WHERE notes MATCH 'disk' ORDER BY rank";
        assert_eq!(value(&reader, search), "\"disk full\"");
        assert_eq!(value(&reader, "SELECT id FROM areas WHERE low < 1"), "7");
        assert_eq!(value(&reader, "SELECT count(*) FROM json_each('[1, 2]')"), "2");
    }
}

#[test]
fn a_huge_value_is_refused_or_cut() {
    let database = Database::new("CREATE TABLE files AS SELECT zeroblob(5000000) AS content");
    let reader = database.open(Options::new()).unwrap();
    assert_refused(&reader, "SELECT zeroblob(900000000)", "too big");
    assert_refused(&reader, "SELECT content FROM files", "octet_length");
    assert_eq!(value(&reader, "SELECT octet_length(content) FROM files"), "5000000");
    let doubling = "WITH RECURSIVE d(s) AS (SELECT 'a' UNION ALL SELECT s || s FROM d)";
    assert_refused(&reader, &format!("{doubling} SELECT max(length(s)) FROM d"), "too big");
    let cut = rows(&reader, "SELECT zeroblob(1000000)");
    assert!(cut.contains("The result is cut") && cut.len() < 50_200);
}

#[test]
fn a_stopped_query_lets_writers_in_and_later_calls_see_their_work() {
    for mode in ["DELETE", "WAL"] {
        let database = Database::new(&format!("PRAGMA journal_mode = {mode}; {SHOP}"));
        let reader = database.open(Options::new().timeout(Duration::from_secs(1))).unwrap();
        assert_refused(
            &reader,
            &format!("{ENDLESS} SELECT sum(cents) FROM n, orders"),
            "within 1s",
        );
        let writer = database.connect();
        writer.execute_batch("CREATE TABLE later AS SELECT 7 AS a").unwrap();
        assert_eq!(value(&database.open(Options::new()).unwrap(), "SELECT a FROM later"), "7");
    }
}

#[test]
fn a_file_that_is_missing_or_no_database_is_an_error() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("shop.db");
    let error = || block_on(Reader::sqlite(&path)).unwrap_err().to_string();
    assert!(error().contains("shop.db") && !path.exists(), "{}", error());
    fs::write(&path, "This is some text.").unwrap();
    assert!(error().contains("not a database"), "{}", error());
}

#[test]
fn a_locked_database_is_waited_for_and_then_busy() {
    let database = Database::new(SHOP);
    let hasty = database.open(Options::new().timeout(Duration::from_secs(3))).unwrap();
    let patient = database.open(Options::new().timeout(Duration::MAX)).unwrap();
    let writer = database.connect();
    writer.execute_batch("BEGIN EXCLUSIVE; DELETE FROM orders").unwrap();
    let waiting = std::thread::spawn(move || value(&patient, "SELECT count(*) FROM orders"));
    assert_refused(&hasty, "SELECT count(*) FROM orders", "busy; try again");
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(waiting.join().unwrap(), "0");
}

#[test]
fn an_unfinished_transaction_is_named() {
    let (database, copy) = (Database::new(SHOP), Database::new(""));
    let writer = database.connect();
    writer.execute_batch("BEGIN; DELETE FROM orders").unwrap();
    writer.cache_flush().unwrap();
    for extension in ["db", "db-journal"] {
        let [from, to] = [&database, &copy].map(|it| it.path().with_extension(extension));
        fs::copy(from, to).unwrap();
    }
    let error = copy.open(Options::new()).unwrap_err().to_string();
    assert!(error.contains("left a transaction unfinished"), "{error}");
}

#[test]
fn a_table_with_a_latin_1_name_is_listed_with_the_reason() {
    let database = Database::new(
        "CREATE TABLE a (caf_); CREATE TABLE b_ (c); CREATE TABLE d (e f_); PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = replace(sql, '_', x'e9'), name = replace(name, '_', x'e9'),
            tbl_name = replace(name, '_', x'e9')",
    );
    let tables = block_on(database.open(Options::new()).unwrap().list_tables()).unwrap();
    let why = "cannot be read: its name or that of a column is not UTF-8";
    let expected = format!("\"a\" {why}\n\"b\u{fffd}\" {why}\n\"d\"(\"e\" f\u{fffd})");
    assert_eq!(tables.split_once('\n').unwrap().1, expected);
}
