//! The names, ids and arguments that an API's requests take.

/// What an API's requests demand of a call.
pub(crate) struct Form {
    /// The key of the arguments.
    pub arguments: &'static str,
    /// Whether the arguments are JSON in a string.
    pub quoted: bool,
    /// What a name may have beside letters and digits.
    pub punctuation: &'static str,
    /// The key of the id. `None` if a call needs none.
    pub id: Option<&'static str>,
    pub takes_id: fn(&str) -> bool,
}

impl Form {
    pub const OPENAI: Self = Self { quoted: true, ..Self::new("arguments") };

    pub const fn new(arguments: &'static str) -> Self {
        Self { arguments, quoted: false, punctuation: "_-", id: Some("id"), takes_id: |_| true }
    }

    /// A name that the API takes. Models make up names that it does not.
    pub fn name(&self, name: &str) -> String {
        let fits = |c: char| c.is_ascii_alphanumeric() || self.punctuation.contains(c);
        match name {
            "" => "_".to_owned(),
            _ => name.chars().take(64).map(|c| if fits(c) { c } else { '_' }).collect(),
        }
    }
}

/// Whether an id has only letters, digits and `punctuation`.
pub(crate) fn is_plain(id: &str, punctuation: &str) -> bool {
    id.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
