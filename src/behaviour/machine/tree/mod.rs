//! Runs a state's `tree` or its `steps`.
//!
//! A tree is run from its root down to the nodes that are under way, but only when one of them may
//! have something to do: on a timer, at the end of a walk, on an awaited event, or on a thought for
//! which its guards' answers are not known. `wake` chooses those moments, `nodes` has the rule of
//! each node, `steps` runs the leaves, and `pass` is what they share.

mod nodes;
mod pass;
mod steps;
mod wake;

pub(super) use self::wake::{Woken, advance, begin, hear, leave, on_timer};
