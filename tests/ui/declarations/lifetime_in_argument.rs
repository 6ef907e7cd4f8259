use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search<'a>(query: std::borrow::Cow<'a, str>) -> usize {
    query.len()
}

fn main() {}
