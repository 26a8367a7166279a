-- Patrols, chases the player on sight, and searches where it lost them.

local npcsim = require("npcsim")
local states, when, param = npcsim.states, npcsim.when, npcsim.param

---@type npcsim.Behaviour
return {
  params = { sight = 150 },
  initial = "patrol",
  states = {
    patrol = states.patrol,
    chase = states.chase,
    search = {
      enter = function(npc)
        npc:go_to(npc:last_seen("player") or npc.post)
        npc:after(3, "bored")
      end,
    },
  },
  transitions = {
    { to = "chase", when = when.sees("player", param.sight) },
    { from = "chase", to = "search", when = when.unseen_for("player", 1, param.sight) },
    { from = "search", to = "patrol", on = "bored" },
  },
}
