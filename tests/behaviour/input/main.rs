//! Strict input, through a session as a model meets it.

mod accepted;
mod advice;
#[cfg(feature = "thorough")]
mod agreement;
mod approved;
mod dialects;
mod extremes;
mod fixture;
mod forms;
mod lenient;
mod problems;
mod real;
mod refused;
mod schema;
mod without_a_session;
