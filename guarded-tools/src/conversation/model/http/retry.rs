//! Which failures are tried again, and after how long. The rules are those of OpenAI's SDK.

use std::time::{Duration, SystemTime};

use backon::ExponentialBuilder;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

/// Nobody waits for a server that asks for more.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Retry {
    Never,
    WithBackOff,
    After(Duration),
}

/// The jitter adds up to as much again, so the waits are at most 0.5 s, 1 s and so on to 8 s.
pub(super) fn back_off(retries: usize) -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(4))
        .with_jitter()
        .with_max_times(retries)
}

impl Retry {
    pub fn of(status: StatusCode, headers: &HeaderMap) -> Self {
        let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
        let may_pass = match header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
        };
        let seconds = |name, unit: f64| Some(header(name)?.parse::<f64>().ok()? * unit);
        let until_date = || {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            Some(date.duration_since(SystemTime::now()).ok()?.as_secs_f64())
        };
        let hint = seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0));
        match hint.or_else(until_date).filter(|seconds| *seconds > 0.0) {
            _ if !may_pass => Self::Never,
            Some(seconds) if seconds > LONGEST_WAIT.as_secs_f64() => Self::Never,
            Some(seconds) => Self::After(Duration::from_secs_f64(seconds)),
            None => Self::WithBackOff,
        }
    }

    /// `planned` is the back-off's wait, and `None` once the tries are used up.
    pub fn wait(self, planned: Option<Duration>) -> Option<Duration> {
        match self {
            Self::Never => None,
            Self::WithBackOff => planned,
            Self::After(hint) => planned.and(Some(hint)),
        }
    }
}
