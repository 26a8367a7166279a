//! The numbers that shape a side view's ground. Changing one changes the simulation's results.

/// Pixels by which a body may overlap a tile, so that rounding never catches it on a seam. An
/// `f32` is exact to a third of this at the far end of the largest map of 32 px tiles.
pub const SKIN: f32 = 0.05;
/// Pixels within which two results of the same sum count as equal.
pub const ROUNDING: f32 = SKIN / 2.0;
/// The fewest pixels of a body that a plan leaves on a ledge. Less than [`SKIN`] would not hold it.
pub const GRIP: f32 = 2.0 * SKIN;
/// Pixels by which a body sinks into a one-way floor to drop through it.
pub const DROP: f32 = 3.0 * SKIN;
/// Pixels past its last hold on a ledge at which a fall may start. That clears a hole of just its width.
pub const STEP_OFF: f32 = 2.0 * GRIP + SKIN;
/// The farthest, in cells, that a body is moved to get it out of a wall.
pub const MAX_ESCAPE: i32 = 32;
/// Cells across a ladder within which a floor beside it is looked for.
pub const MAX_LADDER_WIDTH: i32 = 8;
/// A block's least width, in cells and in radii. A block has one jump to each place, so wider ones
/// make longer detours, and narrower ones a larger graph.
pub const BLOCK_WIDTH: (i32, f32) = (4, 8.0);
/// The most heights of jump that are tried. Only a map of very small cells has more to try.
pub const MAX_HEIGHTS: usize = 12;
/// Seconds after which a flight is followed no further, since gravity may be next to nothing.
pub const MAX_FLIGHT: f32 = 10.0;
/// Seconds of falling from rest that make a fall long. From that depth on, a route may be made to land
/// on a ledge and step off it, where it could have passed just beside it.
pub const LONG_FALL: f32 = 0.5;
/// Binary digits kept of a speed in the air, so that bodies within about 3% share a graph.
pub const SPEED_DIGITS: u32 = 6;
/// Seconds added to the cost of a flight, so that a body walks where that is about as quick.
pub const FLIGHT_COST: f32 = 0.2;
/// Pixels of walking that are worth one pixel less of hanging over a ledge.
pub const OVERHANG_COST: f32 = 4.0;
/// How many builds keep their graphs, and how many goals of each keep their costs.
pub const KEPT_GRAPHS: usize = 64;
pub const KEPT_FIELDS: usize = 16;
/// More goals do while their searches are short: up to so many, and so many steps in all.
pub const MOST_FIELDS: usize = 256;
pub const KEPT_FIELD_STEPS: usize = 1 << 17;
/// The part of a cost by which another must be lower for rounding not to be the cause.
pub const COST_MARGIN: f32 = 1e-5;
/// Blocks across a chunk of the hierarchy: usually, and where that would make over so many chunks.
/// Larger ones are quicker to rank, slower to repair, and give dearer ways.
pub const CHUNK_BLOCKS: (i32, i32) = (4, 8);
pub const MANY_CHUNKS: i32 = 1500;
/// How many sections around its goal a walker plans through at once.
pub const NEAR_RANK: u32 = 600;
/// The fewest regions, and sections of those, that a stretch passes.
pub const LOOK_AHEAD: (usize, u32) = (2, 60);
/// The regions that all kept rankings may hold together, at 12 bytes each.
pub const KEPT_RANKS: usize = 1 << 21;
/// Sections that a walker's search and a ranking cover in the time of a field's step.
pub const SECTIONS_PER_STEP: u32 = 2;
pub const RANKS_PER_STEP: u32 = 100;
/// And the steps that take as long as weighing one section for a gap.
pub const STEPS_PER_GAP_SECTION: usize = 4;
/// The most blocks of a level on which a chaser's search is never spread over ticks.
pub const LARGE_LEVEL: usize = 2500;
/// Sections on each side that are sorted to find the gap between them, and those that are then compared.
pub const GAP_SECTIONS: usize = 800;
pub const GAP_CANDIDATES: usize = 48;
/// How far a fleeing body looks for a refuge, as a multiple of the distance that it wants.
pub const REFUGE_RANGE: f32 = 6.0;
/// Pixels of distance from a threat that each pixel of the way there must gain.
pub const REFUGE_EFFORT: f32 = 0.05;
/// The most seconds that a body with an `acceleration` runs before it takes off.
pub const MAX_RUN_UP: f32 = 2.0;
/// Corners kept of the places and speeds that such a body can have. More find a little more, slowly.
pub const MAX_CORNERS: usize = 8;
/// The pixels of reach that such a body may lose by keeping to one change of speed for a while, and
/// the least and the most seconds of that while. Shorter curves find a little more, slowly.
pub const CURVE_LOSS: f32 = 2.0;
pub const CURVE_SECONDS: (f32, f32) = (0.1, 0.3);
/// The most curves in a run-up.
pub const RUN_UP_CURVES: u32 = 3;
/// Pixels of walking that a link costs at least, so that no route goes through one and back.
pub const LINK_COST: f32 = 1.0;
