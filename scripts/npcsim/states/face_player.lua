-- Stops and turns to the nearest player.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local param, when = require("npcsim.param"), require("npcsim.when")

---@type npcsim.State
return {
  params = { face_distance = kind.amount(96), leash = leash.length },
  applies = when.all(when.sees("player", param.face_distance), leash.slack),
  enter = function(npc)
    npc:face(npc:choose("player", npc.params.face_distance) or "player")
  end,
  update = function(npc)
    local player, is_kept = npc:choose("player", npc.params.face_distance)
    if player and not is_kept and not npc.order then
      npc:face(player)
    end
  end,
}
