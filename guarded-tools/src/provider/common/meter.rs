//! Reads the counts of tokens. A count that is absent or malformed is zero, and fails no turn.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};

use super::wire::Raw;
use crate::Usage;

/// Where an API has its counts. A path is keys with dots between them.
pub(crate) struct Meter {
    /// The paths of the object with the counts, in a response or an event.
    pub at: &'static [&'static str],
    /// The counts that add up to each of [`Usage`]'s.
    pub input: &'static [&'static str],
    pub output: &'static [&'static str],
    pub cached: &'static [&'static str],
}

/// The latest of each count. A stream's later totals replace its earlier ones.
#[derive(Default)]
pub(crate) struct Counts([[u64; 3]; 3]);

impl Meter {
    pub fn read(&self, body: Raw, counts: &mut Counts) {
        if !body.get().contains("\"usage") {
            return;
        }
        let Some(usage) = self.at.iter().find_map(|path| find(body, path)) else { return };
        for (paths, counts) in [self.input, self.output, self.cached].iter().zip(&mut counts.0) {
            for (path, count) in paths.iter().zip(counts) {
                *count = find(usage, path).and_then(|raw| raw.get().parse().ok()).unwrap_or(*count);
            }
        }
    }
}

impl Counts {
    pub fn usage(&self) -> Usage {
        let [input, output, cached] =
            self.0.map(|all| all.into_iter().fold(0, u64::saturating_add));
        Usage { input, output, cached }
    }
}

fn find<'a>(raw: Raw<'a>, path: &str) -> Option<Raw<'a>> {
    path.split('.').try_fold(raw, |raw, key| {
        serde_json::Deserializer::from_str(raw.get()).deserialize_map(Field(key)).ok()?
    })
}

/// Finds one field that is not `null`. It keeps no other, since no limit counts a response's keys.
struct Field<'k>(&'k str);

impl<'de> Visitor<'de> for Field<'_> {
    type Value = Option<Raw<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some((key, value)) = map.next_entry::<String, Option<Raw>>()? {
            found = value.filter(|_| key == self.0).or(found);
        }
        Ok(found)
    }
}
