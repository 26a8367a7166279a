//! The scenes that are timed. Each has one NPC for every four tiles and a player who keeps walking.

use std::fmt::Write;

use npcsim::{Result, Scenario, Sources};

/// Seconds of game time.
pub const DURATION: u32 = 10;

/// A Lua `update` on top of the standard behaviour, which reads two fields and its memory, and
/// gives an order.
const SCRIPTED: &str = r#"
local npcsim = require("npcsim")
local function choose(npc)
  npc.memory.goal = npc:random_place()
end
local function update(npc)
  local goal = npc.memory.goal
  local dx, dy = goal[1] - npc.x, goal[2] - npc.y
  if dx * dx + dy * dy < 1024 then
    choose(npc)
  end
  npc:go_to(goal)
end
return npcsim.extend("standard", {
  states = {
    patrol = { params = npcsim.states.patrol.params, enter = choose, update = update },
  },
})
"#;

/// The standard behaviour with a few tables in `memory`, one of which keeps changing.
const REMEMBERING: &str = r#"
return require("npcsim").extend("standard", {
  on = {
    state = function(npc)
      local memory = npc.memory
      memory.needs = memory.needs or { hunger = 0.5, sleep = 0.2, company = 0.9 }
      memory.bag = memory.bag or { "bread", "axe", "rope" }
      memory.home = memory.home or npc.position
    end,
    waypoint = function(npc)
      npc.memory.last = { at = npc.position, tick = world.tick }
    end,
  },
})
"#;

/// What is on the map, and what the NPCs do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    /// An open square, which they roam.
    Roam,
    /// Rooms of 16 x 16 tiles with doorways. Each roams the whole map by path.
    Rooms,
    /// The rooms again, with every NPC hostile and far-sighted.
    Siege,
    /// The open square, with every NPC chasing the player.
    Horde,
    /// The open square, where two armies find each other by tag, and fight.
    Battle,
    /// The rooms, with the NPCs in roaming flocks of 25.
    Packs,
    /// The rooms, where each weighs five needs in plain Lua at every thought.
    PlainVillage,
    /// The open square, with a Lua `update` in each NPC.
    Scripted,
    /// The open square, with tables in each NPC's `memory`.
    Remembering,
    /// The open square, with everybody at their posts.
    Idle,
    /// The rooms, where each walks somewhere to see to the greatest of five needs.
    Village,
    /// The open square, where each sees to the same needs where it stands.
    Needs,
    /// A side view of platforms 12 tiles long, which they walk from end to end.
    Platforms,
}

impl Scene {
    /// The scene with so many NPCs.
    ///
    /// # Errors
    /// If there are too many for one map.
    pub fn with(self, npcs: usize) -> Result<Scenario> {
        self.on_the_map_for(npcs, npcs)
    }

    /// The scene with `npcs` NPCs on the map that it would have with `room_for`.
    ///
    /// # Errors
    /// If they do not fit.
    pub fn on_the_map_for(self, room_for: usize, npcs: usize) -> Result<Scenario> {
        let sources = Sources::new()
            .with("scene.toml", self.toml(room_for, npcs))
            .with("villager.lua", include_str!("../scenes/villager.lua"))
            .with("plain_villager.lua", include_str!("../scenes/plain_villager.lua"))
            .with("soldier.lua", include_str!("../scenes/soldier.lua"))
            .with("scripted.lua", SCRIPTED)
            .with("remembering.lua", REMEMBERING);
        Scenario::from_sources(sources, "scene.toml")
    }

    fn toml(self, room_for: usize, npcs: usize) -> String {
        let side = (4.0 * room_for as f64).sqrt().round() as usize + 2;
        let row = |y| {
            (0..side).map(|x| if self.is_wall(side, x, y) { '#' } else { '.' }).collect::<String>()
        };
        let rows: Vec<String> = (0..side).map(row).collect();
        // The last term keeps the places apart once the columns begin to repeat.
        let span = side - 2;
        let spread =
            (1_usize..).map(|i| (i * 7919 % span + 1, (i * 104_729 + i / span * 37) % span + 1));
        let mut floor = spread.filter(|&(x, y)| !self.is_wall(side, x, y));
        let mut place =
            || floor.next().map(|(x, y)| format!("{{ tile = [{x}, {y}] }}")).unwrap_or_default();
        let top = if self == Self::Platforms { "gravity = 700" } else { "" };
        let (rows, start) = (rows.join("\n"), place());
        let mut toml = format!(
            "seed = 1\nduration = {DURATION}\n{top}\n[map]\nrows = '''\n{rows}\n'''\n\
             [player]\nat = {start}\nhealth = 1e9\n{}",
            self.npcs(npcs, (side - 2) as f64 * 32.0, &mut place)
        );
        for time in (0..DURATION).step_by(2) {
            _ = writeln!(toml, "[[input]]\ntime = {time}\ndo = 'walk_to'\nto = {}", place());
        }
        toml
    }

    /// The tables of the NPCs, on a map that is `inside` px wide within its walls.
    fn npcs(self, count: usize, inside: f64, place: &mut dyn FnMut() -> String) -> String {
        let group = |id: &str, count: usize, [left, width]: [f64; 2], keys: &str| {
            let at = format!("{{ area = [{left}, 32, {width}, {inside}] }}");
            format!("[[npc]]\nid = '{id}'\ncount = {count}\nat = {at}\n{keys}\n")
        };
        let all = |keys: &str| group("n", count, [32.0, inside], keys);
        let hostile = |range: f64| {
            all(&format!("params = {{ roam = true, hostile = true, chase_distance = {range} }}"))
        };
        let army = |tag: &str, foe: &str, left: f64, goal: f64| {
            let params =
                format!("{{ foe = {{ tag = '{foe}' }}, goal = [{goal}, {}] }}", inside / 2.0);
            let keys = format!("tags = ['{tag}']\nbehaviour = 'soldier'\nparams = {params}");
            group(tag, count / 2, [left, 0.47 * inside], &keys)
        };
        let pack = |number: usize| {
            format!(
                "[[flock]]\nid = 'pack{number}x'\nparams = {{ roam = true }}\n\
                 [[npc]]\nid = 'n{number}x'\ncount = 25\nat = {}\nflock = 'pack{number}x'\n",
                place()
            )
        };
        match self {
            Self::Roam | Self::Rooms => all("params = { roam = true }"),
            Self::Siege => hostile(640.0),
            Self::Horde => hostile(2.0 * inside),
            Self::Battle => {
                army("red", "blue", 32.0, inside - 300.0)
                    + &army("blue", "red", 32.0 + 0.53 * inside, 300.0)
            }
            Self::Packs => (0..count / 25).map(pack).collect(),
            Self::PlainVillage => all("behaviour = 'plain_villager'"),
            Self::Scripted => all("behaviour = 'scripted'\nparams = { roam = true }"),
            Self::Remembering => all("behaviour = 'remembering'\nparams = { roam = true }"),
            Self::Idle => all(""),
            Self::Village => all("behaviour = 'villager'"),
            Self::Needs => all("behaviour = 'villager'\nparams = { walks = false }"),
            Self::Platforms => all("behaviour = 'platform_walker'"),
        }
    }

    fn is_wall(self, side: usize, x: usize, y: usize) -> bool {
        let line = |across: usize, along: usize| {
            across.is_multiple_of(16)
                && across < side - 8
                && ![3, 4, 11, 12].contains(&(along % 16))
        };
        let inner = match self {
            Self::Rooms | Self::Siege | Self::Village | Self::PlainVillage | Self::Packs => {
                line(x, y) || line(y, x)
            }
            Self::Platforms => y.is_multiple_of(3) && (x + y / 3 * 7) % 14 < 12,
            _ => false,
        };
        inner || [x, y].iter().any(|&at| at == 0 || at == side - 1)
    }
}
