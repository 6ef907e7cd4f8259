use guarded_tools::{agent, capability, input, tool};

use crate::{call, names};

#[capability(permissions = "none")]
struct Clock;

#[input]
struct Range {
    r#in: u32,
}

#[tool(
    permissions = "write",
    irreversible = false,
    external_data = false,
    at_least_one(r#type, r#for)
)]
fn r#move(#[context] r#ref: &Clock, r#type: Option<String>, r#for: Option<Range>) -> String {
    let Clock = r#ref;
    format!("{:?}", MoveInput { r#type, r#for })
}

#[agent(permissions = "write", tools(r#move), accept_risk(r#move = "it changes nothing"))]
struct Mover {
    r#ref: Clock,
}

#[test]
fn the_prefix_is_no_part_of_a_name() {
    assert_eq!(names::<Mover>(), ["move"]);
    assert_eq!(
        call(Mover { r#ref: Clock }, "move", r#"{"type":"a","for":{"in":1}}"#),
        r#"MoveInput { type: Some("a"), for: Some(Range { in: 1 }) }"#
    );
}
