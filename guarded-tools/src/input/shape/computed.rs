//! Telling whether two calls are the same, when a default such as `now()` differs each time.

use serde_json::Value;

use super::Shape;

/// Takes out of validated `arguments` each computed default that stands in for a field not `sent`.
///
/// A set's items are left as they are: they have no such defaults, and are not in the order sent.
pub(crate) fn remove_computed(shape: &Shape, arguments: &mut Value, sent: &Value) {
    let fields = match (shape.content(), &mut *arguments) {
        (Shape::List(item), Value::Array(items)) => {
            let items = items.iter_mut().enumerate();
            return items.for_each(|(index, value)| remove_computed(item, value, &sent[index]));
        }
        (Shape::Map(item), Value::Object(entries)) => {
            let entries = entries.iter_mut();
            return entries.for_each(|(key, value)| remove_computed(item, value, &sent[key]));
        }
        (Shape::Untagged(union), value) => {
            let Some(variant) = union.variant_of(value) else { return };
            return remove_computed(variant.shape, value, sent);
        }
        (Shape::Object(object), _) => object.fields,
        (Shape::Tagged(tagged), value) => tagged.variant_of(value).map_or(&[][..], |of| of.fields),
        _ => return,
    };
    let Value::Object(entries) = arguments else { return };
    for field in fields {
        let given = sent.get(field.name).filter(|sent| !sent.is_null() || field.shape.keeps_null());
        let is_computed = field.rules.default.as_ref().is_some_and(|default| !default.recorded);
        if given.is_none() && is_computed {
            entries.remove(field.name);
        } else if let Some(value) = entries.get_mut(field.name) {
            remove_computed(field.shape, value, &sent[field.name]);
        }
    }
}
