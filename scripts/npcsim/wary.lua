-- An NPC that has fled or backed off does not walk straight back, only to be sent away again.

local wary = {}

---Chooses whom to keep away from, and remembers them and how near was too near.
---@param npc npcsim.Npc
---@param who npcsim.Who
---@param distance number
---@return npcsim.Who
function wary.choose(npc, who, distance)
  local threat = npc:choose(who, distance)
  npc.scratch.wary_of, npc.scratch.wary_within = threat or npc.scratch.wary_of, distance
  return threat or who
end

---@param npc npcsim.Npc
function wary.forget(npc)
  if npc.has_scratch then
    npc.scratch.wary_of, npc.scratch.wary_within = nil, nil
  end
end

---Whether it should now keep away from somebody else.
---@param npc npcsim.Npc
---@param who npcsim.Who
---@return boolean
function wary.has_changed(npc, who)
  local threat = npc:choose(who, npc.scratch.wary_within)
  return threat ~= nil and threat ~= npc.scratch.wary_of
end

---Whether the straight way to a place passes too near the threat, and in their sight.
---@param npc npcsim.Npc
---@param to npcsim.Point
---@return boolean
function wary.bars(npc, to)
  local distance = npc.has_scratch and npc.scratch.wary_within
  local threat = distance and npc.scratch.wary_of
  if not (threat and threat.exists) then
    return false
  end
  local dx, dy = to[1] - npc.x, to[2] - npc.y
  local along = ((threat.x - npc.x) * dx + (threat.y - npc.y) * dy) / math.max(dx * dx + dy * dy, 1)
  along = math.max(0, math.min(1, along))
  local nearest = { npc.x + dx * along, npc.y + dy * along }
  if along > 0 and threat:sees(nearest, distance) then
    return true
  end
  wary.forget(npc)
  return false
end

return wary
