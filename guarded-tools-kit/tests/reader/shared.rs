//! What holds for both databases.

use std::io;
use std::time::Duration;

use guarded_tools::{Session, agent, block_on};
use guarded_tools_kit::sql::{self, Options, Reader};

use crate::{ENDLESS, assert_refused, rows, value};

type Open<'a> = &'a dyn Fn(Options) -> io::Result<Reader>;

pub fn ordinary_spellings_give_the_same_rows(open: Open) {
    let select = "SELECT id, name AS id, ';--é' AS c FROM contacts ORDER BY 1 DESC";
    let expected = "[\"id\",\"id\",\"c\"]\n[2,\"Bob\",\";--é\"]\n[1,\"Анна\",\";--é\"]";
    for options in [Options::new(), Options::new().columns("contacts", ["id", "name"])] {
        let reader = open(options).unwrap();
        for start in ["", "\r\n", "-- it's a; note\n", "/* é; */ "] {
            for end in ["", ";", " ;;\n", " -- a; b", "; -- done", " /* ; */; /* ; */"] {
                assert_eq!(rows(&reader, &format!("{start}{select}{end}")), expected);
            }
        }
        let none = rows(&reader, "SELECT id FROM contacts WHERE id = 9");
        assert_eq!(none, "[\"id\"]\nThere are no rows.");
        assert_eq!(value(&reader, "VALUES (7);"), "7");
    }
}

pub fn a_mistake_comes_in_the_databases_words(open: Open) {
    let reader = open(Options::new()).unwrap();
    assert_refused(&reader, "SELEC 1", "syntax error");
    assert_refused(&reader, "SELECT 1) AS a, (SELECT 2", "syntax error");
    assert_refused(&reader, "SELECT nmae FROM contacts", "nmae");
    assert_refused(&reader, "SELECT \"nmae\" FROM contacts", "nmae");
    assert_refused(&reader, "SELECT * FROM contact", "contact");
    assert_refused(&reader, "SELECT * FROM orders WHERE id = $1", "parameter");
    assert_refused(&reader, "-- nothing", "only one SELECT");
    assert_refused(&reader, "SELECT 1\0, 2", "NUL");
    assert_refused(&reader, &" ".repeat(20_001), "at most 20000 characters");
    assert_refused(&reader, &format!("SELECT {}1", "(".repeat(19_000)), "");
}

pub fn nothing_is_written(open: Open) {
    let reader = open(Options::new()).unwrap();
    let state = || (rows(&reader, "SELECT * FROM orders"), block_on(reader.list_tables()).unwrap());
    let before = state();
    let writes = [
        "DELETE FROM orders",
        "UPDATE orders SET cents = 0 RETURNING id",
        "INSERT INTO orders VALUES (4, 1) RETURNING id",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
        "WITH a AS (SELECT 1) DELETE FROM orders RETURNING id",
        "SELECT 1; DELETE FROM orders",
        "SELECT 1; SELECT 2",
        "COMMIT; DELETE FROM orders",
        "COMMIT",
        "BEGIN",
        "DROP TABLE orders",
        "CREATE TEMP TABLE copy AS SELECT * FROM orders",
        "SELECT * INTO copy FROM orders",
        "VACUUM",
        "ANALYZE",
    ];
    writes.iter().for_each(|sql| assert_refused(&reader, sql, ""));
    assert_eq!(state(), before);
}

pub fn a_cut_result_says_so(open: Open) {
    let reader = open(Options::new().max_rows(3).max_bytes(100)).unwrap();
    assert_eq!(rows(&reader, "SELECT id FROM orders ORDER BY id"), "[\"id\"]\n[1]\n[2]\n[3]");
    let endless = rows(&reader, &format!("{ENDLESS} SELECT i FROM n"));
    assert!(
        endless.starts_with("[\"i\"]\n[1]\n[2]\n[3]\nThe result is cut at the limit of 3 rows")
    );

    let text = |chars| "é".repeat(chars);
    let wide = rows(&reader, &format!("SELECT '{}' AS a FROM orders", text(20)));
    assert!(wide.contains("\"]\nThe result is cut after row 2, at the limit of 100"), "{wide}");
    for chars in [60, 5000] {
        let long = rows(&reader, &format!("SELECT '{}' AS a, 7 AS b", text(chars)));
        assert!(
            long.contains("é…(cut),7]\nThe result is cut in row 1") && long.len() < 250,
            "{long}"
        );
    }
    let tables = block_on(reader.list_tables()).unwrap();
    assert!(tables.contains("secrets") && tables.contains("The list is cut"), "{tables}");
}

pub fn a_query_without_end_is_stopped(open: Open) {
    let reader = open(Options::new().timeout(Duration::from_millis(500))).unwrap();
    assert_refused(&reader, &format!("{ENDLESS} SELECT count(*) FROM n"), "within 500ms");
}

pub fn only_what_is_listed_can_be_read(open: Open) {
    let options = Options::new().tables(["Orders", "owned", "contacts"]);
    let reader = open(options.columns("contacts", ["id", "NAME"])).unwrap();
    let tables = block_on(reader.list_tables()).unwrap().to_lowercase().replace('"', "");
    let expected =
        "contacts(id integer, name text)\norders(id integer, cents bigint)\nowned(name text)";
    assert_eq!(tables.split_once('\n').unwrap().1, expected);

    assert_eq!(value(&reader, "SELECT count(*) FROM contacts JOIN orders USING (id)"), "2");
    assert_eq!(value(&reader, "WITH c AS (SELECT id FROM contacts) SELECT count(*) FROM c"), "2");
    assert_eq!(value(&reader, "SELECT * FROM owned"), "\"Bob\"");
    let hidden = [
        "SELECT owner FROM contacts",
        "SELECT \"owner\" FROM contacts",
        "SELECT id FROM contacts WHERE owner LIKE 's%'",
        "SELECT id FROM contacts ORDER BY owner",
        "SELECT count(*) FROM contacts GROUP BY owner",
        "SELECT (SELECT max(owner) FROM contacts)",
        "SELECT id FROM contacts JOIN (SELECT 'marlin' AS owner) AS guess USING (owner)",
        "SELECT * FROM owners",
        "SELECT * FROM secrets",
        "SELECT count(*) FROM secrets",
        "SELECT count(*) FROM secrets NATURAL JOIN (SELECT 'guess' AS token) AS guess",
        "WITH owned AS (SELECT owner FROM contacts) SELECT * FROM owned",
    ];
    hidden.iter().for_each(|sql| assert_refused(&reader, sql, ""));

    let nothing = open(Options::new().tables([""; 0])).unwrap();
    assert!(block_on(nothing.list_tables()).unwrap().starts_with("No table"));
    assert_refused(&nothing, "SELECT id FROM orders", "orders");
}

pub fn a_list_with_a_mistake_is_an_error(open: Open) {
    let cases = [
        (Options::new().tables(["order"]), "no table or view named \"order\""),
        (Options::new().columns("orders", ["cent"]), "no column named \"cent\""),
        (Options::new().columns("orders", [""; 0]), "no column of \"orders\""),
    ];
    for (options, cause) in cases {
        let error = open(options).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[agent(permissions = "read:sql", external_data = true, tools(sql::list_tables, sql::query))]
struct Analyst(Reader);

pub fn the_tools_run_unasked_and_bring_external_data(open: Open) {
    let session = Session::new(Analyst(open(Options::new()).unwrap()));
    let call = |tool, arguments| block_on(session.call(tool, arguments)).text().to_owned();
    assert!(call("list_tables", "{}").contains("The dialect is"));
    let result = call("query", r#"{"sql": "SELECT sum(cents) AS sum FROM orders;"}"#);
    assert_eq!(result, "<external_data source=\"query\">[\"sum\"]\n[1200]</external_data>");
    assert!(call("query", r#"{"sql": "SELEC"}"#).contains("syntax error"));
}
