//! The numbers that shape a side view. Changing one changes the simulation's results.

/// Radii by which two bodies may overlap before one counts as placed on top of the other.
pub const GIVE: f32 = 0.02;
/// Pixels from its goal at which a walk has arrived.
pub const AT_GOAL: f32 = 0.05;
/// Pixels of room that a walker needs behind it to turn, so that a boxed-in one does not flicker.
pub const ROOM_TO_TURN: f32 = 1.0;
/// Seconds apart after which two bodies that meet again have bumped again.
pub const BUMP_MEMORY: f32 = 0.25;
/// Seconds that a walk waits behind a body before it ends as blocked.
pub const GIVE_UP_AFTER: f32 = 4.0;
/// Radii a second at which a body slides off another's head.
pub const SLIDE_SPEED: f32 = 8.0;
/// Places tried on each side, and heights tried, for a body that was put on top of another.
pub const PARTING: (u16, u16) = (32, 8);
/// Seconds between a traveller's tries at a flight that is not clear, or at getting past a body.
pub const RETRY: f32 = 0.1;
/// Seconds for which a traveller queues behind another before it tries to jump past.
pub const QUEUE_PATIENCE: f32 = 1.0;
/// Seconds after which the younger and the older of two that block each other gives way. The other
/// has had time to jump by the first, and has shown that it cannot step back by the second.
pub const GIVE_WAY_AFTER: (f32, f32) = (0.3, 1.5);
/// How far past the other's stop it steps back, as a multiple of the distance at which they touch.
pub const GIVE_WAY_ROOM: f32 = 1.5;
/// Seconds that it waits beyond what the other needs to get there.
pub const GIVE_WAY_SLACK: f32 = 0.5;
/// The most seconds that it waits at a time, since the other may be slow or never come.
pub const LONGEST_GIVING_WAY: f32 = 8.0;
/// Times that it gives way on one leg, so that two who cannot pass end as blocked.
pub const MAX_GIVING_WAY: u8 = 3;
/// Seconds ahead for which other bodies are expected to keep their course: about one jump.
pub const LOOK_AHEAD: f32 = 0.8;
/// Seconds ahead for which a chaser follows a quarry's fall, to find where it lands.
pub const FORESIGHT: f32 = 3.0;
/// Seconds between a fleeing body's choices of where to go.
pub const FLEE_REVIEW: f32 = 0.25;
/// Radii from a link's entry cell within which a body enters while another is in its way.
pub const BESIDE_ENTRY: f32 = 2.5;
/// Seconds that a body waits for free ground by a link's exit, before it comes out above others.
pub const EXIT_PATIENCE: f32 = 1.0;
/// Pixels of walking within which a line that has run out of ground goes on elsewhere.
pub const LINE_GAP: f32 = 640.0;
/// Pixels beyond its reach at which a chaser is far from its quarry: about half a screen.
pub const FAR: f32 = 480.0;
/// Seconds between a far chaser's plans, and between the sightings of its quarry that it goes by.
pub const DOZE: f32 = 0.4;
pub const SIGHTING: f32 = 1.0;
/// The part of its distance by which a goal must move before a body stops heading for where that was.
pub const FAR_SHIFT: f32 = 0.125;
/// Separate places at which tiles are known to have changed in a tick. Any more count as one.
pub const MAX_EDITS: usize = 16;
/// Cells beside a walker's route within which a changed tile makes it plan again.
pub const EDIT_RANGE: f32 = 3.0;
/// Steps that the queued searches may take in one tick, and the fewest that one for a new goal counts as.
pub const SEARCH_BUDGET: u32 = 8000;
pub const LEAST_SEARCH: u32 = 40;
/// Steps that a chaser's search may take without queueing.
pub const CHASE_SEARCH: u32 = 1000;
/// Steps within which a walker that leaves its route looks for the way on from each landing.
pub const STRAY_SEARCH: usize = 5000;
/// Seconds along its route to the place by which a walker judges a jump past another.
pub const PASSING_AIM: f32 = 3.0;
/// Cells around a goal within which the nearest ground is looked for first.
pub const NEAREST_FIRST: f32 = 16.0;
/// Seconds within which a queued search is finished all the same.
pub const LONGEST_QUEUE: f32 = 2.0;
