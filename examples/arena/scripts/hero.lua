-- The player's sword swings by itself at whoever is in reach.

local npcsim, combat = require("npcsim"), require("combat")
local in_reach = npcsim.when.near(npcsim.memory.foe, 30)
local swing = { combat.pick_foe, in_reach, combat.strike, npcsim.step.wait(1.2) }

---@type npcsim.Behaviour
return {
  params = { enemy = { tag = "red" }, damage = 20 },
  on = { damaged = combat.knock_back },
  states = { armed = { tree = npcsim.tree.loop(swing) } },
}
