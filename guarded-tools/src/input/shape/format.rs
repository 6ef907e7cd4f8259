//! JSON Schema's formats, and samples that show a model how to write a `parse` type.

use super::scalar;
use super::{Rules, Shape};

/// The first nine are those that every strict mode takes. The attribute has the same list of names.
const FORMATS: [(&str, &str); 19] = [
    ("date-time", "2031-01-31T09:30:00Z"),
    ("date", "2031-01-31"),
    ("time", "09:30:00Z"),
    ("duration", "P3DT4H"),
    ("email", "name@example.com"),
    ("hostname", "www.example.com"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uuid", "123e4567-e89b-42d3-a456-426614174000"),
    ("uri", "https://example.com/page"),
    ("uri-reference", "/page"),
    ("uri-template", "https://example.com/{id}"),
    ("iri", "https://example.com/page"),
    ("iri-reference", "/page"),
    ("idn-email", "name@example.com"),
    ("idn-hostname", "www.example.com"),
    ("json-pointer", "/items/0"),
    ("relative-json-pointer", "1/name"),
    ("regex", "^[a-z]+$"),
];

/// Spellings of common types that are none of the formats.
const OTHER_SAMPLES: [&str; 6] =
    ["2031-01-31T09:30:00", "09:30:00", "12.50", "EUR", "1.2.3", "192.0.2.1:8080"];

/// A type that takes more of the samples than this is too loose for one of them to describe it.
const MOST_MATCHES: usize = 4;

pub(crate) fn is_common(format: &str) -> bool {
    FORMATS[..9].iter().any(|(name, _)| *name == format)
}

/// A text in the form that a `parse` type takes: its format's, else one that its `FromStr` accepts.
pub(crate) fn sample(shape: &Shape, rules: &Rules) -> Option<&'static str> {
    let Shape::Parsed(parser) = shape else { return None };
    if let Some((_, sample)) = FORMATS.iter().find(|(name, _)| Some(*name) == rules.format)
        && (parser.accepts)(sample)
    {
        return Some(sample);
    }
    // Bounds limit the value, and a sample only shows the form.
    let form = Rules { text_bounds: None, default: None, ..*rules };
    let samples = FORMATS[..10].iter().map(|(_, sample)| *sample).chain(OTHER_SAMPLES);
    let taken: Vec<_> = samples.filter(|text| scalar::text(text, shape, &form).is_ok()).collect();
    taken.first().copied().filter(|_| taken.len() <= MOST_MATCHES)
}
