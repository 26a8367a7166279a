-- Stops and turns to the player.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local param, when = require("npcsim.param"), require("npcsim.when")

---@type npcsim.State
return {
  params = { face_distance = kind.amount(96), leash = leash.length },
  applies = when.all(when.sees("player", param.face_distance), leash.slack),
  enter = function(npc)
    npc:face("player")
  end,
}
