use guarded_tools::{agent, capability};

#[capability(permissions = "read", external_data = false)]
struct Crm;

#[agent(permissions = "read", tools(Crm))]
struct Support;

fn main() {}
