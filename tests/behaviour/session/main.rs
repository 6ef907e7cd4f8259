//! The run-time guard.

mod approval;
mod audit;
mod destinations;
mod exposure;
mod faults;
mod fixture;
mod limits;
mod marking;
mod memory;
mod property;
mod stored;
mod turns;
