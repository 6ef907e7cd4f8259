//! The forms of strings, numbers and booleans.

use serde_json::Value;

use super::form::{Check, Form, Inexact, Rule, Type};
use super::pattern;
use super::schema::Case;

/// A pattern with no Rust form is left in `unchecked`, for the caller to decide.
pub fn text(case: &Case) -> Result<Form, Inexact> {
    let mut form = Form::of(Type::Text);
    let (min, max) = case.counts("minLength", "maxLength");
    if let Some(values) = &case.values {
        case.lacks(&["pattern"])?;
        let lengths = min.unwrap_or(0)..=max.unwrap_or(u64::MAX);
        let length = |value: &Value| value.as_str().map_or(0, |text| text.chars().count() as u64);
        return one_of(
            form,
            values.iter().copied().filter(|v| lengths.contains(&length(v))).cloned(),
        );
    }
    form.rules = counts(["min_len", "max_len"], min, max)?;
    let mut patterns: Vec<_> = case.all("pattern").filter_map(Value::as_str).collect();
    patterns.dedup();
    if let Some(first) = patterns.first() {
        let whole = pattern::whole(first);
        form.unchecked =
            (whole.is_none() || patterns.len() > 1).then_some(Inexact::Keyword("pattern"));
        form.rules.extend(whole.map(Rule::Pattern));
    }
    Ok(form)
}

pub fn boolean(case: &Case) -> Form {
    let mut form = Form::of(Type::Bool);
    if let Some([only]) = case.values.as_deref() {
        let condition = if **only == true { "*value" } else { "!*value" };
        constrain(&mut form, "bool", vec![(condition.to_owned(), only.to_string())]);
    }
    form
}

pub fn integer(case: &Case) -> Result<Form, Inexact> {
    let [low, high] = [LOWER, UPPER].map(|side| bounds(case, side));
    let first = |&(bound, exclusive): &(&Value, bool)| match exclusive {
        true => whole(bound, f64::floor).saturating_add(1),
        false => whole(bound, f64::ceil),
    };
    let last = |&(bound, exclusive): &(&Value, bool)| match exclusive {
        true => whole(bound, f64::ceil).saturating_sub(1),
        false => whole(bound, f64::floor),
    };
    let min = low.iter().map(first).max().unwrap_or(i128::MIN);
    let max = high.iter().map(last).min().unwrap_or(i128::MAX);
    let (name, least, most) = integer_type(min, max);
    let (min, max) = (min.max(least), max.min(most));
    let mut form = Form::of(Type::Integer(name));

    if let Some(values) = &case.values {
        case.lacks(&["multipleOf"])?;
        let values = values.iter().map(|value| whole(value, f64::floor));
        return one_of(
            form,
            values.filter(|value| (min..=max).contains(value)).map(|v| serde_json::json!(v)),
        );
    }
    if min > max {
        return Err(Inexact::Unsatisfiable);
    }
    form.rules.extend((min > least).then(|| Rule::Bound("min", grouped(min))));
    form.rules.extend((max < most).then(|| Rule::Bound("max", grouped(max))));

    let mut conditions = Vec::new();
    for step in case.all("multipleOf").filter(|step| **step != 1) {
        let step = step.as_i64().filter(|&step| step > 0 && i128::from(step) <= most);
        let step = step.ok_or(Inexact::Keyword("multipleOf"))?;
        conditions
            .push((format!("value.rem_euclid({step}) == 0"), format!("a multiple of {step}")));
    }
    constrain(&mut form, name, conditions);
    Ok(form)
}

pub fn float(case: &Case) -> Result<Form, Inexact> {
    case.lacks(&["multipleOf"])?;
    let real = |(bound, exclusive): (&Value, bool)| Some((bound.as_f64()?, exclusive));
    let [low, high] = [LOWER, UPPER].map(|side| bounds(case, side).into_iter().filter_map(real));
    let low = low.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let high = high.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let min = low.map_or(f64::MIN, |(low, exclusive)| if exclusive { low.next_up() } else { low });
    let max =
        high.map_or(f64::MAX, |(high, exclusive)| if exclusive { high.next_down() } else { high });
    let mut form = Form::of(Type::Float);

    if let Some(values) = &case.values {
        let fits = |value: &&Value| value.as_f64().is_some_and(|real| (min..=max).contains(&real));
        return one_of(form, values.iter().copied().filter(fits).cloned());
    }
    if min > max {
        return Err(Inexact::Unsatisfiable);
    }
    let mut conditions = Vec::new();
    for (bound, key, operator, word) in [(low, "min", '>', "above"), (high, "max", '<', "below")] {
        let Some((bound, exclusive)) = bound else { continue };
        form.rules.push(Rule::Bound(key, number(bound)));
        if exclusive {
            let noun = if conditions.is_empty() { "a number " } else { "" };
            let allowed = format!("{noun}{word} {}", number(bound));
            conditions.push((format!("*value {operator} {bound:?}"), allowed));
        }
    }
    constrain(&mut form, "f64", conditions);
    Ok(form)
}

pub fn counts(
    keys: [&'static str; 2],
    min: Option<u64>,
    max: Option<u64>,
) -> Result<Vec<Rule>, Inexact> {
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return Err(Inexact::Unsatisfiable);
    }
    let rule = |(key, count): (_, Option<u64>)| Some(Rule::Bound(key, grouped(count?.into())));
    Ok(keys.into_iter().zip([min, max]).filter_map(rule).collect())
}

/// Adds a check from pairs of a condition and what it allows. The schema that the model gets
/// cannot show a check, so the description does.
pub fn constrain(form: &mut Form, takes: &str, conditions: Vec<(String, String)>) {
    if conditions.is_empty() {
        return;
    }
    let (conditions, allowed): (Vec<_>, Vec<_>) = conditions.into_iter().unzip();
    let (condition, allowed) = (conditions.join(" && "), allowed.join(" and "));
    form.text.push(format!("Must be {allowed}."));
    form.check = Some(Check { takes: takes.to_owned(), condition, allowed });
}

fn one_of(form: Form, values: impl Iterator<Item = Value>) -> Result<Form, Inexact> {
    let values: Vec<_> = values.collect();
    if values.is_empty() {
        return Err(Inexact::Unsatisfiable);
    }
    Ok(Form { rules: vec![Rule::OneOf(values)], ..form })
}

const LOWER: [&str; 2] = ["minimum", "exclusiveMinimum"];
const UPPER: [&str; 2] = ["maximum", "exclusiveMaximum"];

/// Each bound on one side, and whether it is exclusive. Draft 4 says that with a flag.
fn bounds<'a>(case: &Case<'a>, [plain, exclusive]: [&str; 2]) -> Vec<(&'a Value, bool)> {
    let each = case.parts.iter().map(|part| part.schema).flat_map(|schema| {
        [(&schema[plain], schema[exclusive] == true), (&schema[exclusive], true)]
    });
    each.filter(|(bound, _)| bound.is_number()).collect()
}

fn whole(number: &Value, round: fn(f64) -> f64) -> i128 {
    let exact = number.as_number().and_then(serde_json::Number::as_i128);
    exact.unwrap_or_else(|| round(number.as_f64().unwrap_or_default()) as i128)
}

/// The type that has exactly this range, or else the 64-bit one that holds most of it.
fn integer_type(min: i128, max: i128) -> (&'static str, i128, i128) {
    macro_rules! range {
        ($type:ty) => {
            (stringify!($type), i128::from(<$type>::MIN), i128::from(<$type>::MAX))
        };
    }
    let narrow = [range!(u8), range!(u16), range!(u32), range!(i8), range!(i16), range!(i32)];
    let exact = narrow.into_iter().find(|&(_, least, most)| (least, most) == (min, max));
    exact.unwrap_or(if min >= 0 { range!(u64) } else { range!(i64) })
}

/// A literal for a float, which is an integer's where that is the same number.
pub fn number(real: f64) -> String {
    match real.fract() == 0.0 && real.abs() < 1e16 {
        true => grouped(real as i128),
        false => format!("{real:?}"),
    }
}

/// A literal with its digits in threes, if it has more than four.
pub fn grouped(whole: i128) -> String {
    let digits = whole.unsigned_abs().to_string();
    let mut literal = String::from(if whole < 0 { "-" } else { "" });
    for (index, digit) in digits.char_indices() {
        let starts_group =
            digits.len() > 4 && index > 0 && (digits.len() - index).is_multiple_of(3);
        literal.extend(starts_group.then_some('_').into_iter().chain([digit]));
    }
    literal
}
