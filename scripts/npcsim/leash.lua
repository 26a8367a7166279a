-- An NPC that has chased to the end of its leash ignores the player until it has walked back.

local kind, when = require("npcsim.kind"), require("npcsim.when")

local leash = { length = kind.amount(0) }

---Marks where a chase begins, unless one is under way.
---@param npc npcsim.Npc
function leash.tie(npc)
  if npc.params.leash > 0 and not npc.scratch.leash_from then
    npc.scratch.leash_from = npc.position
  end
end

---@param npc npcsim.Npc
function leash.untie(npc)
  if npc.params.leash > 0 then
    npc.scratch.leash_from, npc.scratch.leash_pulled = nil, nil
  end
end

---Whether it has reached the end of its leash, and is not yet back.
---@param npc npcsim.Npc
---@return boolean
function leash.pulled(npc)
  local length = npc.params.leash
  local from = length > 0 and npc.scratch.leash_from
  if not from then
    return false
  end
  local away = npc:distance_to(from)
  if away >= length then
    npc.scratch.leash_pulled = true
  elseif npc.scratch.leash_pulled and away <= math.min(npc.radius, length / 2) then
    leash.untie(npc)
  end
  return npc.scratch.leash_pulled or false
end

---Ends a chase. If the leash ended it, the way back is kept.
---@param npc npcsim.Npc
function leash.drop(npc)
  if not leash.pulled(npc) then
    leash.untie(npc)
  end
end

---Sets off for where the chase began, if the leash is pulled.
---@param npc npcsim.Npc
---@return boolean walking
function leash.walk_back(npc)
  local pulled = leash.pulled(npc)
  if npc.params.leash > 0 then
    npc.scratch.leash_walk = pulled or nil
  end
  if pulled then
    npc:go_to(npc.scratch.leash_from)
  end
  return pulled
end

---Call when a walk ends, well or badly.
---@param npc npcsim.Npc
---@return boolean back Whether it was the walk back.
function leash.walk_ended(npc)
  local back = npc.params.leash > 0 and npc.scratch.leash_walk or false
  if back then
    npc.scratch.leash_walk = nil
    leash.untie(npc)
  end
  return back
end

---Holds unless it is on its way back. With no leash, this costs no Lua call.
leash.slack = when.none(when.all(when.param("leash"), leash.pulled))

return leash
