-- In a side view, walks its platform from end to end. Turning costs no Lua call.

local kind, when = require("npcsim.kind"), require("npcsim.when")

---@param npc npcsim.Npc
local function pace(npc)
  npc:pace({ speed = npc.params.walk_speed })
end

---@type npcsim.State
return {
  params = { walk_speed = kind.amount() },
  applies = when.all(),
  enter = pace,
  -- A `walk_to` input interrupts the pacing, which goes on when that walk ends.
  on = { params_changed = pace, arrived = pace, unreachable = pace, blocked = pace },
}
