//! A behaviour's Lua table, checked and compiled into states and transitions.

mod behaviour;
mod blame;
mod compile;
mod condition;
pub(crate) mod outline;
#[cfg(feature = "cli")]
pub(crate) mod standalone;

pub(crate) use self::behaviour::{Behaviour, StateId, Transition};
pub(crate) use self::blame::{blame_function, blame_word, unknown_behaviour};
pub(crate) use self::compile::load;
pub(crate) use self::condition::Condition;
