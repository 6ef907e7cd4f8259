use crate::call;

/// Every part arrives as a fragment, which a procedural macro sees inside an invisible group.
macro_rules! declare {
    (
        $(#[$doc:meta])* $vis:vis $tool:ident($parameter:ident: $ty:ty) $body:block,
        $library:path, $permissions:literal, $flag:expr, $max:expr, $context:ty, $listed:path
    ) => {
        #[guarded_tools::capability(
            crate = $library, permissions = $permissions, external_data = $flag
        )]
        struct Store;

        #[guarded_tools::input(crate = $library)]
        struct Page {
            #[arg(max = $max, default = $max)]
            size: u32,
        }

        $(#[$doc])*
        #[guarded_tools::tool(
            crate = $library,
            permissions = $permissions, irreversible = $flag, external_data = $flag
        )]
        $vis fn $tool(
            #[context] _store: $context,
            #[arg(max_len = $max)] $parameter: $ty,
            _page: Option<Page>,
        ) -> usize $body

        #[guarded_tools::agent(crate = $library, permissions = $permissions, tools($listed))]
        struct Declared(Store);
    };
}

declare! {
    /// Measures a text.
    measure(text: &str) { text.len() },
    ::guarded_tools, "read:store", false, 1 + 2, &Store, self::measure
}

/// One parameter is named by the caller and one by the macro, and the library by `$crate`.
macro_rules! subtract {
    ($outer:ident) => {
        #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
        fn subtract($outer: i32, inner: i32) -> i32 {
            $outer - inner
        }

        #[guarded_tools::agent(
                    crate = $crate::from_macro_rules::library, permissions = "none", tools(subtract)
                )]
        struct Calculator;
    };
}

use guarded_tools as library;
subtract!(outer);

#[test]
fn fragments_work_as_written_tokens_do() {
    assert_eq!(call(Declared(Store), "measure", r#"{"text":"abc"}"#), "3");
    assert!(call(Declared(Store), "measure", r#"{"text":"abcd"}"#).contains("invalid_length"));
    assert_eq!(<Declared as guarded_tools::Agent>::tools()[0].description(), "Measures a text.");
    assert_eq!(call(Calculator, "subtract", r#"{"outer":5,"inner":3}"#), "2");
}
