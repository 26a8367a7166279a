//! Scripts whose work multiplies are stopped at their own line, long before they fill the memory.

use npcsim::{Error, Scenario, Simulation, Sources};

/// The error of a run in which 200 NPCs have this state.
fn refusal(state: &str, input: &str) -> (u32, String) {
    let rows = vec![".".repeat(10); 10];
    let toml = format!(
        "map.rows = {rows:?}\n[[npc]]\nid = 'n'\ncount = 200\nradius = 2\nat = [160, 160]\n\
         behaviour = 'probe'\n{input}"
    );
    let script = format!("return {{ states = {{ a =\n{state} }} }}");
    let sources = Sources::new().with("s.toml", toml).with("scripts/probe.lua", script);
    let mut sim = Simulation::new(&Scenario::from_sources(sources, "s.toml").unwrap()).unwrap();
    let error: Error = (0..20).find_map(|_| sim.step(&[]).err()).expect("it is stopped");
    (sim.tick(), error.to_string())
}

#[test]
fn a_message_that_everybody_passes_on_to_everybody() {
    let state = "{ on = { go = function(npc) npc:broadcast(500, 'go') end } }";
    let (tick, text) =
        refusal(state, "[[input]]\ntime = 0\ndo = 'send'\nwho = 'n_1'\nevent = 'go'");
    assert!(
        text.contains("over 501600 events in this tick") && text.contains("probe.lua:2"),
        "{text}"
    );
    assert_eq!(tick, 3);
}

#[test]
fn bodies_that_each_spawn_more_as_they_enter() {
    let child = "{ behaviour = 'probe', solid = false, radius = 2 }";
    let state = format!("{{ enter = function() for _ = 1, 8 do world:spawn({child}) end end }}");
    let (tick, text) = refusal(&state, "");
    assert!(
        text.contains("have been spawned in this tick") && text.contains("probe.lua:2"),
        "{text}"
    );
    assert_eq!(tick, 1);
}
