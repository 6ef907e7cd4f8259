//! JSON Lines of calls in, JSON Lines of outcomes out.

use std::error::Error;
use std::io::{BufRead, Write};

use guarded_tools::{Session, block_on};
use guarded_tools_examples::crm::Support;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Call<'a> {
    name: String,
    /// Raw, because a `Value` would hide repeated keys from the guard.
    #[serde(borrow)]
    arguments: &'a RawValue,
}

/// Returns the number of lines that were not calls.
pub fn run(
    session: &Session<Support>,
    calls: impl BufRead,
    out: &mut impl Write,
) -> Result<usize, Box<dyn Error>> {
    let mut bad = 0;
    for (number, line) in (1u64..).zip(calls.split(b'\n')) {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii_end();
        if line.is_empty() {
            continue;
        }
        let report = match parse(line) {
            Ok((name, arguments)) => {
                // Each line is a new request, so earlier ones use up no steps and shut no tool.
                block_on(session.reset_limits())?;
                let outcome = block_on(session.call(&name, &arguments));
                let (status, reason, text) = (outcome.status(), outcome.reason(), outcome.text());
                json!({ "line": number, "status": status, "reason": reason, "text": text })
            }
            Err(error) => {
                bad += 1;
                // The parser saw this line alone, so its own line number is always 1.
                let cause = error.to_string().replace(" at line 1 column ", " at column ");
                let error = format!(r#"expected {{"name":…,"arguments":…}} on one line: {cause}"#);
                json!({ "line": number, "error": error })
            }
        };
        writeln!(out, "{report}")?;
    }
    Ok(bad)
}

/// The tool's name and the arguments' text. Some providers send an object, some a string.
fn parse(line: &[u8]) -> serde_json::Result<(String, String)> {
    let Call { name, arguments } = serde_json::from_slice(line)?;
    match arguments.get() {
        string if string.starts_with('"') => Ok((name, serde_json::from_str(string)?)),
        other => Ok((name, other.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const READ: &str = r#"{"name":"read_contact","arguments":{"contact_id":"C-42"}}"#;

    fn reports(session: &Session<Support>, calls: &[u8]) -> (usize, Vec<Value>) {
        let mut out = Vec::new();
        let bad = run(session, calls, &mut out).unwrap();
        (bad, out.lines().map(|line| line.unwrap().parse().unwrap()).collect())
    }

    #[test]
    fn arguments_may_be_an_object_or_a_string() {
        let (_crm, session) = crate::sample();
        let string = r#"{"name":"read_contact","arguments":"{\"contact_id\":\"C-42\"}"}"#;
        let (bad, reports) =
            reports(&session, format!("\u{feff}{READ}\r\n \r\n{string}").as_bytes());
        assert_eq!((bad, reports.len()), (0, 2));
        assert_eq!(reports[0]["status"], "done");
        assert_eq!(reports[0]["text"], reports[1]["text"]);
        assert_eq!(reports[1]["line"], 3);
    }

    #[test]
    fn a_bad_line_is_named_and_the_rest_run() {
        let (_crm, session) = crate::sample();
        let calls =
            [b"nonsense\n{\"name\":\"\xff\"}\n{\"name\":\"x\",\"args\":{}}\n", READ.as_bytes()];
        let (bad, reports) = reports(&session, &calls.concat());
        assert_eq!((bad, reports.len()), (3, 4));
        assert!(reports[2]["error"].as_str().unwrap().contains("missing field `arguments`"));
        assert_eq!(reports[3]["status"], "done");
    }

    #[test]
    fn each_line_is_judged_alone() {
        let (crm, session) = crate::sample();
        let forbidden = r#"{"name":"update_contact","arguments":{"contact_id":"C-42","x":1}}"#;
        let twice =
            r#"{"name":"update_contact","arguments":{"contact_id":"C-42","note":"a","note":"b"}}"#;
        let calls = format!("{forbidden}\n").repeat(150) + twice;
        let (_, reports) = reports(&session, calls.as_bytes());
        assert!(reports[..150].iter().all(|report| report["reason"] == "forbidden_field"));
        assert_eq!(reports[150]["reason"], "duplicate_field");
        assert_eq!(crm.writes(), []);
    }
}
