//! Tells the providers' errors apart.

use crate::ErrorKind;

/// Words of an error, in lower case and without `_`, in its codes or its message. The first kind
/// that has one wins: Bedrock's throttling speaks of too many tokens.
const WORDS: [(ErrorKind, &[&str]); 4] = [
    (
        ErrorKind::RateLimited,
        &[
            "ratelimit",
            "rate limit",
            "resourceexhausted",
            "throttlingexception",
            "toomanyrequests",
            "too many requests",
            "too many tokens, please wait",
            "insufficientquota",
        ],
    ),
    (
        ErrorKind::ContextOverflow,
        &[
            "contextlengthexceeded",
            "exceedcontextsize",
            "requesttoolarge",
            "maximum context length",
            "exceeds the context window",
            "exceeds the available context size",
            "exceed context limit",
            "prompt is too long",
            "input is too long",
            "too many input tokens",
            "exceeds the maximum number of tokens allowed",
            "request payload size exceeds the limit",
        ],
    ),
    (
        ErrorKind::InvalidKey,
        &[
            "invalidapikey",
            "apikeyinvalid",
            "authenticationerror",
            "unauthenticated",
            "unrecognizedclientexception",
            "invalid api key",
            "incorrect api key",
            "api key not valid",
            "api key expired",
            "authentication failed",
            "security token included in the request is",
        ],
    ),
    (
        ErrorKind::Overloaded,
        &["overloaded", "serviceunavailable", "unavailableerror", "modelnotreadyexception"],
    ),
];

/// `labels` are the error's `code`, `type` and `status`, of which one may be an HTTP status.
pub(crate) fn kind(labels: &[String], message: &str) -> ErrorKind {
    let by_label = labels.iter().find_map(|label| match &**label {
        "UNAVAILABLE" | "unavailable" => Some(ErrorKind::Overloaded),
        label => of_status(label.parse().ok()?),
    });
    let message = &message[..message.floor_char_boundary(2000)];
    let text = format!("{} {message}", labels.join(" ")).to_ascii_lowercase().replace('_', "");
    let by_word = WORDS.iter().find(|(_, words)| words.iter().any(|word| text.contains(word)));
    by_word.map(|(kind, _)| *kind).or(by_label).unwrap_or(ErrorKind::ProviderError)
}

pub(crate) fn of_status(status: u16) -> Option<ErrorKind> {
    match status {
        401 => Some(ErrorKind::InvalidKey),
        413 => Some(ErrorKind::ContextOverflow),
        429 => Some(ErrorKind::RateLimited),
        503 | 529 => Some(ErrorKind::Overloaded),
        _ => None,
    }
}
