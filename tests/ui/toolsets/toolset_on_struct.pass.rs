struct Billing;

fn main() {}
