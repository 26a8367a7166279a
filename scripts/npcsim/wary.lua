-- An NPC that has fled or backed off does not walk straight back, only to be sent away again.
-- In `npc.scratch`:
--   wary_of, wary_within  whom it last kept away from, and how near was too near
--   wary_tried            where it set off for after that, and where the threat stood then

local only_when, operand = require("npcsim.only_when"), require("npcsim.operand")
local when = require("npcsim.when")

local wary = {}

local GLIMPSE = 0.5 -- seconds; a corner that hides somebody for less does not end a reaction

---Holds from when the NPC sees somebody, until they are too far off or have been hidden for a while.
---@param who npcsim.Subject
---@param distance npcsim.Amount
---@param seconds number? For how long they may be hidden.
---@return npcsim.Condition
function wary.notices(who, distance, seconds)
  local is_fresh = when.none(when.unseen_for(who, seconds or GLIMPSE, distance))
  return when.any(
    when.sees(who, distance),
    when.all(when.staying(), when.near(who, distance), is_fresh)
  )
end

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
    npc.scratch.wary_of, npc.scratch.wary_within, npc.scratch.wary_tried = nil, nil, nil
  end
end

---An `update` that calls `react` when the NPC should keep away from somebody else.
---@param who npcsim.Subject
---@param distance npcsim.Param
---@param react fun(npc: npcsim.Npc)
---@return function
function wary.on_new_threat(who, distance, react)
  return only_when(when.none(when.attending(who, distance)), function(npc)
    local threat = npc:choose(operand.value(npc, who), operand.value(npc, distance))
    if threat and threat ~= npc.scratch.wary_of then
      react(npc)
    end
  end)
end

---Whether the straight way to a place passes too near the threat, and in their sight. A way that
---looked clear and was not is barred too, for as long as the threat stays where it was.
---@param npc npcsim.Npc
---@param to npcsim.Point
---@return boolean
function wary.bars(npc, to)
  local distance = npc.has_scratch and npc.scratch.wary_within
  local threat = distance and npc.scratch.wary_of
  if not (threat and threat.exists) then
    return false
  end
  local tried = npc.scratch.wary_tried
  if
    tried
    and (tried.goal - to):length() < 1
    and threat:distance_to(tried.threat) < threat.radius
  then
    return true
  end
  local way, towards = to - npc.position, threat.position - npc
  local along = (towards.x * way.x + towards.y * way.y) / math.max(way:length() ^ 2, 1)
  if along > 0 and threat:sees(npc.position + way * math.min(along, 1), distance) then
    return true
  end
  wary.forget(npc)
  npc.scratch.wary_tried = { goal = npc.position + way, threat = threat.position }
  return false
end

return wary
