//! `pattern = "…"`: matched by regex-lite, and exported for ECMAScript's Unicode mode.

use std::iter::Peekable;
use std::str::Chars;
use std::sync::OnceLock;

use regex_lite::Regex;

/// What ECMAScript lets a pattern escape, beside letters and, in a class, `-`.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

#[derive(Debug)]
pub struct Pattern {
    anchored: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(anchored: &'static str) -> Self {
        Self { anchored, compiled: OnceLock::new() }
    }

    /// As its author wrote it, between `^` and `$`.
    pub(crate) fn as_str(&self) -> &'static str {
        self.anchored
    }

    pub fn matches(&self, text: &str) -> bool {
        let compile = || Regex::new(self.anchored).expect("the macro has compiled this pattern");
        self.compiled.get_or_init(compile).is_match(text)
    }

    /// The same pattern for JSON Schema. Its validators compile it in ECMAScript's Unicode mode,
    /// which refuses a needless escape, a bare `]` or `}`, spaces in a count, and a repeat of a
    /// repeat or of an assertion.
    pub fn exported(&self) -> String {
        let mut export = Export { chars: self.anchored.chars().peekable(), text: String::new() };
        export.sequence();
        export.text
    }
}

/// A walk over a pattern that regex-lite has compiled, so it need not look for mistakes.
struct Export {
    chars: Peekable<Chars<'static>>,
    text: String,
}

impl Export {
    /// Copies up to the end of the pattern or of the current group.
    fn sequence(&mut self) {
        while let Some(c) = self.chars.next_if(|&c| c != ')') {
            let start = self.text.len();
            let mut repeats = self.atom(c);
            while let Some(c) = self.chars.next_if(|c| "*+?{".contains(*c)) {
                if !repeats {
                    self.text.insert_str(start, "(?:");
                    self.text.push(')');
                }
                self.quantifier(c);
                repeats = false;
            }
        }
    }

    /// Copies the atom that starts with `c`, and says whether a quantifier may follow it directly.
    fn atom(&mut self, c: char) -> bool {
        match c {
            '(' => {
                self.text.push(c);
                if self.copy_if('?') {
                    self.copy_if(':');
                }
                self.sequence();
                self.copy_if(')');
            }
            '[' => self.class(),
            ']' | '}' => self.text.extend(['\\', c]),
            '\\' => {
                let is_assertion = matches!(self.chars.peek(), Some('b' | 'B'));
                self.escape(false);
                return !is_assertion;
            }
            _ => self.text.push(c),
        }
        !matches!(c, '^' | '$')
    }

    fn quantifier(&mut self, c: char) {
        self.text.push(c);
        if c == '{' {
            let count = self.chars.by_ref().take_while(|&c| c != '}');
            self.text.extend(count.filter(|c| !c.is_whitespace()).chain(['}']));
        }
        self.copy_if('?');
    }

    /// Copies what follows a backslash.
    fn escape(&mut self, in_class: bool) {
        match self.chars.next().unwrap_or('\\') {
            c @ ('x' | 'u') => {
                let digits = self.chars.by_ref().take(if c == 'x' { 2 } else { 4 });
                self.text.extend(['\\', c].into_iter().chain(digits));
            }
            c if c.is_alphabetic() || SYNTAX.contains(c) || in_class && c == '-' => {
                self.text.extend(['\\', c]);
            }
            // Doubled in a class, these are operators to other engines.
            c @ ('&' | '~') if in_class => self.text += &format!(r"\x{:02X}", c as u8),
            c => self.text.push(c),
        }
    }

    fn class(&mut self) {
        self.text.push('[');
        self.copy_if('^');
        // To regex-lite, leading dashes stand for themselves, and so does a leading `]`.
        let mut dashes = 0;
        while self.chars.next_if_eq(&'-').is_some() {
            dashes += 1;
        }
        match dashes {
            0 if self.chars.next_if_eq(&']').is_some() => self.text += r"\]",
            0 => {}
            1 => self.text.push('-'),
            _ => self.text += r"\-",
        }
        while let Some(c) = self.chars.next().filter(|&c| c != ']') {
            self.class_item(c);
            if self.copy_if('-')
                && let Some(end) = self.chars.next_if(|&c| c != ']')
            {
                self.class_item(end);
            }
        }
        self.text.push(']');
    }

    fn class_item(&mut self, c: char) {
        match c {
            '\\' => self.escape(true),
            '-' if self.chars.peek() != Some(&']') => self.text += r"\-",
            c => self.text.push(c),
        }
    }

    fn copy_if(&mut self, expected: char) -> bool {
        let found = self.chars.next_if_eq(&expected);
        self.text.extend(found);
        found.is_some()
    }
}
