//! Turns what a user's function returns into a result, a verdict or a [`Failure`].
//!
//! Each wrapper has an inherent method for the special types and a trait method of the same name
//! for the rest. Method lookup prefers the inherent one and, unlike a macro, sees through aliases.

use std::convert::Infallible;
use std::error::Error;
use std::fmt::Display;

use serde::Serialize;

use super::redact::without_errors;
use super::{Failure, Run};
use crate::{Content, Media};

/// What a tool gave, before any limit or marking.
#[derive(Debug)]
pub struct Produced {
    /// Empty if the tool returned only media.
    pub text: String,
    pub media: Box<[Media]>,
    /// For the host: the errors that were taken out of `text`.
    pub errors: Option<Box<str>>,
}

impl From<String> for Produced {
    #[inline]
    fn from(text: String) -> Self {
        Self { text, media: Box::default(), errors: None }
    }
}

/// `Result<T, E>`, or a plain `T`.
pub struct Returned<T>(pub T);

impl<T, E> Returned<Result<T, E>> {
    pub fn __result(self) -> Result<T, E> {
        self.0
    }
}

pub trait Plain<T> {
    fn __result(self) -> Result<T, Infallible>;
}

impl<T> Plain<T> for Returned<T> {
    fn __result(self) -> Result<T, Infallible> {
        Ok(self.0)
    }
}

/// A tool's output.
pub struct Output<T>(pub T);

impl Output<String> {
    pub fn __produced(self) -> Result<Produced, Failure> {
        Ok(self.0.into())
    }
}

impl Output<Media> {
    pub fn __produced(self) -> Result<Produced, Failure> {
        Output(vec![self.0]).__produced()
    }
}

impl Output<Vec<Media>> {
    pub fn __produced(self) -> Result<Produced, Failure> {
        Ok(Produced { text: String::new(), media: self.0.into(), errors: None })
    }
}

impl Output<Content> {
    pub fn __produced(self) -> Result<Produced, Failure> {
        match self.0 {
            Content::Text(text) => Output(text).__produced(),
            Content::Media(media) => Output(media).__produced(),
        }
    }
}

impl Output<()> {
    pub fn __produced(self) -> Result<Produced, Failure> {
        Ok("ok".to_owned().into())
    }
}

impl<T, E> Output<Result<T, E>> {
    pub fn __produced(self) -> Result<Produced, Failure>
    where
        E: Buried,
    {
        unreachable!("no type is `Buried`")
    }
}

impl<T, E> Output<Option<Result<T, E>>> {
    pub fn __produced(self) -> Result<Produced, Failure>
    where
        E: Buried,
    {
        unreachable!("no type is `Buried`")
    }
}

/// Has no impls. serde would send such an error to the model, as the output of a call that is done.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return a `Result` inside a `Result` or an `Option`",
    label = "the inner error, a `{Self}`, would reach the model as a success",
    note = "return one `Result<T, E>`; `?` and `transpose()` bring the inner error out"
)]
pub trait Buried {}

pub trait AsJson<T> {
    fn __produced(self) -> Result<Produced, Failure>
    where
        T: Sendable;
}

impl<T> AsJson<T> for Output<T> {
    #[inline]
    fn __produced(self) -> Result<Produced, Failure>
    where
        T: Sendable,
    {
        self.0.json().and_then(from_json).map_err(|error| {
            Failure::hidden(format_args!("the tool ran, but its output is not JSON: {error}"))
        })
    }
}

/// `Serialize`, with an error in our words.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`, which has no JSON form",
    label = "does not implement `Serialize`",
    note = "return a string, `()`, a type that derives `serde::Serialize`, or a `Result` of one",
    note = "`Media` goes alone or in a `Vec`, inside no other type; its `caption` carries text"
)]
pub trait Sendable {
    fn json(&self) -> serde_json::Result<String>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Sendable for T {
    #[inline(always)]
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

/// A string is sent as it is, whichever type it came in.
#[inline(always)]
fn from_json(json: String) -> serde_json::Result<Produced> {
    if json.starts_with('"') {
        return serde_json::from_str::<String>(&json).map(Produced::from);
    }
    let (text, errors) = without_errors(json)?;
    Ok(Produced { text, media: Box::default(), errors })
}

/// An error: one with sources, or anything that displays.
pub struct Caught<E> {
    // Named, since a call of a tuple constructor on `Infallible` warns of unreachable code.
    pub error: E,
}

impl<E: Into<Box<dyn Error>>> Caught<E> {
    pub fn __failure(self) -> Failure {
        Failure::of(&*self.error.into())
    }
}

pub trait Boxed {
    fn __failure(self) -> Failure;
}

impl<E: Error + ?Sized> Boxed for Caught<Box<E>> {
    fn __failure(self) -> Failure {
        Failure::of(&&*self.error)
    }
}

pub trait Displayed<E> {
    fn __failure(&self) -> Failure
    where
        E: Reportable;
}

impl<E> Displayed<E> for Caught<E> {
    fn __failure(&self) -> Failure
    where
        E: Reportable,
    {
        Failure::hidden(self.error.display())
    }
}

/// `Display`, with an error in our words.
#[diagnostic::on_unimplemented(
    message = "a tool cannot fail with `{Self}`, which has no text for the host",
    label = "its error does not implement `Display`",
    note = "use `ToolError`, a `String` or any type that implements `Error`"
)]
pub trait Reportable {
    fn display(&self) -> &dyn Display;
}

#[diagnostic::do_not_recommend]
impl<E: Display> Reportable for E {
    fn display(&self) -> &dyn Display {
        self
    }
}

/// What `authorize` or `preview` returned: a future, or the answer itself.
pub struct Hook<T>(pub T);

impl<F: Future> Hook<F> {
    pub fn __then<'a, U>(self, finish: fn(F::Output) -> U) -> Run<'a, U>
    where
        F: Send + 'a,
        U: 'a,
    {
        Run::later(async move { finish(self.0.await) })
    }
}

pub trait Immediate<T> {
    fn __then<'a, U>(self, finish: fn(T) -> U) -> Run<'a, U>;
}

impl<T> Immediate<T> for Hook<T> {
    fn __then<'a, U>(self, finish: fn(T) -> U) -> Run<'a, U> {
        Run::Now(finish(self.0))
    }
}

#[diagnostic::on_unimplemented(
    message = "`authorize` must return `bool` or `Result<bool, E>`, not `{Self}`",
    label = "returns `{Self}`"
)]
pub trait Verdict {
    fn verdict(self) -> Result<bool, Failure>;
}

#[diagnostic::do_not_recommend]
impl Verdict for bool {
    fn verdict(self) -> Result<bool, Failure> {
        Ok(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "`preview` must return a string or `Result<String, E>`, not `{Self}`",
    label = "returns `{Self}`"
)]
pub trait Sentence {
    fn sentence(self) -> Result<Option<String>, Failure>;
}

#[diagnostic::do_not_recommend]
impl<T: Into<String>> Sentence for T {
    fn sentence(self) -> Result<Option<String>, Failure> {
        Ok(Some(self.into()))
    }
}
