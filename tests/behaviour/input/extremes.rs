//! Declarations that are themselves very deep or very wide.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use guarded_tools::{Reason, Session, agent, block_on, input, tool};

macro_rules! nested {
    ($last:ident) => {
        #[input]
        struct $last {}
    };
    ($outer:ident $inner:ident $($rest:ident)*) => {
        #[input]
        struct $outer {
            inner: Option<Vec<$inner>>,
        }
        nested!($inner $($rest)*);
    };
}

nested!(A B C D E F G H I J K L M N O P Q);

#[test]
fn nesting_over_32_is_refused_also_where_it_is_declared() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);

    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn deep(#[expect(unused_variables)] inner: Vec<A>) {
        RUNS.fetch_add(1, SeqCst);
    }
    #[agent(permissions = "none", tools(deep))]
    struct Deep;

    let around = |core| format!("{}{core}{}", r#"{"inner":["#.repeat(16), "]}".repeat(16));
    let reason = |core| block_on(Session::new(Deep).call("deep", &around(core))).reason();
    assert_eq!((reason("{}"), RUNS.load(SeqCst)), (Some(Reason::TooLarge), 0));
    assert_eq!((reason(""), RUNS.load(SeqCst)), (None, 1));
}

macro_rules! wide {
    ($($field:ident)*) => {
        #[input]
        struct Wide {
            $($field: Option<u8>,)*
        }
    };
}

wide!(
    a0 a1 a2 a3 a4 a5 a6 a7 b0 b1 b2 b3 b4 b5 b6 b7 c0 c1 c2 c3 c4 c5 c6 c7 d0 d1 d2 d3 d4 d5 d6 d7
    e0 e1 e2 e3 e4 e5 e6 e7 f0 f1 f2 f3 f4 f5 f6 f7 g0 g1 g2 g3 g4 g5 g6 g7 h0 h1 h2 h3 h4 h5 h6 h7
    last
);

#[test]
fn a_key_after_the_first_64_is_read_and_cannot_be_repeated() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);

    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn ends(wide: Wide) -> [Option<u8>; 2] {
        RUNS.fetch_add(1, SeqCst);
        [wide.a0, wide.last]
    }
    #[agent(permissions = "none", tools(ends))]
    struct Ends;

    let call = |text| block_on(Session::new(Ends).call("ends", text));
    let repeated = call(r#"{"wide":{"last":1,"last":2}}"#);
    assert_eq!((repeated.reason(), RUNS.load(SeqCst)), (Some(Reason::DuplicateField), 0));
    assert_eq!(call(r#"{"wide":{"last":2,"a0":1}}"#).text(), "[1,2]");
}
