//! How near to its destination a body has ever been, and for how long it has come no nearer.

use serde::{Deserialize, Serialize};

use crate::math::Vec2;

/// Where a flock wants a member to get to, and how far that is on foot, in px.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FlockGoal {
    pub at: Vec2,
    pub left: f32,
    /// Otherwise it is content where it is, or waits for something.
    pub goes_on: bool,
}

/// Unlike the rest of a body's patience, it outlasts giving way and planning again. The default is
/// that of a walk which has not been measured yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Headway {
    /// What the rest is about: the destination, and the number of detours taken to it.
    pub subject: Option<(Vec2, u8)>,
    /// The least distance that has been left, and the tick of that.
    pub least: f32,
    pub gained_at: u32,
    /// Since then: the most that has been left, and the seconds that do not count against it.
    pub most: f32,
    pub excused: f32,
    /// The joint plans that it has asked for since then, and when it last considered one.
    pub joint_tries: u8,
    pub tried_at: u32,
    /// When it last did, none could help.
    pub is_beyond_plans: bool,
    /// One beside it has given up at a plug, so it does too if that is in its own way.
    pub is_warned: bool,
}
