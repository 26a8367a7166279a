//! The numbers that shape a side view. Changing one changes the simulation's results.

/// Pixels by which a body may overlap a tile, so that rounding never catches it on a seam. An
/// `f32` is exact to a third of this at the far end of the largest map of 32 px tiles.
pub const SKIN: f32 = 0.05;
/// Radii by which two bodies may overlap before one counts as placed on top of the other.
pub const GIVE: f32 = 0.02;
/// Pixels from its goal at which a walk has arrived.
pub const AT_GOAL: f32 = 0.05;
/// Pixels of room that a walker needs behind it to turn, so that a boxed-in one does not flicker.
pub const ROOM_TO_TURN: f32 = 1.0;
/// Seconds apart after which two bodies that meet again have bumped again.
pub const BUMP_MEMORY: f32 = 0.25;
/// Seconds that a walk waits behind a body before it ends as blocked. Nobody can step aside.
pub const GIVE_UP_AFTER: f32 = 4.0;
/// Radii a second at which a body slides off another's head.
pub const SLIDE_SPEED: f32 = 8.0;
/// The farthest, in cells, that a body is moved to get it out of a wall.
pub const MAX_ESCAPE: i32 = 32;
/// Places tried on each side, and heights tried, for a body that was put on top of another.
pub const PARTING: (u16, u16) = (32, 8);
