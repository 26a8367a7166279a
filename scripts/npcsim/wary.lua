-- An NPC that has fled or backed off does not walk straight back, only to be sent away again.

local wary = {}

---Remembers how near the player was too near.
---@param npc npcsim.Npc
---@param distance number? With none, it forgets.
function wary.within(npc, distance)
  if distance or npc.has_scratch then
    npc.scratch.wary_within = distance
  end
end

---Whether the straight way to a place passes too near the player, and in their sight.
---@param npc npcsim.Npc
---@param to npcsim.Point
---@return boolean
function wary.bars(npc, to)
  local distance = npc.has_scratch and npc.scratch.wary_within
  local player = distance and world:get("player")
  if not player then
    return false
  end
  local dx, dy = to[1] - npc.x, to[2] - npc.y
  local along = ((player.x - npc.x) * dx + (player.y - npc.y) * dy) / math.max(dx * dx + dy * dy, 1)
  along = math.max(0, math.min(1, along))
  local nearest = { npc.x + dx * along, npc.y + dy * along }
  if along > 0 and player:sees(nearest, distance) then
    return true
  end
  wary.within(npc, nil)
  return false
end

return wary
