//! Amounts that add up exactly.

use std::fmt;

use serde_json::Value;

const DECIMALS: usize = 18;
const ONE: u128 = 10_u128.pow(DECIMALS as u32);

/// A number from 0 to about 3 × 10^20, with 18 decimals. That holds every `u64`, and a float counts
/// as the decimal that it prints as, so three times 0.1 fit a total of 0.3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Amount(u128);

impl Amount {
    /// `None` for anything but a number in the range. Further decimals round up.
    pub fn of(value: &Value) -> Option<Self> {
        match value.as_u64() {
            Some(whole) => Some(Self(u128::from(whole) * ONE)),
            // Adding zero takes the sign off `-0.0`.
            None => Self::parse(&(value.as_f64()? + 0.0).to_string()),
        }
    }

    /// Reads digits with an optional decimal point, which is how Rust prints every float.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let (kept, dropped) = decimals.split_at_checked(decimals.len().min(DECIMALS))?;
        let units: u128 = format!("{whole}{kept:0<DECIMALS$}").parse().ok()?;
        units.checked_add(u128::from(!dropped.is_empty())).map(Self)
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    /// An integer if it is whole, else the nearest float.
    pub fn to_json(self) -> Value {
        match u64::try_from(self.0 / ONE) {
            Ok(whole) if self.0.is_multiple_of(ONE) => whole.into(),
            _ => self.to_string().parse::<f64>().ok().into(),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:0DECIMALS$}", self.0 / ONE, self.0 % ONE);
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}
