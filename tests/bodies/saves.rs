//! A save that is resumed with edited scripts has only its durable part, which must hold all this.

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
