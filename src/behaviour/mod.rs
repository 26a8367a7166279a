//! Behaviours: what a script's table means, and the state machine that runs it for each NPC.
//!
//! [`definition`] is a behaviour as it was compiled, which never changes. A [`mind`] is how far one
//! NPC has got with it, and `progress` the same for one of its trees. [`SimState`] holds every mind with the world that it acts on, and
//! [`Runner`] lends that to Lua while [`machine`] calls a script.

pub(crate) mod binding;
mod branch;
pub(crate) mod claims;
pub(crate) mod conditions;
mod context;
pub(crate) mod definition;
pub(crate) mod handle;
pub(crate) mod inspect;
pub(crate) mod machine;
pub(crate) mod memory;
mod meters;
pub(crate) mod mind;
pub(crate) mod options;
pub(crate) mod params;
mod progress;
pub(crate) mod record;
pub(crate) mod resume;
pub(crate) mod schedule;
#[cfg(feature = "cli")]
pub(crate) mod script_looks;
pub(crate) mod spawn;
mod state;
mod timers;
mod tree_record;
mod tree_resume;
#[cfg(feature = "cli")]
pub(crate) mod view_cone;

pub(crate) use self::context::{
    CachedField, Caches, Callback, Context, ContextCell, Loan, Runner, Scripts,
};
pub(crate) use self::state::{Settings, SimState, no_behaviour};
