//! On generated levels, for bodies of many builds and at many tick rates: a planned jump lands where
//! it was planned to, the graph misses nothing that a brute-force search finds, and a repaired graph
//! is the same as a new one.

use npcsim::{BodySpec, EventKind, Simulation, Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::{Run, brute_force, input, level, walk_to, walker};

const WIDTH: usize = 16;
const HEIGHT: usize = 10;

fn config(cases: u32) -> ProptestConfig {
    let seed = RngSeed::Fixed(18);
    ProptestConfig {
        cases,
        rng_seed: seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

/// Strokes of these tiles over a pit, and a place to start in the middle.
fn rows(tiles: &'static [u8]) -> impl Strategy<Value = Vec<Vec<u8>>> {
    rows_of(HEIGHT, tiles)
}

fn rows_of(height: usize, tiles: &'static [u8]) -> impl Strategy<Value = Vec<Vec<u8>>> {
    let stroke = (0..WIDTH, 1..height, 1..5usize, select(tiles), prop::bool::weighted(0.2));
    prop::collection::vec(stroke, height..height + 14).prop_map(move |strokes| {
        let mut rows = vec![vec![b'.'; WIDTH]; height];
        for (x, y, length, tile, is_upright) in strokes {
            for along in 0..length {
                let (x, y) =
                    if is_upright || tile == b'|' { (x, y + along) } else { (x + along, y) };
                rows[y.min(height - 1)][x.min(WIDTH - 1)] = tile;
            }
        }
        (4..6).for_each(|y| rows[y][7..10].fill(b'.'));
        rows[6][8] = b'#';
        rows
    })
}

fn text(rows: &[Vec<u8>]) -> String {
    String::from_utf8(rows.join(&b'\n')).unwrap()
}

fn jumpers() -> impl Strategy<Value = BodySpec> {
    (select(&[3.0f32, 8.0, 13.0, 16.0, 20.0][..]), 70.0..220.0f32, 30.0..140.0f32).prop_map(
        |(radius, speed, jump_height)| BodySpec {
            radius,
            speed,
            jump_height,
            at: start(radius).into(),
            ..walker()
        },
    )
}

fn all_rounders() -> impl Strategy<Value = BodySpec> {
    (
        jumpers(),
        any::<bool>(),
        select(&[0.0f32, 0.0, 32.0, 70.0][..]),
        prop::option::weighted(0.4, 100.0..1500.0f32),
    )
        .prop_map(|(body, climbs, step_height, acceleration)| BodySpec {
            climbs,
            step_height,
            acceleration,
            ..body
        })
}

fn start(radius: f32) -> Vec2 {
    Vec2::new(272.0, 192.0 - radius)
}

/// Just over the middle of a cell of floor.
fn over((column, row): (i32, i32)) -> Vec2 {
    Vec2::new(column as f32 * 32.0 + 16.0, row as f32 * 32.0 - 1.0)
}

fn floors(rows: &[Vec<u8>]) -> Vec<(i32, i32)> {
    let cells = (1..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y)));
    let floors = cells.filter(|&(x, y)| rows[y][x] != b'.' && rows[y - 1][x] != b'#');
    floors.map(|(x, y)| (x as i32, y as i32)).collect()
}

/// The route that `n` would take from where it is.
fn route(sim: &mut Simulation, to: Vec2) -> Option<Vec<Vec2>> {
    let before = sim.checkpoint().unwrap();
    sim.step(&[walk_to("n", to)]).unwrap();
    let is_refused = sim.events().iter().any(|event| event.name == "unreachable");
    let route = sim.path("n").filter(|_| !is_refused);
    sim.restore(&before).unwrap();
    route
}

/// Over so many levels, the body must have a way to 99% of the floors that a search over inputs finds
/// for one that is a tenth weaker. On some of those ways it is sent, and must arrive.
fn assert_complete(
    levels: usize,
    rows: impl Strategy<Value = Vec<Vec<u8>>>,
    bodies: impl Strategy<Value = BodySpec>,
) {
    let (mut runner, cases) = (TestRunner::new(config(1)), (rows, bodies, select(&[10, 15][..])));
    let (mut found, mut missed) = (0, Vec::new());
    for _ in 0..levels {
        let (rows, body, rate) = cases.new_tree(&mut runner).unwrap().current();
        let weaker = BodySpec {
            speed: body.speed * 0.9,
            jump_height: body.jump_height * 0.9,
            acceleration: body.acceleration.map(|it| it * 0.9),
            ..body.clone()
        };
        let floors = brute_force::floors(&rows, &weaker, start(body.radius), rate);
        let mut run = Run::new(level(&text(&rows)).tick_rate(rate).npc(body));
        run.step(&[]);
        let home = run.sim.checkpoint().unwrap();
        for floor in floors {
            found += 1;
            if run.sim.find_path_for("n", over(floor)).is_none() {
                missed.push(format!("{floor:?} in\n{}", text(&rows)));
            } else if found % 4 == 0 {
                assert_eq!(run.walk(over(floor)), "arrived", "{floor:?} in\n{}", text(&rows));
                run.sim.restore(&home).unwrap();
            }
        }
    }
    assert!(found > 10 * levels, "the search found only {found} floors");
    assert!(100 * missed.len() <= found, "of {found}, it missed {}", missed.join("\n"));
}

fn heavy(bodies: impl Strategy<Value = BodySpec>) -> impl Strategy<Value = BodySpec> {
    (bodies, 150.0..1500.0f32).prop_map(|(body, it)| BodySpec { acceleration: Some(it), ..body })
}

fn climbers() -> impl Strategy<Value = BodySpec> {
    jumpers().prop_map(|body| BodySpec { climbs: true, ..body })
}

#[test]
fn a_climber_gets_wherever_a_search_over_inputs_does() {
    assert_complete(30, rows(b"##==|"), climbers());
}

#[test]
fn a_body_with_an_acceleration_gets_wherever_a_search_over_inputs_does() {
    assert_complete(30, rows(b"##="), heavy(jumpers()));
}

#[test]
fn a_climber_with_an_acceleration_gets_wherever_a_search_over_inputs_does() {
    assert_complete(15, rows(b"##==|"), heavy(climbers()));
}

#[test]
fn long_falls_get_wherever_a_search_over_inputs_does() {
    assert_complete(15, rows_of(3 * HEIGHT, b"##="), jumpers());
}

proptest! {
    #![proptest_config(config(80))]

    #[test]
    fn a_planned_route_is_kept_to(
        rows in rows(b"##==|"),
        body in all_rounders(),
        rate in select(&[10, 20, 30, 60, 144][..]),
    ) {
        let mut run = Run::new(level(&text(&rows)).tick_rate(rate).npc(body));
        run.step(&[]);
        let home = run.sim.checkpoint().unwrap();
        for to in floors(&rows).into_iter().step_by(5).map(over) {
            run.sim.restore(&home).unwrap();
            let Some(planned) = route(&mut run.sim, to) else { continue };
            prop_assert_eq!(run.walk(to), "arrived", "{:?} in\n{}", to, text(&rows));
            for event in &run.events {
                if let EventKind::Landed { at, .. } = event.kind() {
                    let is_planned = planned.iter().any(|point| point.distance(at) < 0.1);
                    prop_assert!(is_planned, "{:?} is not on {:?} in\n{}", at, planned, text(&rows));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_route_keeps_to_an_acceleration(
        rows in rows(b"##="),
        body in jumpers(),
        acceleration in 100.0..1500.0f32,
        rate in select(&[10, 20, 30, 60][..]),
    ) {
        let body = BodySpec { acceleration: Some(acceleration), ..body };
        let mut run = Run::new(level(&text(&rows)).tick_rate(rate).npc(body));
        for to in floors(&rows).into_iter().step_by(5).map(over) {
            if run.sim.find_path_for("n", to).is_some() {
                run.step(&[]);
                let hardest = crate::momentum::hardest(&run.track(to), rate);
                prop_assert!(hardest < 1.02 * acceleration, "{} to {:?} in\n{}", hardest, to, text(&rows));
            }
        }
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn it_gets_wherever_a_search_over_inputs_does_with_a_tenth_to_spare(
        rows in rows(b"##="),
        body in jumpers(),
        rate in select(&[10, 15, 20, 30][..]),
    ) {
        let weaker = BodySpec { speed: body.speed * 0.9, jump_height: body.jump_height * 0.9, ..body.clone() };
        let found = brute_force::floors(&rows, &weaker, start(body.radius), rate);
        let mut run = Run::new(level(&text(&rows)).tick_rate(rate).npc(body));
        run.step(&[]);
        for floor in found {
            prop_assert!(route(&mut run.sim, over(floor)).is_some(), "{:?} in\n{}", floor, text(&rows));
        }
    }

    #[test]
    fn a_repaired_graph_gives_the_routes_of_a_new_one(
        mut rows in rows(b"##==|").prop_map(|rows| rows.into_iter().map(|row| row.repeat(3)).collect::<Vec<_>>()),
        body in all_rounders(),
        edits in prop::collection::vec((10..3 * WIDTH, 0..HEIGHT, select(&b".#=|"[..])), 12),
    ) {
        let mut edited = Run::new(level(&text(&rows)).tick_rate(20).npc(body.clone()));
        for (x, y, tile) in edits {
            route(&mut edited.sim, over((8, 6)));
            rows[y][x] = tile;
            let edit = format!(r#"{{"do": "set_tile", "at": {{"tile": [{x}, {y}]}}, "tile": "{}"}}"#, tile as char);
            edited.step(&[input(&edit)]);
        }
        let mut new = Run::new(level(&text(&rows)).tick_rate(20).npc(body));
        new.step(&[]);
        for (x, y) in floors(&rows) {
            let to = over((x + y % 3 * WIDTH as i32, y));
            prop_assert_eq!(route(&mut edited.sim, to), route(&mut new.sim, to), "{:?} in\n{}", to, text(&rows));
        }
    }
}
