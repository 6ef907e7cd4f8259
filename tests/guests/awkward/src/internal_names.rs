use guarded_tools::{agent, capability, input, tool};

use crate::call;

#[capability(permissions = "none")]
struct Context(u32);

/// Named like the library's hidden items.
#[input]
struct Field {
    __node: u32,
    __values: u32,
    __formatter: u32,
}

#[input]
enum Value {
    Some { __value0: u32 },
    None,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn run(
    #[context] __context0: &Context,
    __input: u32,
    __value: Field,
    __gt: Option<Value>,
    input: u32,
) -> u32 {
    let inner = if let Some(Value::Some { __value0 }) = __gt { __value0 } else { 0 };
    __context0.0 + __input + __value.__node + __value.__values + __value.__formatter + inner + input
}

#[tool(permissions = "read", irreversible = false, external_data = false, authorize = authorize)]
fn toolset() {}

fn authorize(_: &ToolsetInput) -> bool {
    true
}

#[agent(permissions = "read", tools(run, toolset))]
struct Agent {
    field: Context,
}

#[test]
fn names_of_the_user_do_not_meet_ours() {
    let json = r#"{"__input":2,"__value":{"__node":4,"__values":8,"__formatter":16},
        "__gt":{"type":"some","__value0":32},"input":64}"#;
    assert_eq!(call(Agent { field: Context(1) }, "run", json), "127");
    assert_eq!(call(Agent { field: Context(1) }, "toolset", "{}"), "ok");
}
