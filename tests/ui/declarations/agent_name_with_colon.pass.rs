use guarded_tools::agent;

#[agent(name = "desk-eu", permissions = "none", tools())]
struct Desk;

fn main() {}
