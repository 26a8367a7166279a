//! Every number that shapes how bodies move. Changing one changes the simulation's results.
//!
//! Lengths are in radii and speeds are fractions of a body's own, wherever that makes sense, so
//! that a game at another scale behaves alike.

// Contact.

/// Radii by which bodies may overlap, so that one fits a gap of exactly its own width.
pub const GIVE: f32 = 0.02;
/// Radii of overlap beyond which two bodies are parted. Only placing a body gets so deep.
pub const PILED: f32 = 0.04;
/// Pixels by which a body may overlap a wall, for the same reason as [`GIVE`].
pub const WALL_GIVE: f32 = 0.02;
/// Radii around each body within which it brakes for another, which softens the stop.
pub const CUSHION: f32 = 0.2;
/// Pixels of gap below which two bodies have bumped.
pub const TOUCH: f32 = 0.5;
/// Radii of gap that end a contact, so that rubbing along somebody is one bump.
pub const RELEASE: f32 = 0.5;
/// Contacts remembered with bodies no smaller than oneself. At most six fit without overlap.
pub const MAX_CONTACTS: usize = 8;
/// The longest step, in radii, taken near an obstacle. A faster body takes several in a tick.
pub const SUBSTEP: f32 = 0.75;
/// The most such steps in a tick, which bounds the cost of an absurd speed.
pub const MAX_SUBSTEPS: f32 = 256.0;
/// Seconds in which a gap to the body in front is closed.
pub const CLOSING_TIME: f32 = 0.05;
/// Seconds that a disturbed body takes to reach its speed. Longer is smoother and slower.
pub const RECOVERY_TIME: f32 = 0.07;
/// The least speed, in radii a second, at which a body makes room or leaves a pile.
pub const SHUFFLE: f32 = 4.0;
/// Bodies that may overlap a newly placed one. Beyond it the newcomer goes to thinner ground,
/// because a pile costs the square of its size.
pub const MAX_PILE: usize = 48;

// Looking ahead.

/// Seconds between looks. Anticipation, patience and route checks all run at this rate.
pub const LOOK_INTERVAL: f32 = 0.1;
/// Seconds of its own travel that a body looks ahead.
pub const LOOK_TIME: f32 = 0.45;
/// The least and most that it looks ahead, in radii.
pub const LOOK_RANGE: (f32, f32) = (2.0, 8.0);
/// Radii of air left when passing somebody.
pub const BERTH: f32 = 0.3;
/// The cosine of the widest turn made for a moving body. Beyond it, slowing down is better.
pub const WIDEST_DODGE: f32 = 0.5;
/// The cosine of the widest turn made to get round standing bodies.
pub const WIDEST_DETOUR: f32 = -0.75;
/// How much dearer the left is than the right when bodies oppose, as a change of heading.
pub const KEEP_RIGHT: f32 = 0.25;
/// The cosine between headings below which two bodies oppose each other.
pub const OPPOSED: f32 = -0.3;
/// The cosine between headings above which one body queues behind the other.
pub const ALIGNED: f32 = 0.5;

// Patience, in seconds.

/// A walker has made progress when it gains this much of its own travel.
pub const PROGRESS: f32 = 0.08;
/// Without progress for this long, it takes a rank and others give way.
pub const RANK_AFTER: f32 = 0.3;
/// A rank outlives its last use by this long.
pub const RANK_LINGER: f32 = 0.4;
/// A rank passes down a chain of at most so many bodies, so that a stream cannot hold a door.
pub const MAX_HOPS: u32 = 24;
/// When nothing in its queue has moved for this long, a walker stops respecting the queue.
pub const JAM_AFTER: f32 = 1.0;
/// A rank that brings no progress for this long is given up, and its holder backs off.
pub const BACK_OFF_AFTER: f32 = 1.5;
/// The shortest back-off. Each lasts up to twice this, so that two bodies fall out of step.
pub const BACK_OFF: f32 = 0.3;
/// A jammed walker looks for another route at this interval.
pub const DETOUR_AFTER: f32 = 2.5;
/// Other routes taken for one order, so that two plugged doors are not tried in turn for ever.
pub const MAX_DETOURS: u8 = 4;
/// A jammed walk ends as blocked after this long.
pub const GIVE_UP_AFTER: f32 = 12.0;
/// A body that has made room for this long, to no avail, walks to a place off the other's route.
pub const REFUGE_AFTER: f32 = 0.6;
/// The longest that it waits there.
pub const REFUGE_WAIT: f32 = 4.0;
/// Times that a body sets off back to its post before it settles for where it is.
pub const MAX_RETURNS: u8 = 6;

// Gathering.

/// Seconds that a latecomer spends going round a crowd, without getting nearer, before it stays.
pub const GATHER_TIME: f32 = 4.0;
/// Radii from the goal beyond which a crowd is too large to be worth going round.
pub const GATHER_RANGE: f32 = 24.0;
/// How much nearer, in pixels, a place must be for each pixel walked round to it.
pub const ROUNDING_EFFORT: f32 = 0.13;

// Lanes.

/// A passage narrower than so many radii may be too narrow for two to pass.
pub const LANE_WIDTH: f32 = 12.0;
/// Radii before a lane at which a body claims it or waits, leaving room for others to come out.
pub const LANE_APPROACH: f32 = 9.0;
/// Radii of lane claimed ahead.
pub const LANE_CLAIM: f32 = 100.0;
/// Seconds that one side waits before the other stops sending more.
pub const LANE_TURN: f32 = 4.0;

// Planning. Work is in the units of `NavGrid::last_work`.

/// Work in a tick, whatever the number of bodies.
pub const PLAN_BUDGET: i64 = 40_000;
/// More work in a tick for each body, so that a larger crowd waits no longer.
pub const PLAN_BUDGET_EACH: i64 = 10;
/// Work charged for a request, apart from its searches.
pub const REQUEST_WORK: i64 = 30;
/// Cells of flow field that cost as much as one walker's own search.
pub const FIELD_CELLS_EACH: f64 = 2000.0;
/// Seconds between new routes for the chasers of one quarry. They are served together.
pub const CHASE_INTERVAL: f32 = 0.2;
/// A chaser re-plans when its quarry has moved by this fraction of the route that is left.
pub const CHASE_DRIFT: f32 = 0.25;
/// The fewest seconds between new routes for a walker that is pushed off its own.
pub const REPLAN_INTERVAL: f32 = 0.5;
/// The extra cost, in cells, of a cell that a body plugs: the longest detour worth taking.
pub const PLUG_COST: f32 = 150.0;
/// The most work spent on one detour or escape.
pub const DETOUR_WORK: u32 = 100_000;
/// The farthest, in cells, that a search for a refuge or a hiding place spreads.
pub const MAX_FILL: f64 = 96.0;
/// A fleeing body stops at this multiple of its distance, so that it does not start and stop.
pub const FLEE_MARGIN: f32 = 1.15;
/// What a step of one's own costs against a step of the threat's, in choosing where to flee.
pub const FLEE_EFFORT: f64 = 0.4;
