use std::error::Error;
use std::{fmt, iter};

/// An error that says whether the model may read it.
///
/// A tool's error goes to the host only, since it may hold a query, a path or another user's data.
/// To tell the model something, return `ToolError::visible`, or any error that wraps one.
///
/// ```
/// use guarded_tools::{ToolError, tool};
///
/// #[tool(permissions = "none", irreversible = false, external_data = false)]
/// fn divide(a: i32, b: i32) -> Result<i32, ToolError> {
///     a.checked_div(b).ok_or_else(|| ToolError::visible("the result is not a number"))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct ToolError(Text);

#[derive(Clone, Debug)]
enum Text {
    Visible(Visible),
    Internal(String),
}

/// The `source` of a visible error. `anyhow` and `#[error(transparent)]` hide the type of the error
/// that they hold but pass its source on, so this is what can be found again.
#[derive(Clone, Debug)]
struct Visible(String);

impl ToolError {
    /// An error whose text the model gets.
    pub fn visible(text: impl fmt::Display) -> Self {
        Self(Text::Visible(Visible(text.to_string())))
    }

    /// An error whose text only the host gets: `.map_err(ToolError::internal)`.
    pub fn internal(error: impl fmt::Display) -> Self {
        Self(Text::Internal(error.to_string()))
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Text::Visible(Visible(text)) | Text::Internal(text)) = &self.0;
        f.write_str(text)
    }
}

impl Error for ToolError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match &self.0 {
            Text::Visible(visible) => Some(visible),
            Text::Internal(_) => None,
        }
    }
}

impl fmt::Display for Visible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("visible to the model")
    }
}

impl Error for Visible {}

/// An error of a tool or a hook. Boxed, since every call moves a `Result` of it about.
#[derive(Debug)]
pub struct Failure(pub(crate) Box<Texts>);

/// An error, split by who may read it.
#[derive(Debug)]
pub(crate) struct Texts {
    pub for_host: String,
    pub for_model: Option<String>,
}

impl Failure {
    pub(crate) fn hidden(error: impl fmt::Display) -> Self {
        Self(Box::new(Texts { for_host: error.to_string(), for_model: None }))
    }

    pub(crate) fn of(error: &dyn Error) -> Self {
        let mut sources = iter::successors(error.source(), |&source| source.source());
        let visible = sources.find_map(|source| source.downcast_ref::<Visible>());
        let for_model = visible.map(|visible| visible.0.clone());
        Self(Box::new(Texts { for_host: error.to_string(), for_model }))
    }
}
