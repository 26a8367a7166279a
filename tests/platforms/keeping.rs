//! A journey goes on the same from a save or a checkpoint, taken at any point of it.

use npcsim::{BodySpec, Scenario, Simulation};

use crate::{Run, input, jumper, level, scripted, standing, walk_to};

const COURSE: &str = "
..........b.
......###|##
.........|..
.........|..
.........|..
a........|..
###..#######";

fn course(dropped: f64) -> Scenario {
    let bat = BodySpec { flies: true, at: standing(0, 0).into(), ..jumper().id("bat") };
    level(COURSE)
        .npc(BodySpec { climbs: true, ..jumper() })
        .npc(bat)
        .input(0.0, walk_to("n", "b"))
        .input(dropped, input(r#"{"do": "set_tile", "at": {"tile": [5, 6]}, "tile": "."}"#))
        .build()
        .unwrap()
}

fn checksums(sim: &mut Simulation, last: u32) -> Vec<u64> {
    (sim.tick()..last).map(|_| sim.step(&[]).map(|()| sim.checksum()).unwrap()).collect()
}

#[test]
fn a_save_and_a_checkpoint_go_on_exactly() {
    let scenario = course(0.7);
    let mut sim = Simulation::new(&scenario).unwrap();
    let whole = checksums(&mut Simulation::new(&scenario).unwrap(), 300);
    for tick in (5..260).step_by(15) {
        checksums(&mut sim, tick);
        let (checkpoint, rest) = (sim.checkpoint().unwrap(), &whole[tick as usize..]);
        let (mut resumed, _) = Simulation::resume(&scenario, &sim.save().unwrap()).unwrap();
        assert_eq!(checksums(&mut resumed, 300), rest, "resumed at {tick}");
        assert_eq!(checksums(&mut sim, 300), rest, "restored before {tick}");
        assert_eq!(sim.body("n").unwrap().position, standing(10, 0));
        sim.restore(&checkpoint).unwrap();
    }
}

#[test]
fn a_save_that_is_resumed_after_an_edit_still_gets_there() {
    let mut sim = Simulation::new(&course(100.0)).unwrap();
    let edited =
        level(&COURSE.replace("..........b.", "#.........b.")).npc(jumper()).build().unwrap();
    for tick in (10..200).step_by(10) {
        checksums(&mut sim, tick);
        let (sim, _) = Simulation::resume(&edited, &sim.save().unwrap()).unwrap();
        let mut run = Run { sim, events: Vec::new() };
        assert_eq!(run.finish("n"), "arrived", "resumed at {tick}");
    }
}

#[test]
fn a_crowd_of_chasers_goes_on_exactly_from_a_checkpoint() {
    let rows = format!("{0}\n{0}\n{0}\n{0}\n{0}\n{1}", ".".repeat(64), "######..".repeat(8));
    let chaser = |column| BodySpec { at: standing(column, 4).into(), ..jumper() };
    let scene = scripted(&rows, chaser(0), "enter = function(npc) npc:follow('player') end")
        .player(BodySpec::player(standing(60, 4)));
    let scene = (1..48).filter(|it| it % 8 < 6 && it % 2 == 0).fold(scene, |scene, column| {
        scene.npc(chaser(column).id(format!("n{column}").as_str()).behaviour("probe"))
    });
    let mut run = Run::new(scene.tick_rate(30));
    let start = run.sim.checkpoint().unwrap();
    let whole: Vec<u64> = (0..300)
        .map(|_| {
            run.step(&[]);
            run.sim.checksum()
        })
        .collect();
    assert!(run.count("jumped") > 10, "{}", run.count("jumped"));
    run.sim.restore(&start).unwrap();
    for ten in whole.chunks(10) {
        let (last, here) = (run.sim.tick() + 10, run.sim.checkpoint().unwrap());
        run.sim.restore(&here).unwrap();
        assert_eq!(checksums(&mut run.sim, last), ten, "before {last}");
    }
}
