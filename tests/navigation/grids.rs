//! A `Grid` given to the builder is checked, recorded and replayed like any other map.

use npcsim::map::{Cell, Faces, Grid, Tile, TileKind};
use npcsim::replay::{Recorder, Recording};
use npcsim::{BodySpec, Input, Place, Rect, Scenario, ScenarioBuilder, Simulation, Vec2, Who};

fn assert_same(a: &Grid, b: &Grid) {
    assert_eq!((a.bounds(), a.cell_size()), (b.bounds(), b.cell_size()));
    assert!(a.cells().all(|cell| a.tile(cell) == b.tile(cell)));
}

/// Walks the player from `start` to `goal` for so many ticks, and gives the end of the replay.
fn replayed(builder: ScenarioBuilder, ticks: u32) -> Simulation {
    let scenario = builder.player(BodySpec::player("start")).build().unwrap();
    let mut sim = Simulation::new(&scenario).unwrap();
    let mut bytes = Vec::new();
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    recorder.step(&mut sim, &[Input::WalkTo { who: Who::Player, to: "goal".into() }]).unwrap();
    (1..ticks).for_each(|_| recorder.step(&mut sim, &[]).unwrap());
    recorder.finish(&sim).unwrap();
    let replay = Recording::from_bytes(bytes).unwrap().seek(ticks).unwrap().into_simulation();
    assert_eq!(replay.checksum(), sim.checksum());
    replay
}

#[test]
fn a_recording_keeps_every_key_of_every_tile_and_the_places() {
    let faces = |bits: i32| {
        let [up, down, left, right] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Tile::of(TileKind::OneWay(Faces { up, down, left, right }))
    };
    let tile = |Cell { x, y }| match y {
        0 => faces(x),
        1 => Tile {
            cost: x as f32 * 0.1,
            end_only: x & 1 != 0,
            locked: x & 2 != 0,
            see_through: x & 4 != 0,
            ..Tile::from_symbol(b".#+/%"[x as usize % 5].into()).unwrap()
        },
        _ if x == 6 && y < 7 => Tile::WALL,
        _ => Tile::FLOOR,
    };
    let grid = Grid::from_fn(16, 12, 24.3, tile).unwrap().with_origin(Vec2::new(-100.1, 7.7));
    let yard = Rect::new(150.0, 100.0, 90.0, 60.0);
    let builder = Scenario::builder()
        .grid(&grid)
        .place("start", grid.centre(Cell::new(2, 4)))
        .place("yard", Place::Area(yard))
        .place("goal", "yard");
    let replay = replayed(builder, 400);
    assert_same(replay.grid(), &grid);
    assert!(yard.contains(replay.body("player").unwrap().position));
}

fn replay_rooms(side: u32) {
    let is_wall = |Cell { x, y }| (x % 16 == 15 && y % 16 > 2) || (y % 16 == 15 && x % 16 > 2);
    let tile = |cell| if is_wall(cell) { Tile::WALL } else { Tile::FLOOR };
    let grid = Grid::from_fn(side, side, 32.0, tile).unwrap();
    let builder = Scenario::builder().grid(&grid);
    let builder = builder.place("start", Place::Tile(2, 2)).place("goal", Place::Tile(3, 2));
    assert_same(replayed(builder, 2).grid(), &grid);
}

#[test]
fn a_grid_of_1024_cells_a_side_is_replayed() {
    replay_rooms(1024);
}

#[test]
#[ignore = "slow without optimisation"]
fn the_largest_grid_is_replayed() {
    replay_rooms(npcsim::map::MAX_SIDE);
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    let grid = Grid::new(4, 4, 32.0).unwrap();
    let given = || Scenario::builder().grid(&grid);
    for (builder, cause) in [
        (given().place("a", [500.0, 8.0]), "`a`: [500, 8] is off the map"),
        (given().place("a", [f32::NAN, 8.0]), "is not a place"),
        (given().place("a", Place::Area(Rect::new(8.0, 8.0, 0.0, 8.0))), "is not a place"),
        (given().place("a", [8.0, 8.0]).place("a", [9.0, 9.0]), "given twice"),
        (given().place("a", "b"), "unknown place"),
        (given().place("", [8.0, 8.0]), "a name is"),
        (given().player(BodySpec::player("nowhere")), "unknown place"),
        (given().rows(".."), "`rows`"),
        (given().tile_size(16.0), "its own cell size"),
        (given().grid(&grid.clone().with_origin(Vec2::new(f32::NAN, 0.0))), "origin"),
        (Scenario::builder().rows("..").place("a", [8.0, 8.0]), "needs a `grid`"),
    ] {
        let report = builder.build().unwrap_err().to_string();
        assert!(report.contains(cause), "{report}");
    }
}
