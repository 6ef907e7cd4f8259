use guarded_tools::{Delegate, agent};

#[agent(permissions = "none", tools())]
struct Child;

#[agent(permissions = "none", tools())]
struct Parent(Delegate<Child>);

fn main() {}
