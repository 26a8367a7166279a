//! The numbers that shape steering.

/// Seconds in which a force would make up the gap to the velocity that it wants. Shorter is
/// twitchy, and overshoots at low tick rates.
pub const RESPONSE: f32 = 0.125;

/// Seconds from its goal, at full speed, at which a body starts to brake unless told otherwise.
/// Four responses is the least that never overshoots.
pub const BRAKING: f32 = 4.0 * RESPONSE;

/// Cells. A body off its flow field prefers a way back that it can walk straight, if one is as near.
pub const WAY_BACK: f64 = 8.0;

/// Pixels within which neighbours count for separation, unless told otherwise: a usual cell.
pub const CROWDING_RADIUS: f32 = 32.0;

/// The same for alignment and cohesion, which hold a group together only if they see farther.
pub const FLOCKING_RADIUS: f32 = 96.0;
