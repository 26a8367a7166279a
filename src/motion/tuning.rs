//! Every number that shapes how bodies move. Changing one changes the simulation's results.
//!
//! Lengths are in radii and speeds are fractions of a body's own, wherever that makes sense, so
//! that a game at another scale behaves alike. Angles are given as cosines.

// Contact.

/// Radii by which bodies may overlap, so that one fits a gap of exactly its own width.
pub const GIVE: f32 = 0.02;
/// Radii of overlap beyond which two bodies are parted. Only placing a body gets so deep.
pub const PILED: f32 = 0.04;
/// The share of its desired step that a body keeps in a pile by a wall: too little to hold it there.
pub const PILE_DESIRED_KEPT: f32 = 0.5;
/// The share of its top speed with which it also leans, so that no row of them is in balance.
pub const PILE_LEAN: f32 = 0.05;
/// Pixels by which a body may overlap a wall, for the same reason as [`GIVE`].
pub const WALL_GIVE: f32 = 0.02;
/// Radii around each body within which it brakes for another, which softens the stop.
pub const CUSHION: f32 = 0.2;
/// Seconds in which a gap to the body in front is closed. Longer is smoother, but a chaser that is
/// slow to close in loses its place at the quarry.
pub const CLOSING_TIME: f32 = 0.09;
pub const CHASER_CLOSING_TIME: f32 = 0.07;
/// A step that would close a gap faster than this is worked out in full. Less is cheaper,
/// and more is smoother. The second is for a chaser, who means to touch.
pub const CLASH_TIME: [f32; 2] = [0.05, 0.025];
/// The speed at which the last of a gap is closed, so that bodies do touch.
pub const CREEP: f32 = 0.1;
/// Pixels of gap below which two bodies have bumped.
pub const TOUCH: f32 = 0.5;
/// Radii of gap, beyond [`TOUCH`], which end a contact, so that rubbing along somebody is one bump.
pub const RELEASE: f32 = 0.5;
/// Contacts remembered with bodies no smaller than oneself. At most six fit without overlap.
pub const MAX_CONTACTS: usize = 8;
/// The sine of the angle within which a meeting is head-on, and sliding alone would not help.
pub const HEAD_ON: f32 = 0.2;
/// The longest step, in radii, taken near an obstacle. A faster body takes several in a tick.
pub const SUBSTEP: f32 = 0.75;
/// The most such steps in a tick, which bounds the cost of an absurd speed.
pub const MAX_SUBSTEPS: f32 = 256.0;
/// Seconds that a disturbed body takes to reach its speed. Longer is smoother and slower.
pub const RECOVERY_TIME: f32 = 0.072;
/// One in a crowd takes that long for each body that it queues behind, up to so many.
pub const MAX_RECOVERY: usize = 5;
/// The speed at which a body steps aside, and how much of its own desired velocity it keeps
/// meanwhile.
pub const SIDESTEP: f32 = 0.7;
pub const DESIRED_KEPT: f32 = 0.6;
/// Radii a second at which a body with no speed of its own makes room or leaves a pile.
pub const SHUFFLE: f32 = 4.0;
/// Bodies that can be placed on one spot and walk apart. More are spread out at once, because a
/// pile costs the square of its size.
pub const MAX_PILE: usize = 48;
/// Followers in a line that each move after the one ahead. Any more may trail by a step.
pub const MAX_CHASE_DEPTH: usize = 32;
/// The most cells searched for a way between two close bodies. Beyond it, they may meet.
pub const MAX_PARTITION_CELLS: usize = 1 << 14;
/// A wall that has turned by less than this from one step to the next is the same wall.
pub const SAME_WALL: f32 = 0.5;

// Acceleration.

/// The share of its acceleration that a body plans to brake with. The rest is left for steering.
pub const BRAKING: f32 = 0.85;
/// Radii by which it plans to overrun a body in its path, so that the two do get to touch.
pub const BRAKING_OVERRUN: f32 = 0.25;
/// The most radii that it looks ahead for such a body.
pub const BRAKING_RANGE: f32 = 32.0;
/// Cells, or its own widths if those are larger, by which it may swing wide at a corner.
pub const CORNER_DRIFT: f32 = 0.5;
/// Radii from a corner at which it turns to the next.
pub const CORNER_REACH: f32 = 0.25;
/// Radii by which its course may cut into a wall without making it brake. It slides by.
pub const WALL_GRAZE: f32 = 0.05;
/// Pixels from its goal at which it has landed, since the last steps may be lost in rounding.
pub const LANDING: f32 = 0.004;
/// Seconds of speeding up that it is expected to have made good, in judging its progress.
pub const PROGRESS_RUN_UP: f32 = 0.25;

// Avoidance.

/// Seconds between avoidance passes. Each body's periodic update (its progress, route and lanes)
/// runs at this rate too.
pub const AVOIDANCE_INTERVAL: f32 = 0.1;
/// Radii of height in a band of the map whose bodies share an update group. The groups take turns
/// between two avoidance passes, which evens out the cost of a large crowd.
pub const GROUP_BAND: f32 = 64.0;
/// A body's avoidance range in seconds of its own travel, and the most in radii. The cost of an
/// avoidance pass grows with the square of these.
pub const AVOIDANCE_TIME: f32 = 0.24;
pub const MAX_AVOIDANCE_RANGE: f32 = 3.0;
/// The most pixels that a slow body's size adds to its avoidance range.
pub const STANDING_AVOIDANCE_RANGE: f32 = 32.0;
/// Radii of travel between avoidance passes beyond which a body is too fast to take part.
pub const MAX_PASS_TRAVEL: f32 = 8.0;
/// Seconds beyond which a meeting of two walkers needs no change yet.
pub const TIME_HORIZON: f32 = 0.7;
/// Radii of space that two walkers leave in passing. It covers the lag of [`RECOVERY_TIME`].
pub const PASSING_MARGIN: f32 = 0.45;
/// Radii of space left in a local detour round a body, where there is room.
pub const LOCAL_DETOUR_MARGIN: f32 = 0.3;
/// Seconds of its own travel that a body on a local detour looks ahead, and the least and most in
/// radii.
pub const LOCAL_DETOUR_TIME: f32 = 0.45;
pub const LOCAL_DETOUR_RANGE: (f32, f32) = (2.0, 8.0);
/// The widest turn made for a moving body. Beyond it, slowing down is better.
pub const WIDEST_DODGE: f32 = 0.5;
/// The widest turn made to get round standing bodies.
pub const WIDEST_DETOUR: f32 = -0.75;
/// How far the left must be the better side before bodies that oppose take it. From 0 to 1.
pub const KEEP_RIGHT: f32 = 0.2;
/// Two bodies oppose each other if the cosine between their ways is below this.
pub const OPPOSED: f32 = -0.3;
/// One body queues behind another if the cosine between their ways is above this.
pub const ALIGNED: f32 = 0.5;
/// A body below this speed is held up.
pub const HELD: f32 = 0.5;
/// Rightwards for each step forwards, for a body with no way past one that opposes it.
pub const EDGE_RIGHT: f32 = 0.7;
/// Rightwards for each step forwards, for a whole queue that is opposed in the open. The two
/// streams then circle round each other.
pub const SWERVE: f32 = 2.4;
/// Seconds for which a queue swerves after its head was last opposed.
pub const SWERVE_TIME: f32 = 0.6;
/// Seconds of walking from its goal within which it does not, since it would go round the goal.
pub const NO_SWERVE_WITHIN: f32 = 0.25;
/// Radii along its route to the point that gives a walker its course.
pub const COURSE_AHEAD: f32 = 12.0;

// Patience. Times are in seconds.

/// A walker has made progress when it gains this much of its own travel.
pub const PROGRESS: f32 = 0.08;
/// Without progress for this long, it takes a priority and others give way.
pub const PRIORITY_AFTER: f32 = 0.29;
/// A priority outlives its last use by this long.
pub const PRIORITY_LINGER: f32 = 0.4;
/// A priority passes down a chain of at most so many bodies, so that a stream cannot hold a door.
pub const MAX_HOPS: u32 = 24;
/// When nothing in its queue has moved for this long, a walker stops respecting the queue.
pub const JAM_AFTER: f32 = 1.0;
/// A priority that brings no progress for this long is given up, and its holder backs off.
pub const BACK_OFF_AFTER: f32 = 1.5;
/// The shortest back-off. Each lasts up to twice this, so that two bodies fall out of step.
pub const BACK_OFF: f32 = 0.3;
/// A jammed walker looks for another route at this interval.
pub const DETOUR_AFTER: f32 = 2.5;
/// Other routes taken for one order, so that plugged doors are not tried in turn for ever.
pub const MAX_DETOURS: u8 = 4;
/// A jammed walk ends as blocked after this long. A diversion lasts no longer.
pub const GIVE_UP_AFTER: f32 = 12.0;
/// Radii behind its best at which a walker has been driven back, and is not to blame.
pub const PUSHED_BACK: f32 = 8.0;
/// A body that has made room in a tight place for this long walks off the other's route.
pub const REFUGE_AFTER: f32 = 0.6;
/// A walker asks for a joint plan after so many seconds of a jam, or of coming no nearer than it
/// has been. It asks again at the interval, up to so many times.
pub const JOINT_AFTER_JAM: f32 = 3.0;
pub const JOINT_AFTER_NO_GAIN: f32 = 10.0;
pub const JOINT_INTERVAL: f32 = 1.0;
pub const MAX_JOINT_TRIES: u8 = 11;
/// Seconds of a jam after which it does so even where it is not in a lane or a doorway.
pub const JOINT_IN_THE_OPEN_AFTER: f32 = 6.0;
/// The vertices that each joint plan in turn covers.
pub const JOINT_CELLS: [usize; 5] = [48, 96, 192, 384, 768];
/// So many plans keep off ground that costs more than the walker's. Later ones may use any.
pub const JOINT_COSTLY_FROM: u8 = 3;
/// The most bodies in a joint plan. A crowd in a room gets through sooner by the local rules.
pub const MAX_JOINT_GROUP: usize = 48;
pub const MAX_JOINT_GROUP_IN_ROOM: usize = 8;
/// The most moves that are tried in finding one.
pub const JOINT_WORK: usize = 60_000;
/// The moves that are tried in a second for all plans together, and how many more for each body.
pub const JOINT_EFFORT: (f32, f32) = (600_000.0, 20.0);
/// After so many plans, a walker that finds none for everybody settles for one that takes only
/// itself through, and tries so many more moves for that. The others then have more room.
pub const JOINT_FOR_ONE_FROM: u8 = 4;
pub const JOINT_FOR_ONE_WORK: usize = 30_000;
/// Seconds by which a member may be late at its next vertex before the plan is given up.
pub const JOINT_STALL: f32 = 1.0;
/// The share of an edge short of a vertex at which a member may turn to the next.
pub const JOINT_CORNER: f32 = 0.25;
/// A member that makes under this share of its step is wedged, and moves together with those that
/// touch it: so many in all, by at most so many radii in a tick.
pub const WEDGED: f32 = 0.1;
pub const MAX_WEDGE: usize = 8;
pub const WEDGE_STEP: f32 = 0.5;
/// Seconds for which the others make room for one of them: enough to get past a body.
pub const WEDGE_TURN: f32 = 0.6;
/// Times running that a body sets off back to its post before it asks for a joint plan, and before
/// it settles for where it is if no plan can help.
pub const RETURNS_BEFORE_PLAN: u8 = 2;
pub const MAX_RETURNS: u8 = 6;
/// Staying at its post for this long resets the count for [`MAX_RETURNS`].
pub const RETURNS_FORGOTTEN: f32 = 4.0;
/// A `go_to` that comes no nearer than it has been ends as blocked after so many seconds, plus those
/// for walking so many radii, plus so many for each body that is held up within so many radii.
pub const NO_GAIN_LIMIT: f32 = 60.0;
pub const NO_GAIN_RADII: f32 = 100.0;
pub const NO_GAIN_EACH: f32 = 2.0;
pub const QUEUE_RANGE: f32 = 64.0;
/// The share of its time in a joint plan that does not count. Nor does any in a queue that moves.
pub const JOINT_EXCUSED: f32 = 0.8;
/// Periodic updates between two looks at the headway of a walker that nothing holds up.
pub const HEADWAY_UPDATES: u32 = 128;

// Gathering.

/// Radii of gap within which a latecomer has reached a crowd, and within which it touches it.
pub const GATHER_NEAR: f32 = 4.0;
pub const GATHER_TOUCH: f32 = 0.2;
/// Seconds that it spends going round the crowd, without getting nearer, before it stays.
pub const GATHER_TIME: f32 = 4.0;
/// Radii from the goal beyond which a crowd is too large to be worth going round.
pub const GATHER_RANGE: f32 = 24.0;
/// How much nearer, in pixels, a place must be for each pixel walked round to it.
pub const ROUNDING_EFFORT: f32 = 0.13;
/// Radii by which such a place must be nearer in any case, and twice that if it means turning back.
pub const ROUNDING_GAIN: f32 = 0.25;

// Lanes.

/// In a passage of at most so many radii across, walkers keep right or take turns.
pub const LANE_WIDTH: f32 = 12.0;
/// Radii before a passage at which a walker claims it or waits.
pub const LANE_APPROACH: f32 = 9.0;
/// Radii of passage claimed ahead.
pub const LANE_CLAIM: f32 = 100.0;
/// How much wider than two bodies a passage must be for them to pass in it.
pub const LANE_MARGIN: f32 = 1.07;
/// Radii from the line of a passage's wall at which a body waits, clear of those who come out.
pub const LANE_STAND_OFF: f32 = 2.5;
/// Seconds that one side waits before the other stops sending more.
pub const LANE_TURN: f32 = 4.0;
/// Seconds without progress after which a walker loses its claim.
pub const LANE_FORFEIT: f32 = 2.0;

// Planning. Work is in the units of `NavGrid::last_work`.

/// Work in a tick, whatever the number of bodies.
pub const PLAN_BUDGET: i64 = 40_000;
/// More work in a tick for each body, so that a larger crowd waits no longer.
pub const PLAN_BUDGET_EACH: i64 = 10;
/// On a large map, a walker whose cheapest path takes too much work goes in stretches. This is the
/// least work that its search is allowed, however many wait.
pub const LEAST_EXACT_WORK: u32 = 1_000;
/// The most that it is allowed, and the work that all who wait share. Both are lower on a map of
/// over so many cells, where few such searches succeed.
pub const EXACT_WORK: (u32, u32) = (60_000, 2_000_000);
pub const HUGE_MAP_EXACT_WORK: (u32, u32) = (25_000, 600_000);
pub const HUGE_MAP_CELLS: u32 = 1 << 19;
/// The least work that such a search is likely to take for each cell to the goal.
pub const EXACT_WORK_EACH_CELL: u32 = 4;
/// With more than so many waiting, stretches are found in haste.
pub const HASTE_AFTER: u32 = 1_500;
/// A walker asks for its next stretch so many seconds before the end of its last.
pub const STRETCH_NOTICE: f32 = 1.5;
/// Work charged for trying a straight line, and for starting a walker on a path.
pub const REQUEST_WORK: i64 = 20;
pub const LAUNCH_WORK: i64 = 100;
/// Seconds in the queue after which a walker sets off without a route, and the cells that it tries
/// to go straight. Sooner would send many the wrong way for nothing.
pub const WALK_WITHOUT_PATH_AFTER: f32 = 2.0;
pub const WALK_WITHOUT_PATH_CELLS: [f32; 3] = [32.0, 8.0, 2.0];
/// Cells of flow field that cost as much as one walker's own search.
pub const FIELD_CELLS_EACH: f64 = 2000.0;
/// The cost, in cells, at which a flow's field ends. A body farther off gets a path of its own.
pub const FLOW_COST: u32 = 128;
/// Work spent in one tick on such paths to one goal, after which a larger field is cheaper.
pub const FLOW_SHARED_AFTER: u32 = 20_000;
/// The most work for one field. On a large map it is about half a tick's budget.
pub const FIELD_WORK: u32 = 250_000;
/// Cells, of 8 bytes, in all flows' fields together, beyond which no more are made.
pub const FLOW_CELLS: usize = 1 << 22;
/// The farthest, in cells, from a goal that cannot be walked to, that a view of it is sought.
pub const MAX_APPROACH: f32 = 48.0;
/// Steps of sliding along walls towards such a goal.
pub const APPROACH_STEPS: u32 = 48;
/// Seconds between new routes for the chasers of one quarry. They are served together.
pub const CHASE_INTERVAL: f32 = 0.2;
/// A chaser re-plans when its quarry has moved by this fraction of the route that is left.
pub const CHASE_DRIFT: f32 = 0.25;
/// The fewest seconds between new routes for a walker that is pushed off its own.
pub const REPLAN_INTERVAL: f32 = 0.5;
/// The extra cost, in cells, of a cell that a standing body blocks: the longest detour worth
/// taking.
pub const PLUG_COST: f32 = 150.0;
/// The most work spent on one detour or escape.
pub const DETOUR_WORK: u32 = 100_000;
/// The farthest, in cells, that a search for a refuge or a hiding place spreads.
pub const MAX_FILL: f64 = 96.0;
/// Radii within which a refuge is sought.
pub const REFUGE_RANGE: f32 = 60.0;
/// A fleeing body stops at this multiple of its distance, so that it does not start and stop.
pub const FLEE_MARGIN: f32 = 1.15;
/// What a step of one's own costs against a step of the threat's, in choosing where to flee.
pub const FLEE_EFFORT: f64 = 0.4;
