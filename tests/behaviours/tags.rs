//! Among many bodies with a tag, a sense finds the one that asking about each in turn would.

use npcsim::{Scenario, Simulation, Sources};

/// Looks both ways, and between looks moves, adds, removes and tags some of the crowd.
const WATCHER: &str = r#"
local function plain(npc, range, cone)
  for _, other in ipairs(npc:nearby(math.min(range, 1e5), "crowd")) do
    if npc:sees(other, range, cone) then return other end
  end
end
local function look(npc, range, cone)
  local _, found = npc:sees({ tag = "crowd" }, range, cone)
  assert(found == plain(npc, range, cone), "the two looks differ")
  return found
end
local function update(npc)
  local range, cone = ({ 90, 400, 1e9 })[math.random(3)], ({ 360, 360, 200, 90, 5 })[math.random(5)]
  local found = look(npc, range, cone)
  npc:emit(found and "found" or "none")
  local all, roll = world:bodies(), math.random(12)
  local other = all[math.random(#all)]
  if roll == 1 then other:teleport(npc:random_place())
  elseif roll == 2 then other:set_tag("crowd", not other:has_tag("crowd"))
  elseif roll == 3 then world:spawn({ at = { area = { 700, 32, 500, 900 } }, tags = { "crowd" } })
  elseif roll == 4 and other:has_tag("crowd") then world:despawn(other)
  elseif roll == 5 then npc:face(math.random(360))
  elseif roll == 6 and found then found:nudge(math.random(-60, 60), math.random(-60, 60))
  elseif roll == 7 and found then found:set_tag("crowd", false)
  elseif roll == 8 then other:set_tag("crowd", true) end
  look(npc, math.random(500), 360)
end
return { states = { watch = { update = update } } }"#;

/// 40 x 30 tiles: rooms with a few doorways, and scattered pillars.
fn rooms(seed: u64) -> String {
    let cell = |x: u64, y: u64| {
        let roll = (seed * 1200 + y * 40 + x).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let is_on_line = x.is_multiple_of(10) || y.is_multiple_of(10);
        let is_wall = if is_on_line { !roll.is_multiple_of(9) } else { roll.is_multiple_of(41) };
        if is_wall { '#' } else { '.' }
    };
    (0..30).map(|y| (0..40).map(|x| cell(x, y)).chain(['\n']).collect::<String>()).collect()
}

#[test]
fn a_look_for_a_tag_finds_the_nearest_in_sight() {
    let (mut found, mut none) = (0, 0);
    for seed in 1..=4 {
        let scene = format!(
            "seed = {seed}\n[map]\nrows = '''\n{}'''\n\
             [[npc]]\nid = 'w'\ncount = 30\nbehaviour = 'watcher'\n\
             at = {{ area = [0, 0, 1280, 960] }}\n\
             [[npc]]\nid = 'c'\ncount = 120\ntags = ['crowd']\nparams = {{ roam = true }}\n\
             at = {{ area = [700, 32, 500, 900] }}\n",
            rooms(seed)
        );
        let sources = Sources::new().with("scene.toml", scene).with("scripts/watcher.lua", WATCHER);
        let mut sim =
            Simulation::new(&Scenario::from_sources(sources, "scene.toml").unwrap()).unwrap();
        for _ in 0..90 {
            sim.step(&[]).unwrap();
            found += sim.events().iter().filter(|event| event.name == "found").count();
            none += sim.events().iter().filter(|event| event.name == "none").count();
        }
    }
    assert!(found > 500 && none > 500, "{found} looks found somebody, and {none} did not");
}

/// Turns on the other side by changing its copy of a param, and then turns back.
const TURNCOAT: &str = r#"
local npcsim = require("npcsim")
local function update(npc)
  npc.params.foe.tag = world.tick >= 20 and world.tick < 40 and "blue" or "red"
end
return {
  params = { foe = { tag = "red" } },
  initial = "calm",
  states = { calm = { update = update }, alert = { update = update } },
  transitions = { { to = "alert", when = npcsim.when.near(npcsim.param.foe, 99) }, { to = "calm" } },
}"#;

#[test]
fn a_condition_follows_changes_to_a_table_among_the_params() {
    let scene = "[map]\nrows = '.....'\n\
        [[npc]]\nid = 'turncoat'\nbehaviour = 'turncoat'\nat = [16, 16]\n\
        [[npc]]\ntags = ['blue']\nat = [80, 16]\n";
    let sources = Sources::new().with("scene.toml", scene).with("scripts/turncoat.lua", TURNCOAT);
    let mut sim = Simulation::new(&Scenario::from_sources(sources, "scene.toml").unwrap()).unwrap();
    let mut switches = Vec::new();
    for _ in 0..60 {
        sim.step(&[]).unwrap();
        let states = sim.events().iter().filter(|it| it.name == "state" && it.who == "turncoat");
        switches.extend(states.map(|it| (sim.tick() / 10, it.data.get("to").cloned().unwrap())));
    }
    assert_eq!(switches, [(2, "alert".into()), (4, "calm".into())]);
}
