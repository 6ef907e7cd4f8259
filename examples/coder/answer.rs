//! What the person types at a question.

pub const LEGEND: &str =
    "  once    allow what is shown          no      decline it; the model goes on
  always  also allow calls like it     stop    decline it, and end the task
  edit    change a call first          each    answer for a group call by call";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Once,
    Always,
    Edit,
    No,
    Stop,
    /// Answer for each call of a group by itself.
    Each,
}

impl Answer {
    /// Case, spaces and punctuation do not count. The whole line must be an answer, so that
    /// "yes, but not the second" approves nothing.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.to_lowercase();
        let words = line.split(|c: char| c.is_whitespace() || ".,!'\"`[]()\u{feff}".contains(c));
        let words = words.filter(|word| !["", "please", "thanks"].contains(word));
        Some(match words.collect::<String>().as_str() {
            "o" | "once" | "y" | "yes" | "yeah" | "yep" | "ok" | "okay" | "sure" | "approve"
            | "allow" | "yesonce" | "justonce" | "allowonce" => Self::Once,
            "a" | "always" | "yesalways" | "alwaysallow" | "allowalways" => Self::Always,
            "e" | "edit" | "change" => Self::Edit,
            "n" | "no" | "nope" | "deny" | "decline" | "reject" | "skip" => Self::No,
            "s" | "stop" | "nostop" | "q" | "quit" | "exit" | "cancel" | "abort" => Self::Stop,
            "each" | "onebyone" => Self::Each,
            _ => return None,
        })
    }
}
