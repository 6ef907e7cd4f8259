//! The run-time guard.

mod approval;
mod audit;
mod budget;
mod decisions;
mod destinations;
mod exposure;
mod faults;
mod fixture;
mod format_2;
mod lab;
mod like;
mod limits;
mod load;
mod marking;
mod memory;
mod outages;
mod permits;
mod plans;
mod property;
mod results;
mod shop;
mod steps;
mod stored;
mod turns;
