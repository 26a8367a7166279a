//! Every number that shapes how flocks move. Changing one changes the simulation's results.
//!
//! Lengths are in scaled cells, so that a game at another scale behaves alike. A scaled cell is a
//! cell, or two of the widest member's diameters if that is more: 32 px by default.

use crate::math::Vec2;

// The herd.

/// The most seconds between updates, in which a flock plans and steers.
pub const UPDATE_INTERVAL: f32 = 0.125;
/// The most scaled cells that a member covers in an update. A faster flock updates more often.
pub const UPDATE_TRAVEL: f32 = 0.45;
/// Radii between members on the move. Much closer, and they keep braking for each other.
pub const SPACING: f32 = 3.4;
/// The most that crowding bends a member's way, as a fraction of its speed.
pub const SEPARATION: f32 = 0.6;
/// The same for the pull on one that strays to the side of the herd.
pub const COHESION: f32 = 0.35;
/// The same for the push away from the edge of a bridge or a shore.
pub const EDGE_PUSH: f32 = 0.9;
/// A member runs parallel to the route while the cosine to its own shortest way is over this.
pub const ALIGNMENT: f32 = 0.69;
/// Scaled cells that a member looks along the corridor for a point to walk straight to.
pub const LOOK_AHEAD: f32 = 6.0;
/// The fraction of its pace to which the front slows for the rear. At 0 it could plug a door.
pub const SLOWEST_FRONT: f32 = 0.3;
/// A member that makes under this fraction of its desired speed is held up.
pub const HELD_UP: f32 = 0.25;
/// Updates for which a member is held up before it settles for where it is in a waiting crowd.
pub const SETTLE_UPDATES: u8 = 4;
/// Radii of air that a member in a queue leaves. With none, nobody in a jam has room to give way.
pub const QUEUE_GAP: f32 = 0.6;
/// Radii of air within which it may be what holds up the one before it, and so does not wait.
pub const WEDGE_GAP: f32 = 0.15;
/// Seconds in which a party at the end of its corridor gets no nearer, after which all of it
/// stands.
pub const SETTLE_AFTER: f64 = 2.0;
/// Where a route is on costly ground, members within so many scaled cells may be on as costly.
pub const COSTLY_GROUND_RANGE: f32 = 1.5;
/// Seconds without a leader before another is elected, unless a script says otherwise.
pub const ELECTION_DELAY: f64 = 3.0;

// Planning. Work is in the units of `NavGrid::last_work`.

/// The fewest seconds between two rounds of plans for one activity.
pub const PLAN_INTERVAL: f64 = 0.4;
/// Work that a flock may spend for each tick, and more for each member. Costly plans are made less
/// often.
pub const FLOCK_BUDGET: (u32, u32) = (1000, 1);
/// The same for all flocks together, after which the rest plan on later ticks.
pub const PLAN_BUDGET: (u32, u32) = (20_000, 3);
/// The work of taking one cell into a corridor, beside the search.
pub const CELL_WORK: u32 = 4;
/// The same for measuring one cell of a route.
pub const ROUTE_CELL_WORK: u32 = 10;
/// Scaled cells of route along which the band is laid at a time.
pub const STAGE: f32 = 16.0;
/// On a large map, the work after which a search for the cheapest route gives up, and the way is
/// taken in stretches.
pub const EXACT_WORK: u32 = 10_000;
/// Scaled cells of a long way that one route covers, beyond what its party needs at once.
pub const LONGEST_ROUTE: f32 = 384.0;
/// The most work for one search that weighs crowds or other parties' ways, and for all the searches
/// of one attempt to flank.
pub const SEARCH_WORK: u32 = 80_000;
/// Scaled cells past the last crowd on a route at which a way round it joins the route again.
pub const REJOIN_AFTER: f32 = 32.0;
/// Cells round a goal that is cut off within which the nearest reachable cell is sought by pixels,
/// and not by cells.
pub const NEAREST_CELL_RANGE: i32 = 6;
/// The work that stragglers may start on in one update.
pub const STRAGGLER_WORK: u32 = 20_000;
/// Seconds before a straggler that found no way back looks again.
pub const STRAGGLER_RETRY: f64 = 2.0;
/// A party plans again when its goal has moved by this fraction of the way that is left.
pub const GOAL_DRIFT: f32 = 0.2;
/// Scaled cells that a goal may move before a flanking flock looks for routes anew: while it is
/// whole, and once it has split, when a change of plan costs more.
pub const NEW_GOAL: (f32, f32) = (3.0, 10.0);
/// The most plans kept, and the most cells that they may cover in all.
pub const KEPT_PLANS: (usize, usize) = (8, 100_000);
/// A kept plan serves an origin up to so many scaled cells from its own.
pub const SAME_ORIGIN: f32 = 2.0;
/// Seconds without progress after which a party is stuck, and looks for a way round.
pub const STUCK_AFTER: f64 = 3.0;
/// Updates for which one member presses against strangers before its party counts as stuck.
pub const OBSTRUCTED_UPDATES: u8 = 16;

// Density.

/// Scaled cells beyond its outermost member within which a flock notices other bodies.
pub const DENSITY_RANGE: f32 = 12.0;
/// What a moving body weighs, where a standing one weighs 1. It may be gone when the flock comes.
pub const MOVING_WEIGHT: f32 = 0.25;
/// The extra cost, in cells, of a cell in which one body stands. It doubles while a party is stuck.
pub const CROWD_COST: f32 = 4.0;
/// A party plans again when this many more bodies stand on its route than when it was planned.
pub const NEW_JAM: f32 = 2.0;
/// The cosine and the sine of each ray that is cast to either side: at 25, 50 and 75 degrees.
pub const RAYS: [Vec2; 3] = [
    Vec2::new(0.906_308, 0.422_618),
    Vec2::new(0.642_788, 0.766_044),
    Vec2::new(0.258_819, 0.965_926),
];
/// The length of a member's rays, in scaled cells.
pub const RAY_LENGTH: f32 = 3.0;
/// What turning by one ray weighs, in bodies.
pub const TURN_WEIGHT: f32 = 0.4;

// Chokepoints and flanking.

/// A gap of up to so many scaled cells is narrow.
pub const NARROW: f32 = 3.0;
/// The widest way, in scaled cells, to which a flanking party seeks another.
pub const WIDEST_CUT: f32 = 24.0;
/// Scaled cells that a wall must run on for. A pillar makes no chokepoint, since a herd flows round
/// it.
pub const WALL_LENGTH: f32 = 1.5;
/// Scaled cells short of an obstacle at which a party gathers.
pub const STAND_OFF: f32 = 3.0;
/// A party at a chokepoint keeps out of sight of a goal within so many scaled cells of it.
pub const COVER_RANGE: f32 = 12.0;
/// The most scaled cells that a member steps aside to get out of sight.
pub const COVER_STEPS: u8 = 3;
/// The extra cost of a cell of wall to breach: about the time that it takes.
pub const BREACH_COST: u8 = 6;
/// Seconds that a party waits at a wall or a door before it looks for a way without them.
pub const BARRIER_PATIENCE: f64 = 15.0;
/// The most parties that a flock splits into to flank.
pub const MAX_FLANKS: usize = 4;
/// The extra cost, in scaled cells, of passing where another party does.
pub const SHARING_COST: f32 = 100.0;
/// A flanking route may be so many times as long as the best, plus so many scaled cells.
pub const LONGEST_FLANK: (f32, f32) = (2.0, 16.0);
/// The part of its way that is left when a flock that was too far off to flank tries again.
pub const FLANK_RETRY: f32 = 2.0 / 3.0;
/// The most cells among which the places of a search are chosen.
pub const MAX_SEARCH_CELLS: usize = 2000;
/// Scaled cells from the goal at which a party that is early waits for the others.
pub const WAIT_DISTANCE: f32 = 6.0;
/// Seconds by which parties may arrive apart and still count as together.
pub const TOGETHER: f32 = 0.5;
/// Seconds that timing allows for an obstacle that is still shut.
pub const OPENING_TIME: f32 = 3.0;

// Formations, rings and searches.

/// The most members abreast in a line or a wedge. More form further ranks.
pub const MOST_ABREAST: usize = 15;
/// A formation's speed as a fraction of the pace, which leaves some to catch up with.
pub const FORMATION_SPEED: f32 = 0.8;
/// Seconds in which a member closes the gap to its place.
pub const CLOSING_TIME: f32 = 0.3;
/// Radii from its place within which a member of a formation has arrived.
pub const IN_PLACE: f32 = 0.25;
/// Radii between places in a ring, and between rings.
pub const RING_SPACING: f32 = 2.5;
/// The directions in which a ring that meets walls is tried for room: every 5 degrees.
pub const RING_DIRECTIONS: usize = 72;
/// Seconds that a member tries to reach its place in a ring, beyond those that the walk takes.
pub const RING_PATIENCE: f64 = 2.5;
/// Scaled cells round a barrier in which there are no places.
pub const DOORWAY: f32 = 1.5;
/// The most places round a target. Other members crowd in behind.
pub const RING_PLACES: usize = 96;
/// The most parties in all, with those of members who are walled off or too narrow to wait for the
/// widest.
pub const MAX_PARTIES: usize = 24;
/// The most parties in a search.
pub const MAX_SEARCHERS: usize = 8;
/// The farthest, in cells, that a search spreads.
pub const MAX_SEARCH_RADIUS: f64 = 128.0;
