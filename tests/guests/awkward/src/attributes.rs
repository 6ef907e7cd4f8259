use guarded_tools::{Agent, agent, capability, input, tool};

use crate::call;

#[capability(permissions = "none")]
struct User(u32);

#[tool(permissions = "read", irreversible = false, external_data = false)]
#[tracing::instrument(skip(user), ret)]
async fn traced_inside(#[context] user: &User, #[arg(max = 9)] add: u32) -> Result<u32, String> {
    Ok(user.0 + add)
}

#[tracing::instrument(skip_all)]
#[tool(permissions = "read", irreversible = false, external_data = false)]
async fn traced_outside(#[context] user: &User, #[arg(max = 9)] add: u32) -> u32 {
    user.0 + add
}

#[doc = concat!("Does ", "nothing.")]
#[tool(permissions = "read", irreversible = false, external_data = false)]
#[expect(unused_variables, reason = "an expectation must be met once, by the function")]
fn expecting(unused: u32) {}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn with_parameter_attribute(#[allow(unused_variables)] unused: u32, mut count: u32) -> u32 {
    #![allow(clippy::let_and_return)]
    count += 1;
    let result = count;
    result
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn with_odd_name(#[expect(non_snake_case)] userId: u32) -> u32 {
    userId
}

#[input]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[non_exhaustive]
enum Size {
    Small,
    #[deprecated = "ask for a small one"]
    Tiny,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
#[deprecated = "sizes are going away"]
fn is_small(size: Option<Size>) -> bool {
    size.is_some_and(|size| size == Size::Small)
}

#[agent(
    permissions = "read",
    tools(
        traced_inside,
        traced_outside,
        expecting,
        with_parameter_attribute,
        with_odd_name,
        is_small
    )
)]
#[allow(deprecated)]
struct Annotated(User);

#[test]
fn instrument_works_on_either_side() {
    for name in ["traced_inside", "traced_outside"] {
        assert_eq!(call(Annotated(User(1)), name, r#"{"add":2}"#), "3");
        assert!(call(Annotated(User(1)), name, r#"{"add":10}"#).contains("invalid_value"));
    }
}

#[test]
fn other_attributes_are_kept() {
    assert_eq!(Annotated::tools()[2].description(), "Does nothing.");
    let json = r#"{"unused":0,"count":1}"#;
    assert_eq!(call(Annotated(User(1)), "with_parameter_attribute", json), "2");
    assert_eq!(call(Annotated(User(1)), "with_odd_name", r#"{"userId":7}"#), "7");
    assert_eq!(call(Annotated(User(1)), "is_small", r#"{"size":"tiny"}"#), "false");
}
