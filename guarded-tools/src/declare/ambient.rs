use std::fmt;

/// What a tool's body can reach without a capability, as `ambient = "…"` declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambient {
    Files,
    Network,
    Process,
    Environment,
}

impl Ambient {
    /// The kind as it is written in a declaration.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Network => "network",
            Self::Process => "process",
            Self::Environment => "environment",
        }
    }
}

impl fmt::Display for Ambient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
