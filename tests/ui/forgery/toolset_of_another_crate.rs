// Only the crate that defines a type can give it a method.

use guarded_tools::__private::*;

struct Forged;

impl method::Method<2> for guarded_tools::MemoryStore {
    type Tool = Forged;
}

fn main() {}
