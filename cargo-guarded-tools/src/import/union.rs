//! One form for a value that may have any of several.

use std::collections::HashSet;

use serde_json::Value;

use super::form::{Field, Form, Inexact, Object, Rule, Type, Variant};

/// An untagged enum has at most 64 variants, and five may be of other JSON types.
const MAX_OBJECTS: usize = 59;

/// `is_exclusive` says that a value which fits two of the forms is refused, as under `oneOf`.
pub fn of(mut forms: Vec<Form>, is_exclusive: bool) -> Result<Form, Inexact> {
    if forms.len() == 1 {
        return Ok(forms.remove(0));
    }
    let mut seen = HashSet::new();
    let mut classes: Vec<Vec<Form>> = Vec::new();
    for form in forms {
        if !seen.insert(form.clone()) {
            (!is_exclusive).then_some(()).ok_or(Inexact::Alternatives)?;
            continue;
        }
        match classes.iter_mut().find(|class| json_type(&class[0]) == json_type(&form)) {
            Some(class) => class.push(form),
            None => classes.push(vec![form]),
        }
    }
    let is_alone = classes.len() == 1;
    let mut variants = Vec::new();
    for class in classes {
        match json_type(&class[0]) {
            "any" if !is_alone => return Err(Inexact::Alternatives),
            _ if class.len() == 1 => variants.extend(class),
            "object" => variants.extend(objects(class, is_exclusive)?),
            _ => variants.push(merged(class, is_exclusive)?),
        }
    }
    Ok(if variants.len() == 1 { variants.remove(0) } else { Form::of(Type::Untagged(variants)) })
}

fn json_type(form: &Form) -> &'static str {
    match form.ty {
        Type::Null => "null",
        Type::Bool => "boolean",
        Type::Integer(_) | Type::Float => "number",
        Type::Text => "string",
        Type::List(_) => "array",
        Type::Struct(_) | Type::Map(_) | Type::Tagged { .. } => "object",
        Type::Value | Type::Optional(_) | Type::Untagged(_) => "any",
    }
}

/// Scalars of one JSON type are one list of values, or one of them that takes all the others.
fn merged(forms: Vec<Form>, is_exclusive: bool) -> Result<Form, Inexact> {
    let has_float = forms.iter().any(|form| form.ty == Type::Float);
    let widest = if has_float { Type::Float } else { forms[0].ty.clone() };
    let is_whole_type = |form: &&Form| {
        let is_full =
            matches!(form.ty, Type::Text | Type::Float | Type::Bool | Type::Integer("i64"));
        is_full
            && form.rules.is_empty()
            && form.check.is_none()
            && (!has_float || form.ty == widest)
    };
    let lists: Option<Vec<&[Value]>> = forms.iter().map(Form::values).collect();
    let mut merged = if let Some(lists) = lists {
        let mut seen = HashSet::new();
        let mut values = lists.concat();
        let count = values.len();
        values.retain(|value| seen.insert(value.clone()));
        let is_one_type = has_float || forms.iter().all(|form| form.ty == widest);
        if is_exclusive && values.len() < count || !is_one_type {
            return Err(Inexact::Alternatives);
        }
        Form { rules: vec![Rule::OneOf(values)], ..Form::of(widest) }
    } else {
        let whole = forms.iter().find(is_whole_type).filter(|_| !is_exclusive);
        whole.ok_or(Inexact::Alternatives)?.clone()
    };
    merged.destination = forms.iter().any(|form| form.destination);
    for form in &forms {
        let Some(values) = form.values() else { continue };
        // Values that `one_of` does not list would otherwise be lost to the model.
        if !form.text.is_empty() || merged.values().is_none() {
            let values = values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
            merged.text.push(match form.text.is_empty() {
                true => format!("Such as {values}."),
                false => format!("{values}: {}", form.text.join(" ")),
            });
        }
    }
    Ok(merged)
}

fn objects(forms: Vec<Form>, is_exclusive: bool) -> Result<Vec<Form>, Inexact> {
    let structs: Option<Vec<&Object>> = (forms.iter())
        .map(|form| if let Type::Struct(object) = &form.ty { Some(object) } else { None })
        .collect();
    let structs = structs.ok_or(Inexact::Alternatives)?;
    if let Some(tagged) = structs[0].required().find_map(|tag| tagged(&forms, &structs, &tag.key)) {
        return Ok(vec![tagged]);
    }
    if structs.len() > MAX_OBJECTS {
        return Err(Inexact::TooLarge);
    }
    for (index, a) in structs.iter().enumerate() {
        for b in &structs[..index] {
            let is_told_apart = requires_more(a, b) || requires_more(b, a);
            if !is_told_apart || is_exclusive && !(excludes(a, b) && excludes(b, a)) {
                return Err(Inexact::Alternatives);
            }
        }
    }
    Ok(forms)
}

/// The union as an enum with this tag, if each object requires a name of its own there.
fn tagged(forms: &[Form], structs: &[&Object], tag: &str) -> Option<Form> {
    let mut seen = HashSet::new();
    let (mut variants, mut text) = (Vec::new(), Vec::new());
    for (form, object) in forms.iter().zip(structs) {
        let field = object.field(tag).filter(|field| field.is_required)?;
        let [Value::String(name)] = field.form.values()? else { return None };
        // A model's letter case is ignored in a tag.
        seen.insert(name.to_ascii_lowercase()).then_some(())?;
        text.extend(form.text.first().map(|line| format!("{name}: {line}")));
        let fields = object.fields.iter().filter(|field| field.key != tag).cloned().collect();
        variants.push(Variant { name: name.clone(), fields });
    }
    // An enum without data is a plain string.
    variants.iter().any(|variant| !variant.fields.is_empty()).then_some(())?;
    Some(Form { text, ..Form::of(Type::Tagged { tag: tag.to_owned(), variants }) })
}

/// Whether `a` requires a key that `b` does not have.
fn requires_more(a: &Object, b: &Object) -> bool {
    a.required().any(|field| b.field(&field.key).is_none())
}

/// Whether the server's schema for `b` refuses every value that our form for `a` takes.
fn excludes(a: &Object, b: &Object) -> bool {
    let differs = |field: &Field| {
        let theirs = b.field(&field.key).and_then(|field| field.form.values());
        let both = field.form.values().zip(theirs);
        both.is_some_and(|(ours, theirs)| !ours.iter().any(|value| theirs.contains(value)))
    };
    requires_more(b, a) || b.is_closed && requires_more(a, b) || a.required().any(differs)
}
