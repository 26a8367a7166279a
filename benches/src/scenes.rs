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
        let spread = (1_usize..).map(|i| (i * 7919 % (side - 2) + 1, i * 104_729 % (side - 2) + 1));
        let mut floor = spread.filter(|&(x, y)| !self.is_wall(side, x, y));
        let mut place =
            || floor.next().map(|(x, y)| format!("{{ tile = [{x}, {y}] }}")).unwrap_or_default();
        let (top, keys) = match self {
            Self::Roam | Self::Rooms => ("", "params = { roam = true }"),
            Self::Siege => ("", "params = { roam = true, hostile = true, chase_distance = 640 }"),
            Self::Scripted => ("", "behaviour = 'scripted'\nparams = { roam = true }"),
            Self::Remembering => ("", "behaviour = 'remembering'\nparams = { roam = true }"),
            Self::Idle => ("", ""),
            Self::Village => ("", "behaviour = 'villager'"),
            Self::Needs => ("", "behaviour = 'villager'\nparams = { walks = false }"),
            Self::Platforms => ("gravity = 700", "behaviour = 'platform_walker'"),
        };
        let (rows, inside, start) = (rows.join("\n"), (side - 2) * 32, place());
        let mut toml = format!(
            "seed = 1\nduration = {DURATION}\n{top}\n[map]\nrows = '''\n{rows}\n'''\n[player]\nat = {start}\n\
             [[npc]]\nid = 'n'\ncount = {npcs}\nat = {{ area = [32, 32, {inside}, {inside}] }}\n{keys}\n"
        );
        for time in (0..DURATION).step_by(2) {
            _ = writeln!(toml, "[[input]]\ntime = {time}\ndo = 'walk_to'\nto = {}", place());
        }
        toml
    }

    fn is_wall(self, side: usize, x: usize, y: usize) -> bool {
        let line = |across: usize, along: usize| {
            across.is_multiple_of(16)
                && across < side - 8
                && ![3, 4, 11, 12].contains(&(along % 16))
        };
        let inner = match self {
            Self::Rooms | Self::Siege | Self::Village => line(x, y) || line(y, x),
            Self::Platforms => y.is_multiple_of(3) && (x + y / 3 * 7) % 14 < 12,
            _ => false,
        };
        inner || [x, y].iter().any(|&at| at == 0 || at == side - 1)
    }
}
