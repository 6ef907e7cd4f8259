//! Prints generated patterns as schemas export them, each with the texts that the checker takes.

use fastrand::Rng;
use guarded_tools::__private::Pattern;
use regex_lite::Regex;
use serde_json::json;

const PATTERNS: usize = 5_000;

/// Patterns as people write them, which ECMAScript's Unicode mode refuses as they are.
const KNOWN: [&str; 6] = [r"\d\-\d", r"\w+\@\w+", r"[a-z\_]+", "[^]]+", "a{ 1, 2 }", "[]a-]}"];

/// `a` stands twice and the brackets more often, so that many patterns compile and match.
const PIECES: &str = r#"a a b 1 - - _ @ & ~ / , : é 🦀 . ^ $ | ( (?: ) ) [ [ [ [^ ] ] ] ] } * + ? {2}
    {0,1} {1,} a-b \- \_ \@ \& \~ \# \/ \" \: \, \. \] \[ \^ \} \\ \d \w \W \s \S \b \B \n \x2D \u00e9"#;

/// There is no carriage return or Unicode space, on which `.` and `\s` are documented to differ.
const ALPHABET: &str = "ab1-_@&~/,.]}^\\ \né🦀";

/// Whether `#[arg(pattern)]` takes it.
fn compiles(pattern: &str) -> bool {
    let is_unportable = pattern.replace("(?:", "").contains("(?")
        || [r"\b{", "[:", "[^:"].iter().any(|syntax| pattern.contains(syntax));
    !is_unportable && Regex::new(pattern).is_ok()
}

fn main() {
    let mut rng = Rng::with_seed(3);
    let pieces: Vec<&str> = PIECES.split_whitespace().collect();
    let generated = std::iter::repeat_with(|| {
        (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>()
    });
    let patterns = KNOWN.map(String::from).into_iter().chain(generated.filter(|p| compiles(p)));

    let letters = || ALPHABET.chars().map(String::from);
    let pairs = letters().flat_map(|first| letters().map(move |second| format!("{first}{second}")));
    let longer = ["", "1-1", "a@b", "aaa", "aaaa"].map(String::from);
    let texts: Vec<String> = letters().chain(pairs).chain(longer).collect();

    println!("{}", json!(texts));
    for written in patterns.take(PATTERNS) {
        let pattern = Pattern::new(format!("^(?:{written})$").leak());
        let taken: Vec<_> = texts.iter().filter(|text| pattern.matches(text)).collect();
        println!(
            "{}",
            json!({ "written": written, "exported": pattern.exported(), "taken": taken })
        );
    }
}
