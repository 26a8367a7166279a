//! The director runs with no body, before every other script.

use npcsim::{BodySpec, Scenario, Simulation, Table};

use crate::{Run, entering, input, npc, scenario, sources};

#[test]
fn it_starts_first_hears_events_and_spawns_waves() {
    let clock = "local step = require('npcsim').step
        return { params = { size = 1 }, on = { bell = function(npc) print(npc.id, 'hears') end },
          states = { a = { steps = {
            function() world.memory.hour = 6 end,
            step.wait(1),
            function(npc) print(table.concat(world:spawn({ count = npc.params.size, at = 's' }), ',')) end,
            step.emit('dawn') } } } }";
    let toml = format!(
        "sleep_distance = 10\n{}{}[director]\nbehaviour = 'clock'\nparams = {{ size = 2 }}",
        npc("n", 2, 2),
        input(0.5, "do = 'send'\nwho = 'world'\nevent = 'bell'")
    );
    let probe = entering("print(world.memory.hour, #world:bodies())");
    let run = Run::of(sources(&toml, &probe).with("clock.lua", clock), 1.2);
    assert_eq!(run.log(), ["6 1", "world hears", "npc_3,npc_4"]);
    assert_eq!((run.who("dawn"), run.sim.bodies().len()), (vec!["world"], 3));
}

#[test]
fn the_builder_adds_one() {
    let builder = Scenario::builder()
        .rows("P.")
        .player(BodySpec::player("P"))
        .script(
            "rules",
            entering("npc:hurt('player', npc.params.toll)")
                .replace("return {", "return { params = { toll = 0 },"),
        )
        .director("rules", Table::from_iter([("toll", 30)]));
    let sim = Simulation::new(&builder.build().unwrap()).unwrap();
    assert_eq!(sim.body("player").unwrap().health, 70.0);
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    for (toml, probe, words) in [
        ("[director]", "", ["`behaviour` is missing", "scene.toml:1"]),
        ("[director]\nbehaviour = 'prob'", "", ["did you mean `probe`", "scene.toml:2"]),
        ("[director]\nbehaviour = 'probe'\nparams.x = 1", "", ["`x`", "scene.toml:3"]),
        ("[director]\nbehaviour = 'probe'", "npc:go_to('s')", ["no body", "probe.lua:1"]),
    ] {
        let scenario = Scenario::from_sources(sources(toml, &entering(probe)), "scene.toml");
        let report = scenario.and_then(|it| Simulation::new(&it)).unwrap_err().to_string();
        assert!(words.iter().all(|word| report.contains(word)), "{report}");
    }
    assert!(
        Simulation::new(&scenario(sources("[director]\nbehavior = 'probe'", &entering(""))))
            .is_ok()
    );
}
