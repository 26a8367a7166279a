//! A body's keys change at once, from a script or an input, and bad values are refused.

use npcsim::{ErrorKind, Value};

use super::*;

#[test]
fn every_order_that_names_no_speed_follows_the_bodys() {
    for (order, argument) in [
        ("go_to", "[900, 80]"),
        ("follow", r#""far""#),
        ("move", r#""right""#),
        ("flee_from", r#""near", 900"#),
    ] {
        let bodies =
            npc("n", [200., 80.], "") + &npc("far", [900., 48.], "") + &npc("near", [48., 80.], "");
        let mut run = Run::new(&(open(30, 5) + &bodies));
        run.play("n", &[call("n", order, argument)], 0.5);
        for (change, speed) in [
            (call("n", "write", r#""speed", 40"#), 40.),
            (set("n", r#""speed": 0"#), 0.),
            (set("n", r#""speed": 170"#), 170.),
        ] {
            let track = run.play("n", &[change], 0.1);
            assert_near(track[0].distance(track[6]) * 10.0, speed, 0.5);
        }
        assert_eq!(run.count("repathed"), 0);
    }
}

#[test]
fn an_order_that_names_a_speed_keeps_it() {
    let mut run = Run::new(&(open(30, 5) + &npc("n", [48., 80.], "")));
    run.play("n", &[call("n", "go_to", r#"[900, 80], {"speed": 100}"#)], 0.5);
    run.play("n", &[set("n", r#""speed": 40"#)], 0.5);
    assert_near(run.speed("n"), 100.0, 0.01);
}

#[test]
fn a_sleeper_wakes_at_its_new_speed() {
    let scene = format!(
        "sleep_distance = 100\n{}player.at = [48, 48]\n{}",
        open(30, 5),
        npc("n", [300., 80.], "")
    );
    let mut run = Run::new(&scene);
    run.play("n", &[input(r#"{"do": "move", "who": "n", "direction": "right"}"#)], 0.5);
    run.play("n", &[set("n", r#""speed": 40"#)], 0.5);
    assert_eq!(run.speed("n"), 0.0);
    run.play("n", &[input(r#"{"do": "teleport", "to": [330, 48]}"#)], 0.5);
    assert_near(run.speed("n"), 40.0, 0.01);
}

#[test]
fn what_is_written_is_read_back_and_nil_clears_it() {
    let mut run = Run::new(&(open(9, 9) + &npc("n", [144., 144.], "")));
    let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    for (key, value) in [
        ("radius", "12"),
        ("acceleration", "50"),
        ("turn_rate", "90"),
        ("solid", "false"),
        ("avoid", "false"),
        ("immovable", "true"),
        ("opens_doors", "true"),
        ("visibility", "0.5"),
        ("passes", r#"["a", "b"]"#),
    ] {
        run.step(&[
            set("n", &format!(r#""{key}": {value}"#)),
            call("n", "read", &format!("{key:?}")),
        ]);
        assert_eq!(run.events.last().unwrap().data, json(&format!("[{value}]")), "{key}");
    }
    run.step(&[
        call("n", "write", r#""acceleration""#),
        set("n", r#""turn_rate": false"#),
        call("n", "move", r#""left""#),
    ]);
    assert_eq!((run.speed("n"), run.angle("n").abs()), (100.0, 180.0));
}

#[test]
fn a_body_grows_off_a_wall_and_is_refused_where_it_cannot() {
    let scene = room(12, 7, |x, y| x > 6 && y != 3)
        + &npc("room", [42., 100.], "")
        + &npc("lane", [300., 112.], "");
    let mut run = Run::new(&scene);
    run.step(&[set("room", r#""radius": 20"#), call("lane", "write", r#""radius", 20"#)]);
    assert_near(run.at("room").x, 52.0, 0.05);
    run.step(&[set("lane", r#""radius": 17, "speed": 1"#)]);
    assert_eq!((run.count("refused"), run.sim.body("lane").unwrap().radius), (2, 8.0));
}

#[test]
fn a_walker_that_grows_takes_the_wider_door() {
    let scene = room(15, 12, |x, y| x == 7 && ![2, 8, 9].contains(&y)) + &npc("n", [80., 80.], "");
    let mut run = Run::new(&scene);
    run.play("n", &[call("n", "go_to", "[400, 80]")], 0.3);
    run.play("n", &[set("n", r#""radius": 20"#)], 9.0);
    assert_eq!(run.at("n"), Vec2::new(400., 80.));
}

#[test]
fn a_walker_takes_off_and_comes_down_again() {
    let mut run = Run::new(&format!("gravity = 700\n{}{}", open(12, 8), npc("n", [80., 216.], "")));
    run.play("n", &[], 0.2);
    let orders =
        [set("n", r#""flies": true, "acceleration": 200"#), call("n", "go_to", "[200, 80]")];
    run.play("n", &orders, 4.0);
    assert_eq!(run.at("n"), Vec2::new(200., 80.));
    run.play("n", &[set("n", r#""flies": false, "acceleration": false"#)], 2.0);
    assert_eq!(run.at("n"), Vec2::new(200., 216.));
    Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap();
}

#[test]
fn mistakes_name_the_key_and_the_line() {
    let scene = open(9, 9) + &npc("n", [144., 144.], "");
    for (body, words) in
        [("sped = 4", "speed"), ("radius = -1", "0.1"), ("player = true", "player")]
    {
        let timeline =
            format!("{scene}[[input]]\ntime = 1\ndo = 'set'\nwho = 'n'\nbody = {{ {body} }}");
        let error = load(&timeline, &[]).unwrap_err().to_string();
        assert!(error.contains("scene.toml:11") && error.contains(words), "{error}");
    }
    let mut run = Run::new(&scene);
    assert_eq!(
        run.sim.step(&[set("n", r#""speed": "fast""#)]).unwrap_err().kind(),
        ErrorKind::Refused
    );
    let error = run.sim.step(&[call("n", "write", r#""speed", -1"#)]).unwrap_err().to_string();
    assert!(error.contains("puppet.lua:5") && error.contains("speed"), "{error}");
}

#[test]
fn in_a_side_view_keys_change() {
    let scene = format!("gravity = 700\n{}{}", open(30, 5), npc("n", [80., 120.], ""));
    let mut run = Run::new(&scene);
    run.play("n", &[call("n", "pace", "")], 0.5);
    run.play("n", &[set("n", r#""speed": 40, "radius": 14"#)], 0.5);
    assert_eq!((run.speed("n"), run.at("n").y), (40.0, 114.0));
    for key in [r#""acceleration": 9"#, r#""solid": false"#, r#""passes": ["a"]"#] {
        run.play("n", &[set("n", key)], 0.5);
        assert_eq!(run.at("n").y, 114.0);
    }
}
