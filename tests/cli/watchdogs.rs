//! The watchdogs report once, leave sound NPCs alone, and survive a save and a rollback.

use npcsim::{BodySpec, EventKind, Scenario, Simulation};

const RATE: u32 = 20;

fn scene(lua: &str, npc: BodySpec) -> Scenario {
    let builder = Scenario::builder().rows(&vec![".".repeat(20); 9].join("\n")).tick_rate(RATE);
    let player = BodySpec::player([400.0, 150.0]);
    builder.script("probe", lua).player(player).npc(npc.id("n").behaviour("probe")).build().unwrap()
}

fn npc() -> BodySpec {
    BodySpec::npc([200.0, 100.0])
}

fn alarms(sim: &mut Simulation, until: u32) -> Vec<(u32, &'static str)> {
    let mut alarms = Vec::new();
    while sim.tick() < until {
        sim.step(&[]).unwrap();
        alarms.extend(sim.events().iter().filter_map(|event| match event.kind() {
            EventKind::Flickered { .. } => Some((sim.tick(), "flickered")),
            EventKind::Stalled { .. } => Some((sim.tick(), "stalled")),
            _ => None,
        }));
    }
    alarms
}

fn switching(seconds: f64) -> String {
    format!(
        "local after = require('npcsim').when.after({seconds})
        return {{ initial = 'a', states = {{ a = {{}}, b = {{}} }}, transitions = {{
          {{ from = 'a', to = 'b', when = after }}, {{ from = 'b', to = 'a', when = after }} }} }}"
    )
}

fn ordered(order: &str) -> String {
    format!("return {{ states = {{ a = {{ update = function(npc) npc:{order} end }} }} }}")
}

#[test]
fn each_reports_once_and_on_the_same_tick_after_a_save_or_a_rollback() {
    let torn = ordered("go_to({ world.tick % 4 < 2 and 20 or 600, 100 })");
    for (scenario, middle, expected) in [
        (scene(&switching(0.1), npc()), 11, (20, "flickered")),
        (scene(&torn, npc()), 300, (32 * RATE, "stalled")),
        (
            scene(&ordered("follow('player')"), BodySpec { speed: 0.0, ..npc() }),
            300,
            (32 * RATE, "stalled"),
        ),
    ] {
        let mut sim = Simulation::new(&scenario).unwrap();
        assert_eq!(alarms(&mut sim, middle), []);
        let (checkpoint, save) = (sim.checkpoint().unwrap(), sim.save().unwrap());
        assert_eq!(alarms(&mut sim, 70 * RATE), [expected]);
        let (mut late, _) = Simulation::resume(&scenario, &sim.save().unwrap()).unwrap();
        assert_eq!(alarms(&mut late, 75 * RATE), []);
        sim.restore(&checkpoint).unwrap();
        assert_eq!(alarms(&mut sim, 70 * RATE), [expected]);
        let (mut resumed, _) = Simulation::resume(&scenario, &save).unwrap();
        assert_eq!(alarms(&mut resumed, 70 * RATE), [expected]);
    }
}

#[test]
fn sound_npcs_are_left_alone() {
    for scenario in [
        scene(&switching(0.15), npc()),
        scene(&ordered("go_to({ 600, 100 }, { speed = 0.5 })"), npc()),
        scene(&ordered("go_to({ world.tick % 20 < 10 and 200 or 210, 100 })"), npc()),
        scene(&ordered("go_to({ world.tick % 40 < 20 and 20 or 600, 100 })"), npc()),
        scene(&ordered("follow('player')"), BodySpec { count: Some(25), ..npc() }),
        scene(&ordered("flee_from('player', { distance = 5000 })"), npc()),
    ] {
        assert_eq!(alarms(&mut Simulation::new(&scenario).unwrap(), 50 * RATE), []);
    }
}

#[test]
fn a_player_who_corners_a_walker_in_an_alcove_gives_up_before_either_stalls() {
    let toml =
        "duration = 40\n[map]\nrows = '''\n######\n#a...#\n#....#\n#....#\n###.##\n######\n'''
        [player]\nat = [108, 141]
        [[npc]]\nid = 'n'\nat = [120, 152]\nparams = { waypoints = ['a'], face_distance = 0 }
        [[input]]\ntime = 0\ndo = 'walk_to'\nto = [112, 144]
        [[expect]]\nevent = 'blocked'\nwho = 'player'\nbetween = [0, 20]
        [[expect]]\nevent = 'stalled'\ncount = 0";
    crate::project::Project::new().write("s.toml", toml).run("run s.toml", 0);
}
