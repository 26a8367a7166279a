//! Params: what a behaviour declares, and each NPC's own values.

mod declaration;
pub(crate) mod route;
mod values;

pub(crate) use self::declaration::{Declaration, Declarations, Kind, MeterId, ParamId};
pub(crate) use self::values::{Copied, ParamView, Params};
