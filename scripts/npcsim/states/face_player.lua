-- Stops and turns to the nearest player.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local param, when = require("npcsim.param"), require("npcsim.when")
local only_when, wary = require("npcsim.only_when"), require("npcsim.wary")

---@param npc npcsim.Npc
local function turn(npc)
  local player = npc:choose("player", npc.params.face_distance)
  if player and not npc.order then
    npc:face(player)
  end
end

---@type npcsim.State
return {
  params = { face_distance = kind.amount(96), leash = leash.length },
  applies = when.all(wary.notices("player", param.face_distance), leash.slack),
  enter = function(npc)
    npc:face(npc:choose("player", npc.params.face_distance) or "player")
  end,
  update = only_when(when.none(when.attending("player", param.face_distance)), turn),
}
