//! Runs a table of checks, each in a simulation of its own.

use npcsim::{Scenario, Simulation, Sources};

use super::INN_MAP;
use super::declared::Declared;
use crate::PRELUDE;

/// `n` runs `FIRST` at 0.1 s, and `SECOND` after `SECONDS`. Everybody keeps the events that they get.
const PROBE: &str = "
local function sit(options)
  world:spawn({ at = 'k', count = 3, behaviour = 'sit' .. #options })
end
local function sitting()
  return world.memory.sitting or 0
end
local tactics = require('npcsim.flock.tactics')
local function keep(event)
  return function(npc, data) npc.memory[event] = { data, world.time } end
end
local function got(body, event) return table.unpack(body.memory[event] or {}) end
local function cost(...) return (select(2, world:find_path(...))) end
local function check(npc, is_first)
  local player, pal, far = world:get('player'), world:get('pal'), world:get('far')
  local ann, bob, asked = world:get('ann'), world:get('bob'), {}
  local function gather() return npc:travel('b', { gather = true }) end
  local function obstacle()
    assert(fits(npc:obstacles(), 'npcsim.Obstacle[]'), 'an obstacle is not as declared')
    return npc:obstacles()[1]
  end
  local function attack() npc:set_target(player) tactics.attack(npc) end
  local function offer() return tactics.offers(npc, { kind = 'target', target = player })[1] end
  if is_first then report(FIRST) npc:after(SECONDS, 'second') else report(SECOND) end
end
return {
  params = { size = 3, waypoints = npcsim.kind.route() },
  meters = { calm = { start = 0.25 } },
  initial = 'new',
  states = {
    new = { enter = function() return 'ready' end },
    ready = { enter = function(npc) if npc.id == 'n' then npc:after(0.1, 'first') end end },
  },
  on = {
    first = function(npc) check(npc, true) end, second = function(npc) check(npc, false) end,
    ping = keep('ping'), claimed = keep('claimed'), unreachable = keep('unreachable'), heard = keep('heard'), arrived = keep('arrived'),
    rush = function(flock) flock:rush(1) end,
  },
}";

const TRICK: &str = "return {
  check = function(_, situation) return situation.kind == 'target' and 50 or nil end,
  act = function(_, situation)
    situation.calls, world.memory.acted = (situation.calls or 0) + 1, situation
    return situation.calls == 2 and 'complete' or 'running'
  end,
}";

pub fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.is_empty()).map(|line| line.split(" | ").collect())
}

/// What a behaviour prints in so many seconds, or else its error.
pub fn printed(toml: &str, script: &str, seconds: f64) -> Vec<String> {
    let sources = sitter(script)
        .with("scene.toml", toml)
        .with("inn.tmx", INN_MAP)
        .with("scripts/probe.lua", format!("{PRELUDE}{script}"))
        .with("scripts/capabilities/trick.lua", TRICK);
    let play = || {
        let mut sim = Simulation::new(&Scenario::from_sources(sources, "scene.toml")?)?;
        let mut events = sim.events().to_vec();
        while sim.time() < seconds {
            sim.step(&[])?;
            events.extend_from_slice(sim.events());
        }
        let logs = events.iter().filter(|event| event.name == "log");
        Ok(logs.flat_map(|event| event.data.get("text")?.as_str().map(String::from)).collect())
    };
    play().unwrap_or_else(|error: npcsim::Error| vec![error.to_string()])
}

pub fn run_checks(toml: &str, table: &str) {
    let (declared, mut wrong) = (Declared::read(), String::new());
    let inspector = declared.as_lua();
    for row in rows(table) {
        let (member, first, seconds, second, expected) = match row[..] {
            [member, lua, gives] => (member, lua, "0", "", [gives, "-"]),
            [member, lua, gives, seconds, later, then] => {
                (member, lua, seconds, later, [gives, then])
            }
            _ => panic!("this is not a check: {row:?}"),
        };
        let arguments = |lua: &str| match lua {
            "" => "nil".to_owned(),
            _ => declared.judged(member, lua).unwrap_or(format!("nil, {lua}")),
        };
        let script = PROBE.replace("FIRST", &arguments(first)).replace("SECONDS", seconds);
        let script = inspector.clone() + &script.replace("SECOND", &arguments(second));
        let found = printed(toml, &script, 0.2 + seconds.parse::<f64>().unwrap());
        if found != expected {
            wrong += &format!("{}\n    gave {}\n", row.join(" | "), found.join(" | "));
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

/// The behaviour that a check's `sit` spawns.
fn sitter(script: &str) -> Sources {
    let options =
        script.split("sit('").nth(1).and_then(|rest| rest.split('\'').next()).unwrap_or("");
    let lua = format!(
        "{PRELUDE} return {{ states = {{ a = {{
            steps = {{ step.use({{ 208, 80 }}, 1, {{ {options} }}), step.walk('k') }},
            on = {{ arrived = function(npc, walk)
                if walk.to.x == 208 and walk.to.y == 80 then world.memory.sitting = (world.memory.sitting or 0) + 1 end
            end }} }} }} }}"
    );
    Sources::new().with(&format!("scripts/sit{}.lua", options.len()), lua)
}
