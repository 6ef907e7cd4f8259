//! A JSON Schema pattern, which may match anywhere, as one for `#[arg]`, which matches the whole.

use std::str::Chars;

use regex_lite::RegexBuilder;

const ANYTHING: &str = r"[\s\S]*";
/// Half of what `#[arg]` takes, which puts the pattern in a group of its own.
const MAX_NESTING: u32 = 24;
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// `None` if the pattern has syntax that ECMAScript and Rust do not read alike, such as lookaround.
pub fn whole(pattern: &str) -> Option<String> {
    let branches = branches(pattern)?;
    let anchored = branches.iter().map(|branch| match &branch[..] {
        [first, inner @ .., last] if first == "^" && last == "$" => inner.concat(),
        [first, rest @ ..] if first == "^" => rest.concat() + ANYTHING,
        [rest @ .., last] if last == "$" => ANYTHING.to_owned() + &rest.concat(),
        all => format!("{ANYTHING}{}{ANYTHING}", all.concat()),
    });
    let whole = anchored.collect::<Vec<_>>().join("|");
    let mut builder = RegexBuilder::new(&whole);
    builder.nest_limit(MAX_NESTING).size_limit(MAX_COMPILED_BYTES).build().ok().map(|_| whole)
}

/// The tokens of each outermost alternative.
fn branches(pattern: &str) -> Option<Vec<Vec<String>>> {
    let (mut branches, mut tokens) = (Vec::new(), Vec::<String>::new());
    let mut depth = 0usize;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let token = match c {
            '|' if depth == 0 => {
                branches.push(std::mem::take(&mut tokens));
                continue;
            }
            '\\' => escape(&mut chars, "bB")?,
            '[' => class(&mut chars)?,
            '(' => {
                depth += 1;
                group(&mut chars)?
            }
            ')' => {
                depth = depth.checked_sub(1)?;
                c.to_string()
            }
            '*' | '+' | '?' | '{' => repetition(c, &mut chars, tokens.last()?)?,
            ']' | '}' => format!("\\{c}"),
            _ => c.to_string(),
        };
        tokens.push(token);
    }
    branches.push(tokens);
    Some(branches)
}

/// `also` are the letters that may follow a backslash only outside a class.
fn escape(chars: &mut Chars, also: &str) -> Option<String> {
    let c = chars.next()?;
    match c {
        'x' | 'u' => {
            let digits: String = chars.take(if c == 'x' { 2 } else { 4 }).collect();
            digits.chars().all(|digit| digit.is_ascii_hexdigit()).then(|| format!("\\{c}{digits}"))
        }
        _ if "dDwWsStnrfv^$\\.*+?()[]{}|".contains(c) || also.contains(c) => Some(format!("\\{c}")),
        _ if c.is_ascii_alphanumeric() => None,
        _ => Some(c.to_string()),
    }
}

fn class(chars: &mut Chars) -> Option<String> {
    let mut class = String::from('[');
    loop {
        match chars.next()? {
            ']' if class == "[" || class == "[^" => return None,
            ']' => break,
            '\\' => class += &escape(chars, "-")?,
            '[' => class += r"\[",
            c => class.push(c),
        }
    }
    let has_set_operator = ["&&", "--", "~~"].iter().any(|operator| class.contains(operator));
    (!has_set_operator).then(|| class + "]")
}

/// A group's name is dropped, since nothing can refer to it.
fn group(chars: &mut Chars) -> Option<String> {
    let Some(rest) = chars.as_str().strip_prefix('?') else { return Some("(".to_owned()) };
    let named = || {
        let (name, rest) = rest.strip_prefix('<')?.split_once('>')?;
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then_some(rest)
    };
    *chars = rest.strip_prefix(':').or_else(named)?.chars();
    Some("(?:".to_owned())
}

fn repetition(first: char, chars: &mut Chars, previous: &str) -> Option<String> {
    let is_repetition = previous.starts_with(['*', '+', '?', '{']);
    if is_repetition || ["^", "$", "(", "(?:", "|", r"\b", r"\B"].contains(&previous) {
        return None;
    }
    let mut token = first.to_string();
    if first == '{' {
        let (counts, rest) = chars.as_str().split_once('}')?;
        counts.chars().all(|c| c.is_ascii_digit() || c == ',').then_some(())?;
        token += &format!("{counts}}}");
        *chars = rest.chars();
    }
    // Whether it is lazy does not change what matches.
    *chars = chars.as_str().strip_prefix('?').unwrap_or(chars.as_str()).chars();
    Some(token)
}

#[cfg(test)]
mod tests {
    use super::whole;

    #[test]
    fn an_end_without_an_anchor_takes_anything() {
        assert_eq!(whole(r"^\d{3}\-[\w\-]+?$").unwrap(), r"\d{3}-[\w\-]+");
        assert_eq!(whole(r"^a|(?<n>b|c)\$").unwrap(), r"a[\s\S]*|[\s\S]*(?:b|c)\$[\s\S]*");
    }

    #[test]
    fn syntax_that_differs_is_refused() {
        for pattern in ["(?!a)b", "(?<=a)b>", r"(a)\1", r"\p{L}", "(?i)a", "[^]", "a++", "a)", "^*"]
        {
            assert_eq!(whole(pattern), None, "{pattern}");
        }
    }
}
