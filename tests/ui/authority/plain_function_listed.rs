use guarded_tools::agent;

fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
