//! Movement through the whole simulation: what a save keeps when a script is edited, and where
//! bodies are spawned.

use npcsim::{Scenario, Simulation, Sources, Vec2};

/// A hall, and beside it a walled-off cell that holds `c`.
const MAP: &str = "
[map]
rows = '''
################
#..........#...#
#..kkkk....#...#
#..kkkk....#...#
#..........#.c.#
################
'''";

fn scenario(toml: &str, script: &str) -> Scenario {
    let sources = Sources::new()
        .with("scene.toml", format!("{toml}\n{MAP}"))
        .with("scripts/probe.lua", script);
    Scenario::from_sources(sources, "scene.toml").unwrap()
}

fn track(sim: &mut Simulation, id: &str, ticks: u32) -> Vec<Vec2> {
    let step = |_| {
        sim.step(&[]).unwrap();
        sim.body(id).unwrap().position
    };
    (0..ticks).map(step).collect()
}

#[test]
fn jumps_falls_and_steering_keep_their_speed_when_a_script_is_edited() {
    let jump = "[[input]]\ntime = 0.1\ndo = 'jump'\nwho = 'n'";
    for (gravity, y, input, order) in [
        ("gravity = 900", 152, jump, "npc:pace()"),
        ("gravity = 900", 152, jump, ""),
        ("gravity = 300", 48, "", "npc:pace()"),
        ("", 80, "", "npc:steer({ seek = { 300, 80 }, max_force = 50 })"),
    ] {
        let toml =
            format!("{gravity}\n[[npc]]\nid = 'n'\nat = [80, {y}]\nbehaviour = 'probe'\n{input}");
        let script =
            format!("return {{ states = {{ a = {{ enter = function(npc) {order} end }} }} }}");
        let edited = scenario(&toml, &format!("{script}\n-- edited"));
        for ticks in [15, 40] {
            let mut sim = Simulation::new(&scenario(&toml, &script)).unwrap();
            track(&mut sim, "n", ticks);
            let (mut resumed, _) = Simulation::resume(&edited, &sim.save().unwrap()).unwrap();
            assert_eq!(track(&mut resumed, "n", 60), track(&mut sim, "n", 60), "{order}");
        }
    }
}

#[test]
fn a_bystander_does_not_change_where_others_are_spawned_in_an_area() {
    let spawn = |id, at| {
        format!(
            "[[input]]\ntime = 0.1\ndo = 'spawn'\nnpc = {{ id = '{id}', at = '{at}', count = 1 }}\n"
        )
    };
    let [alone, watched] = [String::new(), spawn("plant", "c")].map(|first| {
        let mut sim = Simulation::new(&scenario(&(first + &spawn("rat", "k")), "")).unwrap();
        (0..10).for_each(|_| sim.step(&[]).unwrap());
        sim.body("rat_1").unwrap().position
    });
    assert_eq!(alone, watched);
}
