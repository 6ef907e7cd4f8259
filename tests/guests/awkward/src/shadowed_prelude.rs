use crate::call;

#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, unused_macros)]
mod shadowed {
    use ::guarded_tools::{agent, capability, input, tool};
    use ::std::{option, primitive, string};

    type Result<T> = ::std::result::Result<T, string::String>;
    struct Option;
    struct String;
    struct Vec;
    struct Box;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct bool;
    struct i128;
    struct f64;
    struct usize;
    trait Clone {}
    trait Default {}
    trait Send {}
    mod core {}
    mod std {}
    mod guarded_tools {}
    macro_rules! panic {
        () => {};
    }

    const MOST: u8 = 9;

    #[capability(permissions = "none")]
    pub struct Clock;

    #[input]
    enum Shape {
        Dot,
        Line {
            #[arg(max = MOST, default)]
            length: u8,
        },
    }

    #[tool(permissions = "read", irreversible = false, external_data = false, authorize = allow)]
    async fn draw(
        #[context] _clock: &Clock,
        #[arg(pattern = "[a-z]+", max_len = 8, default = "ink")] pen: &str,
        shape: option::Option<Shape>,
    ) -> Result<string::String> {
        async {}.await;
        Result::Ok(::std::format!("{pen} {shape:?}"))
    }

    fn allow(_: &Clock, _: &DrawInput) -> primitive::bool {
        true
    }

    #[agent(permissions = "read", tools(draw))]
    pub struct Painter(pub Clock);
}

#[test]
fn expansions_use_no_name_from_the_prelude() {
    let agent = shadowed::Painter(shadowed::Clock);
    assert_eq!(call(agent, "draw", r#"{"shape":{"type":"line"}}"#), "ink Some(Line { length: 0 })");
}
