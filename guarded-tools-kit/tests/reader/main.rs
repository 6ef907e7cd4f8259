//! Every query goes to a database that these tests make.

mod postgres;
mod shared;
mod sqlite;
#[cfg(target_os = "linux")]
mod users;

use guarded_tools::block_on;
use guarded_tools_kit::sql::Reader;

const SHOP: &str = "
    CREATE TABLE contacts (id integer PRIMARY KEY, name text, owner text);
    INSERT INTO contacts VALUES (1, 'Анна', 'swordfish'), (2, 'Bob', 'marlin');
    CREATE TABLE orders (id integer PRIMARY KEY, cents bigint);
    INSERT INTO orders VALUES (1, 500), (2, 700), (3, NULL);
    CREATE TABLE secrets (token text);
    INSERT INTO secrets VALUES ('swordfish');
    CREATE VIEW owners AS SELECT owner FROM contacts;
    CREATE VIEW owned AS SELECT name FROM contacts WHERE owner = 'marlin';";
const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

#[track_caller]
fn rows(reader: &Reader, sql: &str) -> String {
    block_on(reader.query(sql)).unwrap_or_else(|error| panic!("{sql}: {error}"))
}

/// The one value of a result.
#[track_caller]
fn value(reader: &Reader, sql: &str) -> String {
    let rows = rows(reader, sql);
    let [_, row] = Vec::from_iter(rows.lines())[..] else { panic!("{sql}: {rows}") };
    row[1..row.len() - 1].to_owned()
}

/// Asserts that the model hears of this cause, and of no hidden value.
#[track_caller]
fn assert_refused(reader: &Reader, sql: &str, cause: &str) {
    let error = block_on(reader.query(sql)).expect_err(sql);
    let (text, is_visible) = (error.to_string(), std::error::Error::source(&error).is_some());
    assert!(text.contains(cause) && is_visible && !text.contains("swordfish"), "{sql}: {text}");
}

/// The tests that hold for both databases. `Database::new(sql)` makes one, and `open(options)` a reader.
macro_rules! shared_tests {
    ($(#[$attribute:meta])*) => {
        shared_tests! { @each [$(#[$attribute])*]
            ordinary_spellings_give_the_same_rows
            a_mistake_comes_in_the_databases_words
            nothing_is_written
            a_cut_result_says_so
            a_query_without_end_is_stopped
            only_what_is_listed_can_be_read
            a_list_with_a_mistake_is_an_error
            the_tools_run_unasked_and_bring_external_data
        }
    };
    (@each $attributes:tt $($name:ident)*) => { $(shared_tests! { @one $attributes $name })* };
    (@one [$($attribute:tt)*] $name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            let database = Database::new(crate::SHOP);
            crate::shared::$name(&|options| database.open(options));
        }
    };
}
use shared_tests;
