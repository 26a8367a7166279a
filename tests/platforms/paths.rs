//! Paths as hosts and scripts ask for them.

use npcsim::{BodySpec, PathSegmentKind, Vec2};

use crate::{Run, jumper, level, npc, scripted, standing, walk_to, written};

const COURSE: &str = "
...........
.......#|##
........|.#
a.......|.#
###..######
###..####b#
###########";

fn course() -> Run {
    let link = "[[link]]\nfrom = { tile = [10, 0] }\nto = 'b'\n";
    let mut run = Run::of(&written(COURSE, &(npc("jump_height = 40; climbs = true") + link)));
    run.play(&[], 0.5);
    run
}

#[test]
fn a_path_tells_its_segments_apart_and_the_body_keeps_to_its_arcs() {
    let (mut run, goal) = (course(), standing(9, 5));
    let found = run.sim.find_path_segments_for("n", goal).unwrap();
    let mut kinds = run.kinds(goal);
    kinds.retain(|&kind| kind != "walk");
    kinds.dedup();
    assert_eq!(kinds, ["jump", "ladder", "link"]);
    assert!(found.windows(2).all(|pair| pair[0].points.last() == pair[1].points.first()));

    run.step(&[walk_to("n", goal)]);
    assert_eq!(run.sim.path_segments("n").unwrap()[1..], found[1..]);
    run.until(|run| run.count("jumped") == 1);
    let arc = &found.iter().find(|it| it.kind == PathSegmentKind::Jump).unwrap().points;
    for ticks in 1..arc.len() - 1 {
        assert!(run.at("n").distance(arc[ticks]) < 0.01);
        let left = run.sim.path_segments("n").unwrap().remove(0);
        assert_eq!((left.kind, &left.points[1..]), (PathSegmentKind::Jump, &arc[ticks + 1..]));
        run.step(&[]);
    }
    assert_eq!(run.finish("n"), "arrived");
    assert_eq!(run.sim.path_segments("n"), Some(Vec::new()));
}

#[test]
fn a_host_gets_the_corners_of_a_route_or_none() {
    let mut run = Run::new(level("\na...\n##..\n...b\n####").npc(jumper()));
    assert_eq!(run.kinds(standing(3, 2)), ["walk", "fall", "walk"]);
    let corners = run.sim.find_path_for("n", standing(3, 2)).unwrap();
    assert_eq!((corners.len(), corners[0], corners[3]), (4, standing(0, 0), standing(3, 2)));
    assert_eq!(run.sim.find_path_for("n", standing(3, 3)), None);
    assert_eq!(run.sim.find_path_for("n", Vec2::new(f32::NAN, 0.0)), None);
}

#[test]
fn a_flyer_has_walks_and_links() {
    let link = "[[link]]\nfrom = { tile = [2, 0] }\nto = { tile = [4, 0] }\n";
    let mut run = Run::of(&written("a..#..b", &(npc("flies = true") + link)));
    assert_eq!(run.kinds(standing(6, 0)), ["walk", "link", "walk"]);
    run.play(&[walk_to("n", "b")], 0.1);
    let path = run.sim.path_segments("n").unwrap();
    assert_eq!(path[1].kind, PathSegmentKind::Link);
    assert_eq!(path[1].points, [Vec2::new(80.0, 16.0), Vec2::new(144.0, 16.0)]);
}

const GAP: &str = "\n........\n........\na......b\n###..###";

#[test]
fn a_script_sees_the_jumps() {
    let script = r#"enter = function(npc)
        local segments, cost = npc:path_segments("b")
        assert(#segments == 3 and segments[2].kind == "jump" and #segments[2].points > 20 and cost > 224)
        local corners = npc:path("b")
        assert(#corners == 4 and corners[3][1] == 168, #corners)
        assert(select(2, npc:path({ tile = { 4, 3 } })) == "unreachable")
        assert(not pcall(npc.path, npc, "b", { reach = 3 }))
        npc:go_to("b")
    end, on = { jumped = function(npc) npc:emit(npc:path_segments()[1].kind) end }"#;
    let mut run = Run::new(scripted(GAP, jumper(), script));
    assert_eq!(run.finish("n"), "arrived");
    assert_eq!(run.count("jump"), 1);
}

#[test]
fn a_spot_may_be_on_another_platform_within_the_walk() {
    let find = |body: BodySpec, within: u32| {
        let options = format!(r#"{{ away_from = "a", distance = 150, within = {within} }}"#);
        let script =
            format!("enter = function(npc) npc:go_to(npc:find_spot({options}) or 'a') end");
        let mut run = Run::new(scripted(GAP, body, &script));
        run.finish("n");
        run.at("n")
    };
    assert_eq!(find(jumper(), 320), standing(5, 2));
    assert_eq!(find(jumper(), 150), standing(0, 2));
    assert_eq!(find(crate::walker(), 320), standing(0, 2));
}

#[test]
fn a_line_keeps_off_ledges_and_goes_on_across_a_gap() {
    let rows = "\n..........\n..........\n..........\nb.........\n##.#######";
    let script = "return { states = { only = { steps = { require('npcsim').step.use('b', 100, { queue = true }) } } } }";
    let mut scenario = level(rows).script("shopper", script);
    for index in 0..5 {
        let body = BodySpec { at: standing(4 + index, 3).into(), ..jumper() };
        scenario = scenario.npc(body.id(format!("n{index}")).behaviour("shopper"));
    }
    let mut run = Run::new(scenario);
    run.play(&[], 12.0);
    let mut xs = Vec::from_iter(run.sim.bodies().map(|body| body.position.x.round() as i32));
    xs.sort_unstable();
    assert_eq!(xs, [16, 48, 112, 132, 152]);
}

#[test]
fn far_chasers_keep_their_speed_never_overlap_and_go_on_the_same_from_a_save() {
    let rows = format!(
        "{}b{}\n{}",
        format!("{}\n", ".".repeat(60)).repeat(4),
        ".".repeat(59),
        "########..".repeat(6)
    );
    let chaser =
        "return { states = { only = { enter = function(npc) npc:follow('player') end } } }";
    let mut scenario = level(&rows).script("chaser", chaser).npc(BodySpec::player("b"));
    for index in 0..6 {
        let body =
            BodySpec { at: standing(42 + 2 * index + index / 3 * 2, index % 3).into(), ..jumper() };
        scenario = scenario.npc(body.id(format!("n{index}")).behaviour("chaser"));
    }
    let mut run = Run::new(scenario);
    run.play(&[], 3.3);
    let (mut resumed, _) =
        npcsim::Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap();
    run.until(|run| {
        let all = Vec::from_iter(run.sim.bodies().map(|body| body.position));
        assert!((1..7).all(|a| (0..a).all(|b| all[a].distance(all[b]) > 15.6)));
        run.at("n0").x < 33.0
    });
    // It has 1,328 px to go at 120 px/s, after a fall.
    assert!(run.sim.time() < 12.5, "{}", run.sim.time());
    (resumed.tick()..run.sim.tick()).for_each(|_| resumed.step(&[]).unwrap());
    assert_eq!(resumed.checksum(), run.sim.checksum());
    run.until(|run| run.sim.bodies().all(|body| body.position.x < 200.0));
}

#[test]
fn a_route_that_is_asked_for_again_after_each_edit_is_that_of_a_new_level() {
    let (air, floor) = (".".repeat(120), "#####.".repeat(20));
    let mut rows = [&air, &air, &air, &floor].map(|row| row.clone().into_bytes());
    let start = |rows: &[Vec<u8>]| {
        let body = npcsim::BodySpec { at: crate::standing(1, 2).into(), ..jumper() };
        let mut run = Run::new(level(str::from_utf8(&rows.join(&b'\n')).unwrap()).npc(body));
        run.step(&[]);
        run
    };
    let mut edited = start(&rows);
    for (x, y) in [(110, 2), (11, 3), (70, 2), (37, 2), (20, 2), (20, 1), (20, 0)] {
        rows[y][x] = b'#';
        let edit = format!(r##"{{"do": "set_tile", "at": {{"tile": [{x}, {y}]}}, "tile": "#"}}"##);
        edited.step(&[crate::input(&edit)]);
        let mut new = start(&rows);
        for to in [8, 15, 40, 74].map(|column| crate::standing(column, 2)) {
            assert_eq!(
                edited.sim.find_path_for("n", to),
                new.sim.find_path_for("n", to),
                "{x}, {y}"
            );
        }
    }
}
