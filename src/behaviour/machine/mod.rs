//! Runs state machines: starts them, delivers their events, and lets them think.
//!
//! `deliver` and `think` choose which minds to work on. They use `transitions` and `tree` to
//! decide on a switch of state, and `switch` to make it. All call scripts through an `ActiveMind`.

mod active;
mod deliver;
mod evaluator;
mod meters;
mod reasons;
mod switch;
mod think;
mod transitions;
mod tree;

pub(crate) use self::deliver::{collect_mail, deliver, despawn, remove, start_minds};
pub(crate) use self::think::{prime_schedules, think};
