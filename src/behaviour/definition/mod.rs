//! A behaviour's Lua table, checked and compiled into states, transitions, trees and meters.

mod behaviour;
mod blame;
mod compile;
mod condition;
mod condition_reader;
mod entry_site;
mod function_name;
mod meter;
mod meter_reader;
pub(crate) mod outline;
mod reader;
#[cfg(feature = "cli")]
pub(crate) mod standalone;
mod step_reader;
mod tree;
mod tree_reader;

pub(crate) use self::behaviour::{Behaviour, State, StateId, Transition};
pub(crate) use self::blame::{Site, blame_function, blame_near, blame_word, unknown_behaviour};
pub(crate) use self::compile::load;
pub(crate) use self::condition::{BuiltInCondition, Condition, Formula, Next, Step, Test};
pub(crate) use self::meter::MeterRule;
pub(crate) use self::tree::{NodeId, NodeKind, ROOT, Score, Tree};
