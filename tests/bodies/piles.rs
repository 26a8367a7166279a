//! Bodies that are placed on one spot part and go their way, even between walls.

use super::*;

#[test]
fn a_row_of_bodies_across_a_lane_parts() {
    let bodies = [("a", 38.0), ("b", 48.0), ("c", 58.0)];
    let npcs: String = bodies.iter().map(|&(id, y)| npc(id, [38.0, y], "radius = 6")).collect();
    let mut run = Run::new(&(room(8, 3, |_, _| false) + &npcs));
    run.play("a", &[], 3.0);
    for (a, b) in [("a", "b"), ("b", "c"), ("a", "c")] {
        assert!(run.at(a).distance(run.at(b)) > 11.5, "{a} and {b} still overlap");
    }
}

#[test]
fn a_pile_that_is_too_large_for_a_dead_end_walks_out_round_the_corner() {
    // Three tiles along the bottom, then a lane up to a room.
    let map = room(12, 10, |x, y| y > 4 && !(x == 3 || (y == 8 && x < 3)));
    let ids: Vec<String> = (0..11).map(|n| format!("w{n}x")).collect();
    let npcs: String = ids.iter().map(|id| npc(id, [48.0, 272.0], "radius = 13")).collect();
    let mut run = Run::new(&(map + &npcs));
    let walks: Vec<_> = ids.iter().map(|id| call(id, "go_to", "[272, 80]")).collect();
    run.play("w0x", &walks, 20.0);
    assert_eq!(run.count("arrived"), ids.len());
}

#[test]
fn a_column_whose_ranks_are_out_of_order_gets_through_a_door() {
    let march = "return { states = { march = { enter = function(flock)
        flock:travel({ 304, 112 }, { formation = 'column' }) end } } }";
    for (tick_rate, count) in [(5, 8), (5, 12), (10, 6), (10, 12)] {
        let member = |n: usize| {
            let (radius, speed) = ([6, 13, 10][n % 3], [70, 145][n % 2]);
            format!(
                "[[npc]]\nid = 'w{n}x'\nat = [80, 112]\nflock = 'pack'\n\
                 radius = {radius}\nspeed = {speed}\n"
            )
        };
        let toml = format!(
            "tick_rate = {tick_rate}\n{}[[flock]]\nid = 'pack'\nbehaviour = 'march'\n{}",
            room(12, 7, |x, y| x == 5 && y != 3),
            (0..count).map(member).collect::<String>()
        );
        let mut run = Run::with(&toml, &[("march.lua", march)]);
        run.play("w0x", &[], 40.0);
        let front = run.sim.bodies().map(|body| body.position.x).fold(0.0, f32::max);
        assert!(front > 296.0, "{count} at {tick_rate} ticks a second got to {front}");
    }
}

#[test]
fn a_wave_for_which_its_area_has_no_room_is_packed_round_it() {
    let mut run = Run::new(&open(12, 8));
    let wave = r#"{"do": "spawn", "npc": {"count": 3, "at": {"area": [32, 32, 64, 32]}}}"#;
    for _ in 0..6 {
        run.step(&[input(wave)]);
    }
    let places: Vec<Vec2> = run.sim.bodies().map(|body| body.position).collect();
    assert_eq!(places.len(), 18);
    for (index, at) in places.iter().enumerate() {
        assert!(at.distance(Vec2::new(64.0, 48.0)) < 100.0, "{at:?}");
        assert!(places[..index].iter().all(|other| other.distance(*at) >= 16.0), "{places:?}");
    }
}
