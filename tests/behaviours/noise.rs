//! A noise goes round walls and shut doors, and minds nothing else.

use npcsim::{BodySpec, Input, Place, Scenario, Simulation, Value, Vec2};

/// How far a noise travels to `w` and to `e`, where the column between them is of `between`.
fn heard(between: &str, at: Vec2, range: f32) -> [Option<f64>; 2] {
    let (edge, wall) = ("#".repeat(8 + between.len()), "#".repeat(between.len()));
    let rows = format!("{edge}\n#...{wall}...#\n#.w.{between}.e.#\n#...{wall}...#\n{edge}");
    let tile = |key: &str, value: Value| Value::table([(key, value)]);
    let fence = Value::table([("solid", true.into()), ("see_through", true.into())]);
    let scenario = Scenario::builder()
        .rows(&rows)
        .legend('~', tile("cost", 50.into()))
        .legend('>', tile("end_only", true.into()))
        .legend('!', fence)
        .npc(BodySpec::npc("w").id("w"))
        .npc(BodySpec::npc("e").id("e"));
    let mut sim = Simulation::new(&scenario.build().unwrap()).unwrap();
    sim.step(&[Input::Noise { at: Place::Point(at), range, data: npcsim::Value::Nil }]).unwrap();
    ["w", "e"].map(|who| {
        let event = sim.events().iter().find(|event| event.who == who && event.name == "heard")?;
        event.data.get("distance")?.as_f64()
    })
}

#[test]
fn a_noise_on_a_door_or_a_wall_comes_out_on_both_sides() {
    for solid in ["+", "#", "%"] {
        assert_eq!(heard(solid, Vec2::new(144.0, 80.0), 100.0), [Some(64.0); 2], "{solid}");
        assert_eq!(heard(solid, Vec2::new(144.0, 80.0), 60.0), [None; 2], "{solid}");
        assert!(heard(solid, Vec2::new(130.0, 70.0), 100.0).iter().all(Option::is_some));
    }
    assert_eq!(heard("###", Vec2::new(176.0, 80.0), 100.0), [Some(96.0); 2]);
    assert_eq!(heard("##", Vec2::new(144.0, 80.0), 500.0), [Some(64.0), None]);
    assert_eq!(heard("##", Vec2::new(176.0, 80.0), 500.0), [None, Some(64.0)]);
}

#[test]
fn only_what_blocks_sight_stops_a_noise() {
    let (in_line, round_a_corner) = (Vec2::new(112.0, 80.0), Vec2::new(112.0, 48.0));
    for open in [".", "~", ">", "!", "/"] {
        assert_eq!(heard(open, in_line, 100.0), [Some(32.0), Some(96.0)], "{open}");
        assert_eq!(heard(open, round_a_corner, 130.0)[1], Some(128.0), "{open}");
        assert_eq!(heard(open, round_a_corner, 120.0)[1], None, "{open}");
    }
    for shut in ["#", "+", "%"] {
        assert_eq!(heard(shut, in_line, 1000.0), [Some(32.0), None], "{shut}");
    }
}

#[test]
fn a_noise_off_the_map_is_heard_at_its_edge_or_not_at_all() {
    assert_eq!(heard("#", Vec2::new(-16.0, 80.0), 100.0), [Some(96.0), None]);
    assert_eq!(heard("#", Vec2::new(-1e7, 80.0), 100.0), [None; 2]);
}
