//! SQLite's [maths functions](https://sqlite.org/lang_mathfunc.html), which the bundled build lacks.
//!
//! SQLite turns a NaN into NULL, which is its result for an argument that is out of range.

use std::f64::consts::PI;

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Type, Value};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// These leave an integer as it is.
const ROUNDING: &[(&str, Unary)] =
    &[("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];
const UNARY: &[(&str, Unary)] = &[
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];
const BINARY: &[(&str, Binary)] = &[
    ("atan2", f64::atan2),
    ("log", |base, x| positive(x).ln() / positive(base.ln())),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

pub(super) fn register(db: &Connection) -> rusqlite::Result<()> {
    // A generated column or an index can call only such functions.
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    for &(name, round) in ROUNDING {
        db.create_scalar_function(name, 1, flags, move |call| match call[0].numeric_type() {
            Type::Integer => call.get(0),
            _ => Ok(Value::from(number(call, 0).map(round))),
        })?;
    }
    for &(name, apply) in UNARY {
        db.create_scalar_function(name, 1, flags, move |call| Ok(number(call, 0).map(apply)))?;
    }
    for &(name, apply) in BINARY {
        db.create_scalar_function(name, 2, flags, move |call| {
            Ok(number(call, 0).zip(number(call, 1)).map(|(x, y)| apply(x, y)))
        })?;
    }
    db.create_scalar_function("pi", 0, flags, |_| Ok(PI))
}

/// Text that looks like a number is one.
fn number(call: &mut Context<'_>, at: usize) -> Option<f64> {
    let is_number = matches!(call[at].numeric_type(), Type::Integer | Type::Real);
    is_number.then(|| call.get(at).ok())?
}

fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}
