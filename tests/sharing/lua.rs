//! Lua written for other hosts runs here, and runs the same after a save or a rollback.

use npcsim::Simulation;

use crate::{Run, assert_refused, entering, npc, printed, scenario, sources};

/// A behaviour that runs a block on every tick, with `m` for its memory.
fn each_tick(top: &str, block: &str, seconds: f64) -> Run {
    let probe = format!(
        "{top}\nreturn {{ states = {{ a = {{ update = function(npc) local m = npc.memory {block} end }} }} }}"
    );
    let files = sources(&(npc("n", 2, 2) + "think_rate = 60"), &probe);
    Run::of(files.with("late.lua", "return { 'late' }"), seconds)
}

#[test]
fn points_do_arithmetic() {
    let block = "local v = { 3, 4 } + npc.position - npc
        print(v, 2 * v, v * 2, v / 2, -v, v:length(), v:unit(), (v - v):unit())
        print((npc.position - { x = npc.x, y = npc.y + 1 }):angle(), v.z)";
    assert_eq!(
        printed(block),
        [
            "{ 3.0, 4.0 } { 6.0, 8.0 } { 6.0, 8.0 } { 1.5, 2.0 } { -3.0, -4.0 } 5.0 { 0.6, 0.8 } { 0.0, 0.0 }",
            "-90.0 nil"
        ]
    );
    assert_refused("local _ = npc.position + 1", "two points");
    assert_refused("local _ = npc.position * npc.position", "only by a number");
    assert_refused("local _ = 1 / npc.position", "only by a number");
}

#[test]
fn modules_are_found_as_in_plain_lua() {
    let probe = format!(
        "package.preload.made = function(name) return {{ name = name }} end
        package.loaded.given = 7
        local kit, clock = require('kit'), os.time {}",
        entering(
            "print(kit.name, kit.part.kit == kit, require('made').name, require('given'), require('table'))
            print(require('string') == string, package.loaded.math == math, package.loaded.kit == kit)
            print(package.loaded.absent, (pcall(require, 'bit')), table.getn({ unpack({ 1, 2 }) }))
            for name in pairs(package.loaded) do if name:find('^kit') then print(name) end end"
        )
    );
    let files = sources(&npc("n", 2, 2), &probe)
        .with(
            "scripts/kit/init.lua",
            "local M = { name = ... } package.loaded[...] = M M.part = require('kit.part')",
        )
        .with("scripts/kit/part.lua", "return { kit = require('kit') }")
        .with("table.lua", "return 'furniture'");
    assert_eq!(
        Run::of(files, 0.1).log(),
        ["kit true made 7 furniture", "true true true", "nil false 2", "kit", "kit.part"]
    );
    assert_refused("package.loaded.x = 1", "constant");
    assert_refused("package.preload.x = print", "constant");
    assert_refused("os.clock()", "`world.time`");
}

#[test]
fn tables_and_functions_are_keys_by_age() {
    let block = "local made, set = {}, { [true] = 'true', z = 'z', [math.abs] = 'abs' }
        for i = 1, 40 do made[i] = i % 2 == 0 and {} or function() return i end end
        for i = 40, 1, -1 do set[made[i]] = i end
        local by_pairs, by_next = {}, {}
        for _, v in pairs(set) do by_pairs[#by_pairs + 1] = v end
        for k, v in next, set do by_next[#by_next + 1], set[k] = v, nil end
        print(table.concat(by_pairs, ' ')) print(table.concat(by_next, ' ')) print(next(set))";
    let numbers: Vec<String> = (1..=40).map(|number| number.to_string()).collect();
    let order = format!("z abs {} true", numbers.join(" "));
    assert_eq!(printed(block), [&order, &order, "nil"]);
    assert_refused("for _ in pairs({ [game.gold] = 1 }) do end", "no order");
}

#[test]
fn ages_survive_even_if_no_table_was_a_key_before() {
    let block = "table.insert(m, math.random(#m + 1), { world.tick })
        if #m > 6 then table.remove(m, math.random(#m)) end
        for _ = 1, 300 do local _ = {} end
        if world.tick == 100 then
          local many = {}
          for i = 1, 70000 do many[i] = {} end
          assert(next({ [many[2]] = 1, [many[1]] = 1 }) == many[1])
        end
        if world.tick % 30 == 0 then
          local set, last, sorted = {}, 0, true
          for _, it in ipairs(m) do set[it] = true end
          for it in pairs(set) do last, sorted = it[1], sorted and it[1] > last end
          print(sorted)
        end";
    assert_eq!(each_tick("", block, 5.0).log(), ["true"; 10]);
}

#[test]
fn a_constant_is_older_than_the_rest_even_if_it_is_loaded_later() {
    let block = "m.set = m.set or { [{ 'own' }] = true }
        if world.tick == 2 then m.set[require('late')] = true end
        print(next(m.set)[1])";
    assert_eq!(each_tick("", block, 0.1).log(), ["own", "late", "late", "late", "late", "late"]);
}

#[test]
fn memory_keeps_sets_of_tables_and_the_functions_that_loading_left() {
    let top = "local function ring(n) return 'ring ' .. n end
        local HIDDEN = { [function() return 'hidden' end] = true }";
    let block = "m.due = m.due or setmetatable({}, { __mode = 'k' })
        m.calls = m.calls or { [ring] = math.max, [next(HIDDEN)] = tostring }
        m.due[{ at = world.tick + 2, run = ring }] = true
        for timer in pairs(m.due) do
          if timer.at == world.tick then m.due[timer], m.last = nil, timer.run(timer.at) end
        end
        if world.tick == 40 then for key, value in pairs(m.calls) do print(key(1), value(2, 3), m.last) end end";
    assert_eq!(each_tick(top, block, 0.7).log(), ["ring 1 3 ring 40", "hidden 2 ring 40"]);
}

#[test]
fn a_kept_function_follows_an_edit_or_is_reported_lost() {
    let probe = |top: &str, block: &str| {
        let script = format!(
            "{top} return {{ states = {{ a = {{ update = function(npc) {block} end }} }} }}"
        );
        scenario(sources(&(npc("n", 2, 2) + "think_rate = 60"), &script))
    };
    let top = "local function kept() return 1 end local function lost() end";
    let mut sim = Simulation::new(&probe(top, "npc.memory = { kept, [lost] = true }")).unwrap();
    sim.step(&[]).unwrap();
    let edited = probe(
        "local function kept() return 2 end",
        "print(npc.memory[1](), kept(), next(npc.memory, 1))",
    );
    let (mut sim, notes) = Simulation::resume(&edited, &sim.save().unwrap()).unwrap();
    assert!(notes.iter().any(|note| note.contains("the function `probe:lost`")), "{notes:?}");
    sim.step(&[]).unwrap();
    assert_eq!(Run { events: sim.events().to_vec(), sim }.log(), ["2 2 nil"]);
}

#[test]
fn a_function_made_in_a_callback_cannot_be_kept() {
    let probe = entering("npc.memory.set = { [function() end] = true }");
    let sim = Simulation::new(&scenario(sources(&npc("n", 2, 2), &probe))).unwrap();
    for error in [sim.save().unwrap_err(), sim.checkpoint().unwrap_err()] {
        assert!(error.to_string().contains("npc.memory.set.(key)`: a function"), "{error}");
    }
}
