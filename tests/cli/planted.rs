//! Planted bugs of different sorts. The hunt finds each, and writes a short scenario that fails.
//!
//! `cargo test --test cli planted -- --include-ignored --nocapture` prints the manual's table.

use npcsim::testing::{self, FindingKind, Hunt};
use npcsim::{Scenario, Simulation, Sources};

/// Three halls, with six plates, and a door `g` that stands open.
const HALLS: &str = "
[map]
rows = '''
##############################
#a.......#....e....#........b#
#........g.........#.........#
#........#.........#.........#
#........#....P....#...n.....#
#........#.........#.........#
#........#...................#
#........#.........#.........#
#c.......#....f....#........d#
##############################
'''
";

/// Two steps up to a ledge, each as high as a jump.
const LEDGES: &str = "gravity = 900
[map]
rows = '''
####################
#..................#
#..................#
#...............t..#
#.............######
#..................#
#........###.......#
#P....n............#
####################
'''
";

const PRELUDE: &str = "local when = require('npcsim').when
local function on(place, who) return world:get(who or 'player'):distance_to(place) < 30 end
local function at(place) return function() return on(place) end end
local boom = { enter = function(npc) npc:emit('boom') end }
local function each_thought(update) return { states = { only = { update = update } } } end
";

struct Bug {
    name: &'static str,
    map: &'static str,
    /// The behaviour of `n`, after the prelude.
    lua: &'static str,
    tables: &'static str,
    kind: FindingKind,
    /// Shrinking may leave a few more, whose timing the others depend on.
    inputs_needed: usize,
}

const BUG: Bug = Bug {
    name: "",
    map: HALLS,
    lua: "",
    tables: "",
    kind: FindingKind::Expectation,
    inputs_needed: 0,
};

const BUGS: [Bug; 12] = [
    Bug {
        name: "states: six plates in order",
        lua: "local order, states, rows = { 'c', 'b', 'f', 'a', 'd', 'e' }, { s7 = boom }, {}
            for i, plate in ipairs(order) do
              states['s' .. i] = {}
              rows[#rows + 1] = { from = 's' .. i, to = 's' .. i + 1, when = at(plate) }
              if i > 1 and i < 6 then rows[#rows + 1] = { from = 's' .. i, to = 's1', when = at(order[i + 1]) } end
            end
            return { initial = 's1', states = states, transitions = rows }",
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "memory: six keys in any order",
        lua: "return each_thought(function(npc)
              local count = 0
              for plate in ('abcdef'):gmatch('.') do
                npc.memory[plate] = npc.memory[plate] or on(plate)
                count = count + (npc.memory[plate] and 1 or 0)
              end
              if count == 6 then npc:emit('boom') end
            end)",
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "world memory: eight laps, beside a clock",
        lua: "return each_thought(function(npc)
              local all = world.memory
              all.clock, all.laps = world.time, all.laps or 0
              if on(all.laps % 2 == 0 and 'e' or 'f') then all.laps = all.laps + 1 end
              if all.laps == 8 then npc:emit('boom') end
            end)",
        inputs_needed: 8,
        ..BUG
    },
    Bug {
        name: "the map: four levers, each of which needs the last",
        lua: "return each_thought(function(npc)
              for i, lever in ipairs({ 'd', 'a', 'b', 'c' }) do
                local wall = { tile = { 10 + i, 0 } }
                if world:tile(wall).solid then return on(lever) and world:set_tile(wall, '.') or nil end
              end
              npc:emit('boom')
            end)",
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "positions: three bodies on three plates",
        lua: "return each_thought(function(npc)
              if on('a', 'cat') and on('d', 'dog') and on('e') then npc:emit('boom') end
            end)",
        tables: "[[npc]]\nid = 'cat'\nat = 'c'\n[[npc]]\nid = 'dog'\nat = 'b'\n[hunt]\nmoves = [
            { do = 'walk_to', who = 'cat', to = 'a' }, { do = 'walk_to', who = 'cat', to = 'f' },
            { do = 'walk_to', who = 'dog', to = 'd' }, { do = 'walk_to', who = 'dog', to = 'c' }]",
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a timer: twelve seconds on one plate",
        lua: "return { initial = 'off', states = { off = {}, held = {}, boom = boom }, transitions = {
              { from = 'off', to = 'held', when = at('d') },
              { from = 'held', to = 'off', when = function() return not on('d') end },
              { from = 'held', to = 'boom', when = when.after(12) } } }",
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "an error: a noise in a search, with the door shut",
        lua: "return { initial = 'post', states = { post = {}, chase = {}, search = { on = {
              heard = function(npc) if world:tile('g').solid then npc:go_to(npc.memory.nowhere) end end } } },
            transitions = { { to = 'chase', when = when.sees('player', 90) },
              { from = 'chase', to = 'search', when = when.unseen_for('player', 1, 90) },
              { from = 'search', to = 'post', when = when.after(1) } } }",
        tables: "[hunt]\nmoves = [{ do = 'noise', at = 'b', range = 999 },
            { do = 'set_tile', at = 'g', tile = '+' }, { do = 'set_tile', at = 'g', tile = '/' }]",
        kind: FindingKind::ScriptError,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a counter: a stock of twenty runs out",
        lua: "return { states = { shop = {} }, on = { buy = function(npc)
              npc.memory.stock = (npc.memory.stock or 20) - 1
            end, deliver = function(npc) npc.memory.stock = 20 end } }",
        tables: "[[expect]]\nthat = '(world:get(\"n\").memory.stock or 0) >= 0'\nwhen = 'always'
            [hunt]\nmoves = [{ do = 'send', who = 'n', event = 'buy' }, { do = 'send', who = 'n', event = 'deliver' }]",
        inputs_needed: 21,
        ..BUG
    },
    Bug {
        name: "a flicker: two ranges overlap, once it is roused",
        lua: "local function away() return world:get('player'):distance_to('n') end
            return { initial = 'asleep', states = { asleep = {}, wary = {}, calm = {}, cross = {} }, transitions = {
              { from = 'asleep', to = 'wary', when = at('c') }, { from = 'wary', to = 'calm', when = at('a') },
              { from = 'calm', to = 'cross', when = function() return away() < 60 end },
              { from = 'cross', to = 'calm', when = function() return away() > 45 end } } }",
        kind: FindingKind::Flickered,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a stall: torn between two errands",
        lua: "return each_thought(function(npc)
              local memory = npc.memory
              memory.east = memory.east or on('a')
              memory.west = memory.west or memory.east and on('c')
              if memory.west then npc:go_to(world.time % 0.2 < 0.1 and { 900, 144 } or { 660, 144 }) end
            end)",
        kind: FindingKind::Stalled,
        inputs_needed: 2,
        ..BUG
    },
    Bug {
        name: "a race: corner to corner before a gate falls",
        lua: "return { initial = 'shut', states = { shut = {}, open = {}, boom = boom }, transitions = {
              { from = 'shut', to = 'open', when = at('a') }, { from = 'open', to = 'boom', when = at('d') },
              { from = 'open', to = 'shut', when = when.after(6.5) } } }",
        inputs_needed: 2,
        ..BUG
    },
    Bug {
        name: "a side view: a ledge two jumps up",
        map: LEDGES,
        lua: "return each_thought(function(npc) if on('t') then npc:emit('boom') end end)",
        inputs_needed: 4,
        ..BUG
    },
];

/// The most ticks for a hunt, and for a sweep.
const HUNT_TICKS: u64 = 360_000;
const SWEEP_TICKS: u64 = 360_000;

impl Bug {
    /// The player is a wanderer, which the hunt takes over from.
    fn scenario(&self) -> Scenario {
        let toml = format!(
            "duration = 90\ntick_rate = 20\n{}[player]\nat = 'P'\nbehaviour = 'wanderer'
            [[npc]]\nid = 'n'\nat = 'n'\nbehaviour = 'bug'
            [[expect]]\nevent = 'boom'\ncount = 0\n{}",
            self.map, self.tables
        );
        let sources =
            Sources::new().with("s.toml", toml).with("bug.lua", [PRELUDE, self.lua].concat());
        Scenario::from_sources(sources, "s.toml").unwrap()
    }

    /// Gives the ticks that it took.
    fn hunt(&self, seed: u64) -> u64 {
        let hunt = Hunt::new(&self.scenario()).ticks(HUNT_TICKS).seed(seed).threads(1).findings(1);
        let found = hunt.run().unwrap().findings.pop();
        let found = found.unwrap_or_else(|| panic!("`{}` was not found", self.name));
        let toml = found.to_toml("").unwrap();
        println!("{}: {} ticks, {} inputs", self.name, found.found_after(), found.inputs().len());
        assert_eq!(found.kind(), self.kind, "{toml}");
        assert!(found.inputs().len() <= self.inputs_needed + 4, "{toml}");
        match testing::run(&found.scenario().unwrap()) {
            Ok(report) => assert_eq!(report.failures.len(), 1, "{toml}"),
            Err(error) => assert_eq!(error.diagnostics()[0].message, found.failure().message),
        }
        found.found_after()
    }

    /// The ticks after which wanderers first meet it, if they do. They make no moves.
    fn sweep(&self) -> Option<u64> {
        let (scenario, mut ticks) = (self.scenario(), 0);
        for seed in 1..=SWEEP_TICKS / u64::from(scenario.ticks()?) {
            let mut sim = Simulation::new(&scenario.clone().with_seed(seed)).unwrap();
            for _ in 0..scenario.ticks()? {
                ticks += 1;
                let is_sign = |name: &str| ["boom", "flickered", "stalled"].contains(&name);
                if sim.step(&[]).is_err() || sim.events().iter().any(|event| is_sign(&event.name)) {
                    return Some(ticks);
                }
            }
        }
        None
    }
}

#[test]
fn the_hunt_finds_every_planted_bug() {
    // A thread each, so that one failure does not hide the next.
    std::thread::scope(|scope| {
        for bug in &BUGS {
            scope.spawn(|| bug.hunt(0));
        }
    });
}

#[test]
#[ignore = "it simulates millions of ticks"]
fn a_sweep_of_wanderers_beside_it() {
    for bug in BUGS.iter().filter(|bug| !bug.tables.contains("[hunt]")) {
        println!("{}: a sweep takes {:?} ticks", bug.name, bug.sweep());
    }
}
