//! Trees and meters outlast a save, a rollback and an edit, and so do the steps in a save of 0.1.

use npcsim::Simulation;

use crate::{PRELUDE, PROBE, Run, centre, scenario, teleport};

const EVERY_NODE: &str = "local function meet(need, place)
      return tree.named(need, { step.walk(place, { speed = 600 }), step.wait(0.1), function(npc) npc.meters[need] = 0 end })
    end
    return { meters = { hunger = { start = 0.4, rate = 0.3 }, thirst = { rate = 0.7, when = when.near('player', 200), otherwise = 0.1 } },
      transitions = { { to = 'a', when = when.after(1.7), restart = true } },
      states = { a = { tree = tree.parallel({
        tree.loop(tree.selector({
          tree.named('greet', tree.guard(when.sees('player', 100), tree.cooldown(0.4, function(npc) npc:after(0.1, 'hi') return step.await('hi') end))),
          tree.guard(when.above(meter.thirst, 0.5), tree.invert(meet('thirst', 'c'))),
          tree.utility({ { meter.hunger, tree.retry(2, tree.timeout(0.3, meet('hunger', 'a'))) }, { 0.2, step.wait(0.3) } }) })),
        tree.loop(tree.times(3, tree.random({ { 1, step.emit('x') }, { 2, function() return world.tick % 7 > 0 and 'running' end } }))),
      }) } } }";

fn busy() -> Simulation {
    let toml = format!(
        "[player]\nat = 'b'\n{PROBE}count = 3\n{}{}",
        teleport(0.6, 4, 4),
        teleport(1.4, 27, 10)
    );
    Run::new(&toml, EVERY_NODE).sim
}

#[test]
fn a_running_tree_goes_on_bit_for_bit_from_a_save_or_a_checkpoint() {
    let (mut straight, mut hopping, mut rolling) = (busy(), busy(), busy());
    let mut branches = 0;
    for tick in 0..150 {
        if tick % 2 == 0 {
            let (resumed, notes) =
                Simulation::resume(hopping.scenario(), &hopping.save().unwrap()).unwrap();
            assert_eq!(notes, [""; 0]);
            hopping = resumed;
        }
        let checkpoint = rolling.checkpoint().unwrap();
        (0..5).try_for_each(|_| rolling.step(&[])).and(rolling.restore(&checkpoint)).unwrap();
        straight.step(&[]).unwrap();
        branches += straight.events().iter().filter(|event| event.name == "branch").count();
        for other in [&mut hopping, &mut rolling] {
            other.step(&[]).unwrap();
            assert_eq!(other.events(), straight.events(), "at tick {tick}");
            assert_eq!(other.full_checksum(), straight.full_checksum(), "at tick {tick}");
        }
    }
    assert!(branches >= 9, "{branches}");
}

fn resume(toml: &str, save: &[u8], script: &str) -> (Run, Vec<String>) {
    let scenario = scenario(toml, &format!("{PRELUDE}{script}")).unwrap();
    let (sim, notes) = Simulation::resume(&scenario, save).unwrap();
    (Run { sim, events: Vec::new() }, notes[1..].to_vec())
}

const ERRAND: &str = "local function say(word) return function() print(word) end end
    local calm = when.below(meter.m, 2)
    return { meters = { m = { rate = 0.1 } }, states = { a = { enter = say('enter'), exit = say('exit'),
      tree = tree.guard(function(npc) return calm(npc) end, { say('go'), step.walk('c'), say('there') }) } } }";

#[test]
fn a_tree_goes_on_after_an_edit_elsewhere() {
    let save = Run::new(PROBE, ERRAND).play(0.5).sim.save().unwrap();
    let edited =
        format!("\n\n{}", ERRAND.replace("m = { rate = 0.1 }", "fresh = { start = 1 }, m = {}"));
    let (run, notes) = resume(PROBE, &save, &edited);
    let run = run.play(3.0);
    assert_eq!((run.log(), notes, run.at("n")), (vec!["there".into()], vec![], centre(2, 10)));
    let meter = |name| run.sim.meters("n").unwrap().get(name).unwrap().as_f64().unwrap();
    assert!(meter("fresh") == 1.0 && (meter("m") - 0.05).abs() < 0.01);
}

#[test]
fn an_edited_tree_restarts_its_state_with_a_note() {
    let save = Run::new(PROBE, ERRAND).play(0.5).sim.save().unwrap();
    for (old, new, log) in [
        ("walk('c')", "walk('a')", "exit enter go there"),
        ("meter.m, 2", "meter.m, 3", "exit enter go there"),
        ("tree = tree.guard(", "applies = tree.guard(", "exit enter"),
    ] {
        let (run, notes) = resume(PROBE, &save, &ERRAND.replace(old, new));
        assert_eq!(
            notes,
            ["the tree of `a` in `probe` has been edited, so that state starts again"]
        );
        assert_eq!(run.play(3.0).log().join(" "), log);
    }
}

/// The save is of 0.1.0, at 1 s of this script on the hall, after `pause` was sent to `away` at
/// 0.5 s. `walker` is in mid-walk, `waiter` in mid-wait, and `away` has left its steps in a wait.
#[test]
fn steps_go_on_from_a_save_of_format_1() {
    let script = "local function say(word) return function() print(word .. '@' .. world.tick) end end
        return { params = { goal = 'c' }, initial = 'errand', states = { paused = {},
          errand = { resume = true, steps = { say('first'), function(npc) if npc.params.goal then npc:go_to(npc.params.goal) end end,
            step.wait(2), say('last') } } },
          transitions = { { to = 'paused', on = 'pause' }, { from = 'paused', to = 'errand', when = when.after(1) } } }";
    let (run, notes) = resume("", include_bytes!("fixtures/mid-steps.save"), script);
    let run = run.play(5.0);
    assert!(
        notes.len() == 2 && notes.iter().all(|note| note.contains("go on from step")),
        "{notes:?}"
    );
    let last = |tick: u32| [format!("last@{tick}")];
    assert_eq!(run.field("waiter", "log", "text"), last(120));
    assert_eq!(run.field("walker", "log", "text"), last(run.named("walker", "arrived")[0].0 + 121));
    assert_eq!(run.field("away", "log", "text"), last(run.named("away", "state")[0].0 + 120));
}
