//! After any rollbacks, a sandbox is the same as one that came to that point in a straight run.

use mlua::Table;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::lua::{Checkpoint, LoadHistory, handle, save_heap};

/// Makes one change, chosen by its arguments, and says what it can see.
const PLAY: &str = "local CONFIG, Pet = { { 1 } }, {}
    function Pet:new() self.__index = self return setmetatable({}, self) end
    return function(m, action, a, b)
      local function pick(n)
        local t = m
        for _ = 1, n % 3 do
          local inner = rawget(t, n % 4 + 1)
          t = type(inner) == 'table' and pcall(rawset, inner, 0, nil) and inner or t
        end
        return t
      end
      local keys = { 1, 2, 3, 4, 'x', 1.5, true, m.body, ('k'):rep(50), 'k' .. b }
      local values = { b, b + 0.0, -0.0, 0 / 0, false, 's' .. b, ('v'):rep(50 + b), m.body, CONFIG[1] }
      local t, key, slot = pick(a), keys[a % #keys + 1], a % 4 + 1
      if action < 3 then t[key] = values[b % #values + 1]
      elseif action < 6 then t[slot] = { b, { x = a }, y = {} }
      elseif action == 6 then t[key] = nil
      elseif action == 7 then t[slot] = pick(b)
      elseif action == 8 then t[slot] = Pet:new()
      elseif action == 9 then setmetatable(t, ({ pick(b), CONFIG, { x = b } })[b % 4])
      elseif action == 10 then for i = 5, 5 + b % 40 do t[i] = a % 2 == 0 and i or nil end
      elseif action == 11 then t[slot] = require('late' .. b % 2).new()
      elseif action == 12 then t.failed = pcall(require, 'broken')
      elseif action == 13 then
        for i = 1, 20 do t['n' .. i] = i end
        next(t, next(t))
        error('stop')
      end
      local globals = 0
      for _ in pairs(_G) do globals = globals + 1 end
      return table.concat({ globals, tostring(Order), tostring(string.late), tostring(Pet.__index) }, ' ')
    end";

const LATE: &str = "local Class = {} Order = (Order or '') .. ... string.late = Order Shared = {}
    function Class.new() Class.__index = Class return setmetatable({ Shared }, Class) end return Class";

type Move = (u8, u8, u8);

struct Run {
    sandbox: Sandbox,
    play: Function,
    memory: Table,
}

impl Run {
    fn new() -> Self {
        let broken = "require('late1') Half = { done = true } error('broken')";
        let sandbox =
            sandbox(&[("play", PLAY), ("late0", LATE), ("late1", LATE), ("broken", broken)]);
        let play = callback(&sandbox, "play").unwrap();
        let memory = sandbox.lua().create_table_from([("body", handle(7))]).unwrap();
        Self { sandbox, play, memory }
    }

    fn play(&self, (action, a, b): Move) -> String {
        let result = self.sandbox.call(&self.play, (&self.memory, action, a, b));
        assert_eq!(result.is_err(), action == 13, "{result:?}");
        result.map_or_else(|error| error.to_string(), |value| value.to_string().unwrap())
    }

    fn checkpoint(&self) -> Checkpoint {
        self.sandbox.checkpoint(&self.memory).unwrap()
    }

    fn observe(&self) -> (Vec<u8>, LoadHistory, Vec<String>, String) {
        let scripts = self.sandbox.sources().bundle().scripts.into_keys().collect();
        let heap = save_heap(&self.sandbox, &self.memory).unwrap();
        (heap, self.sandbox.history(), scripts, self.play((u8::MAX, 0, 0)))
    }

    fn used_memory(&self) -> usize {
        self.sandbox.lua().gc_collect().unwrap();
        self.sandbox.0.vm.meter(|meter| meter.used())
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn any_order_of_rollbacks_ends_as_a_straight_run_does(
        moves in prop::collection::vec((0..18_u8, any::<u8>(), any::<u8>()), 150)
    ) {
        let (run, mut line) = (Run::new(), Vec::new());
        // A step of the collector at every chance, so that an object left unanchored is freed.
        run.sandbox.lua().gc_set_mode(mlua::state::GcMode::Incremental(
            mlua::state::GcIncParams::default().pause(0).step_size(1),
        ));
        let mut held = vec![(run.checkpoint(), line.clone(), run.observe())];
        for step @ (action, a, b) in moves {
            let chosen = held.len() - 1 - usize::from(a) % held.len().min(4);
            if action < 14 {
                line.push((step, run.play(step)));
            } else if action < 17 {
                held.push((run.checkpoint(), line.clone(), run.observe()));
            } else {
                let (checkpoint, then, seen) = &held[if b < 32 { 0 } else { chosen }];
                run.sandbox.restore(checkpoint).unwrap();
                prop_assert_eq!(&run.observe(), seen);
                line.clone_from(then);
                if chosen > 0 && b % 2 == 0 {
                    held.remove(chosen);
                }
            }
        }
        let straight = Run::new();
        for (step, said) in line {
            prop_assert_eq!(straight.play(step), said);
        }
        prop_assert_eq!(run.observe(), straight.observe());
        for (checkpoint, _, seen) in held.iter().rev().chain(&held) {
            run.sandbox.restore(checkpoint).unwrap();
            prop_assert_eq!(&run.observe(), seen);
        }
    }
}

#[test]
fn going_forward_brings_back_the_same_module() {
    let run = Run::new();
    let before = run.checkpoint();
    let module = run.sandbox.require("late0").unwrap();
    let after = run.checkpoint();
    run.sandbox.restore(&before).unwrap();
    assert_ne!(run.sandbox.require("late0").unwrap(), module);
    run.sandbox.restore(&after).unwrap();
    assert_eq!(run.sandbox.require("late0").unwrap(), module);
    assert!(run.sandbox.owns(&after) && !Run::new().sandbox.owns(&after));
}

#[test]
fn what_cannot_be_saved_is_refused_and_can_be_rolled_back() {
    for body in [
        "memory.plans = { {}, { act = function() end } }",
        "memory.seen = { [function() end] = true }",
        "memory.seen = { [{ function() end }] = true }",
        "memory.odd = deepest(HIDDEN)",
        "memory.odd = setmetatable({}, deepest(HIDDEN))",
        "local class = {} memory.pet = setmetatable({}, class) class['__' .. 'gc'] = true",
    ] {
        let (sandbox, callback) = load(super::heap::NAMELESS, body).unwrap();
        let memory = sandbox.lua().create_table().unwrap();
        let empty = sandbox.checkpoint(&memory).unwrap();
        sandbox.call(&callback, &memory).unwrap();
        assert_eq!(
            sandbox.checkpoint(&memory).err(),
            Some(save_heap(&sandbox, &memory).unwrap_err())
        );
        sandbox.restore(&empty).unwrap();
        assert!(memory.is_empty());
    }
}

#[test]
fn neither_held_checkpoints_nor_abandoned_modules_take_the_scripts_memory() {
    let run = Run::new();
    let (start, mut held) = (run.checkpoint(), Vec::new());
    let mut round = |count| {
        for _ in 0..count {
            run.play((3, 0, 0));
            held.push(run.checkpoint());
            run.play((11, 0, 0));
            drop(run.checkpoint());
            run.sandbox.restore(&start).unwrap();
        }
        run.used_memory()
    };
    let (early, late) = (round(10), round(100));
    assert!(late < early + 4000, "{early} bytes grew to {late}");
}

/// For counting instructions: run it under callgrind with `--toggle-collect='*roll_back*'`.
#[test]
fn a_crowd_is_rolled_back() {
    #[inline(never)]
    fn roll_back<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    let body = "for i = 1, 200 do
          local m = memory[i] or { name = 'npc' .. i, mood = 'calm', hp = 9, gold = 0, awake = true,
            home = { x = i, y = 2.5 }, seen = { 1, 2, 3, 4, 5 }, bag = { bread = 1, key = false, ale = 2 } }
          memory[i], m.gold, m.home = m, m.gold + 1, { x = m.gold, y = 0.5 }
          m.seen[#m.seen + 1] = i % 4 == 0 and i or nil
        end";
    let (sandbox, callback) = load("", body).unwrap();
    let memory = sandbox.lua().create_table().unwrap();
    for _ in 0..10 {
        sandbox.call(&callback, &memory).unwrap();
        let bytes = save_heap(&sandbox, &memory).unwrap();
        let checkpoint = roll_back(|| sandbox.checkpoint(&memory).unwrap());
        sandbox.call(&callback, &memory).unwrap();
        roll_back(|| sandbox.restore(&{ checkpoint }).unwrap());
        assert_eq!(save_heap(&sandbox, &memory).unwrap(), bytes);
    }
}
