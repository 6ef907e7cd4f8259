//! Telling whether two calls are the same, when a default such as `now()` differs each time.

use serde_json::Value;

use super::{Shape, TAG};

/// Takes out of validated `arguments` each computed default that stands in for a field not `sent`.
pub(crate) fn remove_computed(shape: &Shape, arguments: &mut Value, sent: &Value) {
    let (fields, entries) = match (shape, arguments) {
        (Shape::Optional(inner), arguments) => return remove_computed(inner, arguments, sent),
        (Shape::Newtype(inner), arguments) => return remove_computed(inner.shape, arguments, sent),
        (Shape::List(inner), Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                remove_computed(inner, item, &sent[index]);
            }
            return;
        }
        (Shape::Object(object), Value::Object(entries)) => (object.fields, entries),
        (Shape::Tagged(of), Value::Object(entries)) => {
            let position = entries.get(TAG).and_then(|name| of.position(name.as_str()?));
            (position.map_or(&[][..], |position| of.variants[position].fields), entries)
        }
        _ => return,
    };
    for field in fields {
        let sent = &sent[field.name];
        if sent.is_null() && field.rules.default.as_ref().is_some_and(|default| !default.constant) {
            entries.remove(field.name);
        } else if let Some(value) = entries.get_mut(field.name) {
            remove_computed(field.shape, value, sent);
        }
    }
}
