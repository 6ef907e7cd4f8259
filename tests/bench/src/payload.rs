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

/// Mostly the variants of a data enum, of about 50 bytes each.
pub fn edits(bytes: usize) -> Value {
    let edit = |n: usize| match n % 3 {
        0 => json!({ "type": "insert", "line": n + 1, "text": format!("let total_{n} = 0;") }),
        1 => {
            json!({ "type": "replace", "line": n + 1, "old": "count", "new": format!("count_{n}") })
        }
        _ => json!({ "type": "delete", "line": n + 1, "count": n % 7 + 1 }),
    };
    json!({ "path": "src/main.rs", "edits": (0..bytes / 53).map(edit).collect::<Value>() })
}

/// Mostly the variants of an untagged enum: strings, and objects that their keys tell apart.
pub fn assignees(bytes: usize) -> Value {
    let assignee = |n: usize| match n % 3 {
        0 => json!(format!("user-{n}")),
        1 => json!({ "login": format!("user-{n}"), "reason": "Wrote this module." }),
        _ => json!({ "team_id": n, "reason": "Owns this folder." }),
    };
    json!({ "issue": "I-4217", "assignees": (0..bytes / 36).map(assignee).collect::<Value>() })
}

/// Mostly a map of any values, of about 30 bytes an entry.
pub fn properties(bytes: usize) -> Value {
    let property = |n: usize| {
        let value = match n % 4 {
            0 => json!(format!("Seen on page {n}")),
            1 => json!(n * 131),
            2 => json!(["red", "green", n]),
            _ => json!({ "enabled": true, "weight": 0.5 }),
        };
        (format!("property_{}", n * 37 % 1009), value)
    };
    json!({ "event": "page_view", "properties": (0..bytes / 33).map(property).collect::<Value>() })
}
