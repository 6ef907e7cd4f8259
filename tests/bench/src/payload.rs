//! Arguments as a model writes them.

use serde_json::{Value, json};

/// Three short strings and a number.
pub fn contact() -> Value {
    json!({
        "contact_id": "C-4217",
        "display_name": "Ada Lovelace",
        "note": "Prefers email, not calls.",
        "priority": 2,
    })
}

/// Mostly one string, with the escapes and accents of ordinary prose.
pub fn document(bytes: usize) -> Value {
    const PARAGRAPH: &str = "We met Zoë from the Malmö office to go through the renewal. She \
        called the new plan \"fair, but hard to compare\", and asked for a table of what changes \
        for teams of fewer than fifty people. We will send one before the end of the month.\n\n";
    let count = bytes / json!(PARAGRAPH).to_string().len();
    json!({ "title": "Notes on the renewal", "body": PARAGRAPH.repeat(count) })
}

/// Mostly small objects, of about 100 bytes each.
pub fn order(bytes: usize) -> Value {
    let line = |n: usize| {
        json!({
            "sku": format!("SKU-{:05}", n * 37 % 100_000),
            "description": format!("Steel bolt, M{} x 40", n % 9 + 3),
            "quantity": n % 50 + 1,
            "unit": (["piece", "box", "pallet"][n % 3]),
            "price_cents": n * 131 % 9_000 + 100,
        })
    };
    json!({ "customer_id": "C-4217", "lines": (0..bytes / 100).map(line).collect::<Value>() })
}
