//! Every tuning constant of navigation. Only those of the hierarchy change a path's cost, and then
//! only a walker's. Some others change its work count.

/// Cells. Clearance is measured this far, and an edit repairs a square of twice this side.
pub(super) const CLEARANCE_CAP: u8 = 16;

/// Pixels by which a swept circle may overlap a wall, so that a body resting against one can still
/// walk along it.
pub(super) const WALL_SLACK: f64 = 0.02;

/// Cells along a side of the squares that are labelled separately for connectivity. An edit labels
/// one square again, and joins them all again if that changed how it meets its neighbours.
pub(super) const BLOCK_SIDE: i32 = 64;

/// The most tiles of one edit that are sorted into those squares together, which bounds its memory.
pub(super) const EDIT_BATCH: usize = 1 << 17;

/// Cells from its goal within which the nearest reachable cell is sought ring by ring. Beyond that
/// it is sought block by block.
pub(super) const NEAREST_BY_RINGS: f64 = 32.0;

/// A noise has a table of just the cells in its range if the map has so many more than that, and
/// over so many in all. A table of such a map would be a long pause.
pub(super) const LOCAL_SOUND_SHARE: usize = 16;
pub(super) const LOCAL_SOUND_CELLS: usize = 1 << 17;

/// The most cells that the tables of all kinds of agent may hold together, at about 14 bytes each.
/// Beyond it the oldest kind is dropped, and built again when next needed.
pub(super) const MOST_STEP_TABLE_CELLS: usize = 1 << 27;

/// The most kinds of agent whose tables are kept, since an edit repairs each.
pub(super) const MOST_STEP_TABLES: usize = 32;

/// The base 2 logarithm of a path search's bucket, in cost units: about a third of a cell. Wider
/// buckets expand more cells twice, and narrower ones are more often empty.
pub(super) const PATH_BUCKET_BITS: u32 = 13;

/// The same for a fill. It must be under one step, so that order within a bucket cannot matter.
pub(super) const FILL_BUCKET_BITS: u32 = 14;

/// How many corners ahead straightening looks for a shortcut, which keeps it linear.
pub(super) const STRAIGHTEN_CORNERS: usize = 16;

/// Landmarks for each region. Eight distances of two bytes fill one vector register.
pub(super) const LANDMARKS: usize = 8;

/// The work after which a search turns to landmarks. They only slow a short one down, and a map
/// where every search is short never builds them.
pub(super) const LANDMARKS_AFTER: u64 = 150;

/// The largest map that has landmarks. Building them takes eight fills and 16 bytes a cell, which
/// beyond this is a longer pause than they would repay.
pub(super) const MOST_LANDMARK_CELLS: usize = 1 << 21;

/// The most cells around a goal for which landmarks are read: a reach of about 30.
pub(super) const MOST_LANDMARK_GOALS: usize = 4096;

/// The base 2 logarithm of the coarsest unit of a landmark's distances: under a cell. Distances too
/// long for it are capped, so that a few very dear tiles do not blur the rest.
pub(super) const COARSEST_LANDMARK_BITS: u32 = 14;

/// The work of weighing one way to a cell in a path search, where expanding a cell is 1.
pub(super) const RELAX_WORK: u64 = 2;

/// How many cells a fill labels along a scan in one unit of work.
pub(super) const LABELS_PER_WORK: u64 = 3;

/// How many cells a path search passes along a line in one unit of work.
pub(super) const SCANNED_CELLS_PER_WORK: u64 = 8;

/// The most diagonal steps that a path search takes before it looks at its estimate again.
pub(super) const LONGEST_DIAGONAL_SCAN: i32 = 32;

/// In px/s: a body's default speed, at which a link's seconds count for an agent that gives none.
pub(super) const USUAL_SPEED: u32 = 100;

/// The most links whose least cost to the goal a search works out. The rest share one lower bound,
/// which keeps the preparation linear in the number of links.
pub(super) const MOST_SETTLED_LINKS: usize = 256;

/// The base 2 logarithm of the side of a square of cells that shares a list of useful links.
pub(super) const LINK_BLOCK_BITS: u32 = 4;

/// How many links a search weighs in one unit of work.
pub(super) const LINKS_PER_WORK: u64 = 32;

/// The most hops, of which a two-way link has two, whose ends have their distances measured.
pub(super) const MOST_MEASURED_HOPS: usize = 512;

/// The most pairs of such a hop and a piece of the map, at two to four bytes each.
pub(super) const MOST_LINK_DISTANCES: usize = 1 << 25;

/// Cells along a side of the blocks that are split into those pieces. Smaller ones give a better
/// estimate for more memory.
pub(super) const LINK_PIECE_SIDE: i32 = 8;

/// The base 2 logarithm of the unit of those distances: under a cell, and 22,000 cells fit.
pub(super) const LINK_DISTANCE_BITS: u32 = 14;

/// With up to so many links, each end's distances are measured over the whole map. With more, each
/// covers less, so that together they take as long, down to one part in so many.
pub(super) const WHOLE_LINK_FILLS: u64 = 8;
pub(super) const LEAST_LINK_FILL_SHARE: u64 = 16;

/// How many of those distances a search reads in one unit of work.
pub(super) const LINK_DISTANCES_PER_WORK: u64 = 256;

/// The most hops that have a table of short cuts. Building it takes the cube of their number, and
/// a byte numbers each.
pub(super) const MOST_SHORT_CUT_HOPS: usize = 256;

/// The most blocks along a side of the map that each list those hops by distance.
pub(super) const MOST_SHORT_CUT_BLOCKS: usize = 32;

/// The most cells of a map on which a walker's search is never cut short, and which so needs no
/// hierarchy.
pub(super) const MOST_SMALL_MAP_CELLS: usize = 1 << 16;

/// The base 2 logarithm of the side of a block at each level of the hierarchy. The last serves all
/// higher levels. Larger blocks give better clusters, and take longer to repair.
pub(super) const CLUSTER_BLOCK_BITS: [u32; 6] = [5, 7, 9, 10, 11, 12];

/// In steps: how far a cluster of the lowest level reaches, and how many times as far one of the
/// next does.
pub(super) const CLUSTER_RADIUS: u64 = 24;
pub(super) const CLUSTER_GROWTH: u64 = 3;

/// Levels are added until one has so few clusters, or there are so many.
pub(super) const TOP_CLUSTERS: usize = 200;
pub(super) const MOST_LEVELS: usize = 12;

/// How far ahead each level of an itinerary is refined, in that level's radii and in its stops.
/// Farther gives cheaper ways for more work.
pub(super) const RADII_AHEAD: u64 = 4;
pub(super) const LEAST_STOPS_AHEAD: usize = 3;

/// A search among clusters estimates by so much of the direct way, since ways from centre to centre
/// wind even over open ground.
pub(super) const CLUSTER_ESTIMATE_PERCENT: u64 = 150;

/// The work of weighing one edge between clusters.
pub(super) const CLUSTER_EDGE_WORK: u64 = 1;

/// The work after which the search for a stretch keeps to the clusters on its way.
pub(super) const STRETCH_WORK: u32 = 20_000;
