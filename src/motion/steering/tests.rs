//! Each behaviour moves a body as it says, and a script's table is read or refused with its cause.

use super::*;
use crate::map::{Cell, Map};
use crate::math::{Dice, Stream, Vec2};
use crate::motion::Target;
use crate::motion::steering::tuning::CROWDING_RADIUS;
use crate::nav::{Agent, NavGrid, Search};
use crate::value::{Problem, Value};

const DT: f32 = 1.0 / 60.0;

fn at(x: f32, y: f32) -> Boid {
    Boid { position: Vec2::new(x, y), velocity: Vec2::ZERO, max_speed: 100.0 }
}

/// Every tick of ten seconds.
fn track(start: Boid, force: impl Fn(Boid) -> Vec2) -> Vec<Boid> {
    std::iter::successors(Some(start), |&me| Some(step(me, force(me), DT))).take(601).collect()
}

fn rests_at(me: Boid, point: Vec2) -> bool {
    me.position.distance(point) < 0.5 && me.velocity.length() < 0.5
}

#[test]
fn seek_overshoots_and_arrive_stops() {
    let goal = Vec2::new(200.0, 0.0);
    let seeker = track(at(0.0, 0.0), |me| seek(me, goal));
    assert!(seeker.iter().any(|me| me.position.x > 201.0));
    assert!(seeker.iter().all(|me| me.velocity.length() <= 100.001));
    let arriver = track(at(0.0, 0.0), |me| arrive(me, goal, 50.0));
    assert!(arriver.iter().all(|me| me.position.x < 200.01) && rests_at(arriver[600], goal));
}

#[test]
fn flee_acts_only_within_its_panic_radius() {
    assert!(flee(at(10.0, 0.0), Vec2::ZERO, 20.0).x > 0.0);
    assert_eq!(flee(at(30.0, 0.0), Vec2::ZERO, 20.0), Vec2::ZERO);
    assert_ne!(flee(at(0.0, 0.0), Vec2::ZERO, 20.0), Vec2::ZERO);
}

#[test]
fn flocking_heeds_only_neighbours_within_its_radius() {
    let me = at(0.0, 0.0);
    let near = Boid { velocity: Vec2::new(0.0, 50.0), ..at(10.0, 0.0) };
    let far = Boid { velocity: Vec2::new(80.0, 0.0), ..at(0.0, 40.0) };
    let behaviours = [separation, cohesion, alignment];
    let ways = behaviours.map(|force| force(me, &[near, far], 32.0).unit());
    assert_eq!(ways, [[-1.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(Vec2::from));
    assert_eq!(behaviours.map(|force| force(me, &[far], 32.0)), [Vec2::ZERO; 3]);
    assert!(behaviours.iter().all(|force| force(me, &[me], 32.0).is_finite()));
    assert!(separation(me, &[at(5.0, 0.0)], 32.0).x < separation(me, &[near], 32.0).x);
}

#[test]
fn forces_are_weighted_then_capped() {
    let forces = [(Vec2::new(1.0, 0.0), 6.0), (Vec2::new(0.0, 4.0), 2.0)];
    assert_eq!(combine(forces, 100.0), Vec2::new(6.0, 8.0));
    assert_eq!(combine(forces, 5.0), Vec2::new(3.0, 4.0));
}

#[test]
fn a_flow_is_followed_round_a_wall_to_a_stop_even_from_off_the_field() {
    let map = Map::from_ascii("...#....\n...#....\n........\n........", 32.0).unwrap();
    let mut nav = NavGrid::new(map.grid().clone());
    let goal = Cell::new(6, 0);
    for (width, max_cost, start) in
        [(1, None, at(16.0, 16.0)), (2, None, at(32.0, 32.0)), (1, Some(2.0), at(16.0, 112.0))]
    {
        let agent = Agent { width, ..Agent::default() };
        let field = nav.flow_field(&[goal], max_cost, &Search::by(agent));
        let track = track(start, |me| follow_flow(me, &field, &nav));
        assert!(track.iter().all(|me| nav.grid().wall_in_circle(me.position, 1.0).is_none()));
        assert!(rests_at(track[600], nav.waypoint(goal, agent)), "{:?}", track[600]);
    }
}

#[test]
fn neighbours_are_exactly_the_points_in_range() {
    let (mut dice, mut stream) = (Dice::new(1), Stream::named("points"));
    let mut coordinate = || dice.up_to(&mut stream, 200) as f32 - 100.0;
    let mut points: Vec<Vec2> = (0..200).map(|_| Vec2::new(coordinate(), coordinate())).collect();
    points.extend([Vec2::new(f32::NAN, 0.0), Vec2::new(1e18, -1e18)]);
    for (usual, radius) in [(20.0, 20.0), (0.0, 5.0), (500.0, 0.0), (3.0, 1e20)] {
        let neighbours = Neighbours::new(points.iter().copied(), usual);
        for &point in &points[..40] {
            let mut found: Vec<usize> = neighbours.within(point, radius).collect();
            found.sort_unstable();
            let near = (0..points.len()).filter(|&other| points[other].distance(point) <= radius);
            assert!(near.eq(found));
        }
    }
}

fn read(json: &str) -> Result<Steering, Problem> {
    let mut resolve = |value: &Value| {
        value.as_vec2().map(Target::Point).ok_or_else(|| Problem::new("not a point"))
    };
    Steering::from_value(&serde_json::from_str(json).unwrap(), &mut resolve)
}

#[test]
fn a_mix_is_read_in_short_or_long_form_and_steers_at_its_own_speed() {
    let short = read(r#"{"arrive": [90, 0], "separation": 2, "cohesion": false, "speed": 40}"#);
    let long =
        r#"{"arrive": {"target": [90, 0], "weight": 1}, "separation": {"weight": 2}, "speed": 40}"#;
    assert_eq!(short, read(long));
    let mix = short.unwrap();
    assert_eq!((mix.neighbour_range(), mix.flow_target()), (CROWDING_RADIUS, None));
    let goal = Vec2::new(90.0, 0.0);
    for dt in [DT, 0.25] {
        let mut me = at(0.0, 0.0);
        for _ in 0..600 {
            me.velocity = mix.velocity(me, &[], &|_| goal, super::Flow::Wait, dt);
            me.position += me.velocity * dt;
            assert!(me.velocity.length() <= 40.001);
        }
        assert!(rests_at(me, goal));
    }
}

#[test]
fn a_bad_mix_is_refused_with_its_cause() {
    for (json, cause) in [
        ("3", "a table of behaviours"),
        (r#"{"seperation": 1}"#, "did you mean `separation`?"),
        (r#"{"seek": {"weight": 2}}"#, "`seek` has no `target`"),
        (r#"{"seek": true}"#, "not a point"),
        (r#"{"cohesion": {"radus": 2}}"#, "did you mean `radius`?"),
        (r#"{"cohesion": -1}"#, "`weight` is a number from 0"),
        (r#"{"speed": "fast"}"#, "`speed` is a number from 0"),
    ] {
        let report = read(json).unwrap_err().to_string();
        assert!(report.contains(cause), "{report}");
    }
}
