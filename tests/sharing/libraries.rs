//! What a library keeps for itself is saved and rolled back, as `Run` checks.

use npcsim::Simulation;

use crate::{Run, entering, npc, scenario, sources};

/// Keeps spare objects, and a set of timers.
const POOL: &str = "local spare, timers, pool = { { uses = 10 } }, {}, {}
    function pool.take() return table.remove(spare) or { uses = 0 } end
    function pool.give(it) it.uses = it.uses + 1 table.insert(spare, it) end
    function pool.count() return #spare end
    function pool.after(ticks, call) timers[{ due = world.tick + ticks, call = call }] = true end
    function pool.run()
      for timer in pairs(timers) do
        if timer.due == world.tick then timers[timer] = nil timer.call() end
      end
    end
    return pool";

fn files(top: &str, block: &str) -> npcsim::Sources {
    let probe = format!(
        "local pool = require('lib.pool') {top}
        return {{ states = {{ a = {{ update = function(npc) {block} end }} }} }}"
    );
    sources(&(npc("n", 2, 2) + "think_rate = 60"), &probe).with("scripts/lib/pool.lua", POOL)
}

#[test]
fn a_pool_and_a_shared_timer_work() {
    let block = "local a, b = pool.take(), pool.take()
        pool.give(b) pool.give(a)
        if world.tick == 20 then pool.after(15, ring) end
        pool.run()
        if world.tick == 60 then print(a.uses, b.uses, pool.count()) end";
    let run = Run::of(files("local function ring() print(world.tick) end", block), 1.0);
    assert_eq!(run.log(), ["35", "70 60 2"]);
}

#[test]
fn a_constructor_may_move_super_up_the_chain() {
    let top = "local Base = {} local Middle = { __super = Base } local Leaf = { __super = Middle }
        local function depth()
          local parent = Leaf.__super
          if not parent then return 0 end
          Leaf.__super = parent.__super
          local found = 1 + depth()
          Leaf.__super = parent
          return found
        end";
    assert_eq!(Run::of(files(top, "print(depth())"), 0.05).log(), ["2"; 3]);
}

#[test]
fn a_module_that_loads_late_sees_a_library_as_it_was_loaded() {
    let block =
        "pool.give({ uses = 0 }) if world.tick == 5 then print(require('late'), pool.count()) end";
    let files = files("", block).with("late.lua", "return require('lib.pool').count()");
    assert_eq!(Run::of(files, 0.6).log(), ["1 6"]);
}

#[test]
fn an_expectation_changes_no_library() {
    let expect =
        "[[expect]]\nwhen = 'always'\nthat = \"require('lib.pool').give({ uses = 0 }) == nil\"\n";
    let toml = format!("duration = 0.2\n{}{expect}", npc("n", 2, 2));
    let scene = format!("{toml}[map]\nrows = '''{}\n'''", crate::ROOM);
    let files = files("", "assert(pool.count() == 1)").with("scene.toml", scene);
    assert_eq!(npcsim::testing::run(&scenario(files)).unwrap().failures, []);
}

#[test]
fn all_else_stays_constant() {
    let counter = "local seen = {} return { count = function() seen.n = 1 end, KEY = true }";
    for (block, name) in [
        ("require('lib.pool').size = 1", "`lib.pool.size`"),
        ("require('helper').count()", "`seen.n`"),
        ("require('enemies.rat').count()", "`seen.n`"),
    ] {
        let files = sources(&npc("n", 2, 2), &entering(block))
            .with("scripts/lib/pool.lua", POOL)
            .with("scripts/helper.lua", counter)
            .with("scripts/enemies/rat.lua", counter.replace("KEY = true", "states = {}"));
        let error = Simulation::new(&scenario(files)).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains("constant"), "{error}");
    }
}
