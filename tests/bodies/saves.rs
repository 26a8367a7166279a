//! What a save must keep of bodies. Resumed with edited scripts, it has only its durable part.

use super::*;

#[test]
fn keys_sweeps_turns_pushes_and_momentum_outlast_an_edit() {
    let ids = ["heavy", "pushed", "guard", "ally", "other"];
    let scene = ids.iter().zip(0..).fold(open(30, 12), |scene, (id, row)| {
        scene
            + &npc(
                id,
                [80., 60. + 40. * row.min(3) as f32],
                if row < 3 { "" } else { "tags = 'a'; passes = 'a'" },
            )
    });
    let mut run = Run::new(&scene);
    let orders = [
        set("heavy", r#""acceleration": 50"#),
        call("heavy", "move", r#""right""#),
        call("pushed", "push", "[200, 0], 1.5"),
        set("guard", r#""turn_rate": 45"#),
        call("guard", "go_to", "[900, 140]"),
        call("guard", "face", r#""left""#),
        call("guard", "sweep", "30, 3"),
    ];
    run.play("heavy", &orders, 1.0);
    let edited = load(&scene, &[("puppet.lua", &format!("{PUPPET} -- edited"))]).unwrap();
    let (sim, _) = Simulation::resume(&edited, &run.sim.save().unwrap()).unwrap();
    let mut resumed = Run { sim, events: Vec::new() };
    for inputs in [&[][..], &[set("heavy", r#""speed": 60"#)], &[], &[call("guard", "leave", "")]] {
        run.play("heavy", inputs, 1.0);
        resumed.play("heavy", inputs, 1.0);
        for id in ids {
            assert_near(resumed.at(id).distance(run.at(id)), 0.0, 0.01);
            assert_near(resumed.angle(id), run.angle(id), 0.01);
        }
    }
}

#[test]
fn a_lane_is_shared_alike_whether_or_not_somebody_once_passed_others() {
    let scene = room(20, 7, |x, y| (6..14).contains(&x) && y != 3)
        + &npc("ghost", [150., 112.], "radius = 12")
        + &npc("walker", [560., 112.], "radius = 12")
        + &npc("arrow", [48., 48.], "passes = 'ally'");
    for wait in [0.2, 0.4, 0.6] {
        let mut run = Run::new(&scene);
        let begin = [
            input(r#"{"do": "despawn", "who": "arrow"}"#),
            call("ghost", "go_to", "[560, 48]"),
            call("walker", "go_to", "[80, 112]"),
        ];
        run.play("walker", &begin, wait);
        let (sim, _) = Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap();
        let mut resumed = Run { sim, events: Vec::new() };
        let fade = [set("ghost", r#""solid": false"#)];
        assert_eq!(resumed.play("walker", &fade, 6.0), run.play("walker", &fade, 6.0));
        assert_near(run.at("walker").x, 80.0, 1.0);
    }
}
