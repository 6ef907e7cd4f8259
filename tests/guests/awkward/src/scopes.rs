use guarded_tools::{agent, capability, tool};

use crate::{call, names};

mod tools {
    use guarded_tools::tool;

    #[tool(permissions = "read", irreversible = false, external_data = false)]
    pub(super) fn inner() {}

    #[tool(permissions = "read", irreversible = false, external_data = false)]
    pub(crate) fn write() -> &'static str {
        "shares its name with a macro"
    }
}

use tools::{inner as renamed, *};

#[agent(permissions = "read", tools(renamed, write))]
struct Importer;

#[test]
fn imports_bring_the_tool_with_the_function() {
    assert_eq!(names::<Importer>(), ["inner", "write"]);
    assert_eq!(call(Importer, "write", "{}"), write());
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn tracing() {}

#[agent(permissions = "read", tools(self::tracing))]
struct Namesake;

#[test]
fn a_tool_can_have_the_name_of_a_dependency() {
    assert_eq!(call(Namesake, "tracing", "{}"), "ok");
}

#[test]
fn declarations_can_stand_in_a_function() {
    #[capability(permissions = "none")]
    struct Seed(u32);

    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn local(#[context] seed: &Seed) -> u32 {
        seed.0
    }

    #[agent(permissions = "read", tools(local))]
    struct Local(Seed);

    assert_eq!(call(Local(Seed(4)), "local", "{}"), "4");
}
