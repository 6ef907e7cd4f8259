//! What `cargo guarded-tools check` looks for in a binary. Nothing here is ever run.
//!
//! The check knows these functions by their symbols, whose type arguments name the tool's
//! capabilities. Renaming one needs a new version in the mark's label.

use std::hint::black_box;

use super::Tool;
use super::context::Context;
use crate::input::Arg;

/// Points at a tool's label and at each way into its code, so that the linker keeps them.
#[repr(C)]
pub struct Mark {
    label: &'static u8,
    entries: [fn(); 4],
}

impl Mark {
    pub const fn of<T: Tool<C>, C: Context>(label: &'static str) -> Self {
        let entries = [body::<T, C>, authorize::<T, C>, preview::<T, C>, check::<T, C>];
        Self { label: &label.as_bytes()[0], entries }
    }
}

fn body<T: Tool<C>, C: Context>() {
    black_box(boxed::<T, C> as fn(_, _) -> _);
}

/// An async body is reached only through its future's `poll`, which the box's vtable points at.
fn boxed<T: Tool<C>, C: Context>(context: C::Refs<'_>, input: T::Input) {
    let running: Box<dyn Future<Output = _>> = Box::new(T::run(context, input));
    drop(black_box(running));
}

fn authorize<T: Tool<C>, C: Context>() {
    black_box(T::authorize as fn(_, _) -> _);
}

fn preview<T: Tool<C>, C: Context>() {
    black_box(T::preview as fn(_, _) -> _);
}

/// The shape points at each argument's `check`, default and parser.
fn check<T: Tool<C>, C: Context>() {
    black_box((T::Input::SHAPE, T::Input::build as fn(_) -> _));
}
