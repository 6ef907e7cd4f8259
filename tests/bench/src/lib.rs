//! What the benchmarks share. `docs/figures.md` has their commands and results.

pub mod guarded;
pub mod payload;
pub mod table;
pub mod timing;
