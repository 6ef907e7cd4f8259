//! The agents that more than one example or test uses.

pub mod crm;
