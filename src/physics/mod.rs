//! Motion as pure functions of state, input and time.

pub mod bodies;
pub mod clock;
pub mod strand;
