//! What each key lets one body reach, and what it says when it cannot.

use npcsim::{BodySpec, EventKind, Input, Vec2};

use crate::{Run, climber, input, jumper, level, standing, walk_to, walker};

const TOWER: &str = "#b....#\n####|##\n#...|.#\n#...|.#\n#...|.#\n#...|.#\n#a..|.#\n#######";
const STAIRS: &str = ".......b\n.....###\n...#####\na.######\n########";
const CLIFF: &str = "a.....\n##....\n......\n......\n......\n......\n.....b\n######";
pub const GAP: &str = "........\n........\n........\na......b\n###..###";

fn refusal(rows: &str, body: BodySpec) -> (String, Option<(Vec2, Vec2)>) {
    let run = Run::trip(rows, body);
    match run.ending("n").unwrap().kind() {
        EventKind::Unreachable { why: Some(why), gap, .. } => (why.to_owned(), gap),
        other => panic!("{other:?}"),
    }
}

fn arrives(rows: &str, body: BodySpec) -> bool {
    Run::trip(rows, body).count("arrived") == 1
}

#[test]
fn a_gap_takes_one_jump_from_ledge_to_ledge() {
    let mut run = Run::new(level(GAP).npc(jumper()));
    run.play(&[], 0.5);
    assert_eq!(run.walk("b"), "arrived");
    let places: Vec<Vec2> = run
        .events
        .iter()
        .filter_map(|event| match event.kind() {
            EventKind::Jumped { at, .. } | EventKind::Landed { at, .. } => Some(at),
            _ => None,
        })
        .collect();
    assert_eq!(places.len(), 2);
    assert!(places[0].distance(Vec2::new(88.0, 120.0)) < 4.0, "{places:?}");
    assert!(places[1].distance(Vec2::new(168.0, 120.0)) < 0.1, "{places:?}");
    assert_eq!(run.at("n"), standing(7, 3));
}

#[test]
fn unreachable_names_the_gap() {
    let (why, gap) = refusal("a..........b\n###......###", jumper());
    let (from, to) = gap.unwrap();
    assert_eq!((why.as_str(), from.x.round(), to.x.round()), ("too_wide", 88.0, 296.0));

    let (why, gap) = refusal("....b\n...##\n...##\n...##\na..##\n#####", jumper());
    assert_eq!(
        (why.as_str(), gap.map(|(from, to)| (from.y, to.y))),
        ("too_high", Some((152.0, 24.0)))
    );
    assert_eq!(refusal(CLIFF, BodySpec { max_drop: Some(128.0), ..jumper() }).0, "too_deep");
    assert_eq!(refusal("#####\n#a#b#\n#####", jumper()), ("walled_off".into(), None));
    assert_eq!(refusal("a..b\n##..", jumper()), ("no_ground".into(), None));
}

#[test]
fn a_ledge_of_just_the_jump_height_is_reached_at_any_tick_rate() {
    for rate in [10, 24, 60, 144] {
        for (height, ending) in [(64.0, "arrived"), (63.0, "unreachable")] {
            let body = BodySpec { jump_height: height, ..walker() };
            let mut run = Run::new(level("...b\n..##\na.##\n####").tick_rate(rate).npc(body));
            assert_eq!(run.walk("b"), ending, "{height} px at {rate} Hz");
        }
    }
}

#[test]
fn under_a_low_ceiling_it_jumps_low_or_not_at_all() {
    assert!(arrives("#######\na.....b\n###.###", jumper()));
    assert_eq!(refusal("#########\na.......b\n###...###", jumper()).0, "too_wide");
}

#[test]
fn without_the_keys_it_keeps_to_its_platform_and_has_no_new_events() {
    let run = Run::trip(GAP, walker());
    assert_eq!((run.count("unreachable"), run.count("landed"), run.at("n").x), (1, 0, 88.0));
}

#[test]
fn only_a_climber_uses_a_ladder() {
    let mut run = Run::trip(TOWER, climber());
    assert_eq!(run.at("n"), standing(1, 0));
    assert_eq!(run.walk("a"), "arrived");
    assert!(!arrives(TOWER, jumper()));
}

#[test]
fn a_ladder_through_several_floors_serves_each() {
    let rows = "#....#\n##|###\n#.|.b#\n##|###\n#a|..#\n######";
    let mut run = Run::trip(rows, BodySpec { max_drop: Some(0.0), ..climber() });
    assert_eq!(run.at("n"), standing(4, 2));
    for to in [standing(1, 2), standing(4, 0), standing(4, 4)] {
        assert_eq!((run.walk(to) == "arrived", run.at("n")), (true, to));
    }
}

#[test]
fn it_drops_through_one_way_floors_and_off_ledges_within_max_drop() {
    assert!(arrives("#.a.#\n#===#\n#...#\n#.b.#\n#####", jumper()));
    assert!(arrives(CLIFF, BodySpec { max_drop: Some(192.0), ..climber() }));
    assert!(!arrives(CLIFF, BodySpec { max_drop: Some(191.0), ..climber() }));
}

#[test]
fn steps_are_walked_at_full_speed_both_ways() {
    let mut run = Run::new(level(STAIRS).npc(BodySpec { step_height: 32.0, ..jumper() }));
    run.play(&[], 0.5);
    for to in ["b", "a"] {
        let start = run.sim.tick();
        assert_eq!(run.walk(to), "arrived");
        assert_eq!((run.sim.tick() - start, run.count("jumped"), run.count("landed")), (112, 0, 0));
    }
    assert!(!arrives(STAIRS, BodySpec { step_height: 31.0, ..walker() }));
}

#[test]
fn a_pacing_body_takes_steps_and_turns_at_the_ledge() {
    let body = BodySpec { step_height: 32.0, ..walker().behaviour("platform_walker") };
    let mut run = Run::new(level("......\n..##..\na####.\n#####.").npc(body));
    run.until(|run| run.at("n").y == 24.0);
    run.until(|run| run.sim.body("n").unwrap().heading.x < 0.0);
    assert!(run.at("n").distance(Vec2::new(152.0, 56.0)) < 0.1, "{:?}", run.at("n"));
    run.until(|run| run.at("n") == Vec2::new(8.0, 88.0));
}

#[test]
fn a_route_goes_through_doors_that_it_can_open() {
    let rows = "########\n#..#...#\n#a.+..b#\n#####.##";
    assert!(arrives(rows, BodySpec { opens_doors: true, ..jumper() }));
    assert!(!arrives(rows, jumper()));
}

#[test]
fn knocked_about_in_a_jump_it_steers_to_a_landing() {
    for (dx, dy) in [(-25, 0), (20, 0), (0, -30), (-10, 12)] {
        let keys = format!(
            "on = {{ jumped = function(npc) if not npc.memory.hit then npc:after(0.2, 'hit') end end,
               hit = function(npc) npc.memory.hit = true npc:nudge({dx}, {dy}) end }}"
        );
        let mut run = Run::new(crate::scripted(GAP, jumper(), &keys));
        assert_eq!(run.walk("b"), "arrived", "{dx}, {dy}");
    }
}

#[test]
fn a_jump_is_finished_when_the_order_ends() {
    let mut run = Run::new(level(GAP).npc(jumper()).input(0.0, walk_to("n", "b")));
    run.until(|run| run.count("jumped") == 1);
    run.play(&[input(r#"{"do": "stop", "who": "n"}"#)], 2.0);
    assert!(run.at("n").distance(Vec2::new(168.0, 120.0)) < 0.1);
}

#[test]
fn it_lands_elsewhere_when_its_landing_goes() {
    let mut run = Run::new(level(GAP).npc(jumper()).input(0.0, walk_to("n", "b")));
    run.until(|run| run.count("jumped") == 1);
    run.step(&[input(r#"{"do": "set_tile", "at": {"tile": [5, 4]}, "tile": "."}"#)]);
    assert_eq!(run.finish("n"), "arrived");
}

#[test]
fn it_steps_over_a_hole_of_just_its_own_width_with_no_room_to_jump() {
    for acceleration in [None, Some(500.0)] {
        let body = BodySpec { radius: 16.0, acceleration, ..jumper() };
        assert_eq!(Run::trip("#######\na.....b\n###.###", body).count("arrived"), 1);
    }
}

#[test]
fn it_steps_down_into_a_gap_of_just_its_own_width() {
    let body = BodySpec { radius: 16.0, step_height: 32.0, ..walker() };
    assert_eq!(Run::trip("....a\n##b==\n###..", body).count("arrived"), 1);
}

#[test]
fn a_walk_goes_by_an_edit_ahead_of_it_and_is_not_held_up_by_one_elsewhere() {
    let rows =
        ["....................."; 7].join("\n") + "\n.a.................b.\n#####..#######..#####";
    let edit = |column, row, tile: &str| Input::SetTile {
        at: standing(column, row).into(),
        tile: tile.into(),
    };
    let arrival = |edits: &[Input]| {
        let mut run = Run::new(level(&rows).npc(jumper()));
        run.play(&[walk_to("n", "b")], 0.3);
        edits.iter().for_each(|edit| run.step(std::slice::from_ref(edit)));
        assert_eq!(run.finish("n"), "arrived");
        (run.count("jumped"), run.sim.tick())
    };
    let plain = arrival(&[]);
    assert_eq!(arrival(&[edit(10, 0, "#")]), plain);
    // Each is on its way, and follows an edit that is not.
    for (column, row, tile) in [(10, 7, "#"), (10, 8, "."), (18, 7, "#")] {
        assert_eq!(arrival(&[edit(10, 0, "#"), edit(column, row, tile)]).0, plain.0 + 1);
    }
}
