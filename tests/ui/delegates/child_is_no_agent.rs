use guarded_tools::{Delegate, agent};

struct Child;

#[agent(permissions = "none", tools())]
struct Parent(Delegate<Child>);

fn main() {}
