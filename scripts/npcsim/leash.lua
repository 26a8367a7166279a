-- An NPC that has chased to the end of its leash ignores the player until it has walked back.
--
-- The leash stays tied where the first chase began, however many more follow, until the NPC goes
-- elsewhere by its own choice. So it cannot be lured away a little at a time. In `npc.scratch`:
--   leash_from    where the leash is tied
--   leash_pulled  it reached the end of the leash, and is not yet back
--   leash_walk    a chase has ended, and it has yet to walk back
--   leash_stray   between chases, how far from `leash_from` it may go before the leash comes off

local kind, when = require("npcsim.kind"), require("npcsim.when")

local leash = { length = kind.amount(0) }

---@param npc npcsim.Npc
---@return npcsim.Point? from
local function anchor(npc)
  return npc.params.leash > 0 and npc.scratch.leash_from or nil
end

---Call when a chase begins.
---@param npc npcsim.Npc
function leash.tie(npc)
  if npc.params.leash > 0 then
    local scratch = npc.scratch
    scratch.leash_from = scratch.leash_from or npc.position
    scratch.leash_walk, scratch.leash_stray = nil, nil
  end
end

---@param npc npcsim.Npc
function leash.untie(npc)
  if anchor(npc) then
    local scratch = npc.scratch
    scratch.leash_from, scratch.leash_pulled = nil, nil
    scratch.leash_walk, scratch.leash_stray = nil, nil
  end
end

---Whether it has reached the end of its leash, and is not yet back.
---@param npc npcsim.Npc
---@return boolean
function leash.pulled(npc)
  local from = anchor(npc)
  if not from then
    return false
  end
  local scratch, length, away = npc.scratch, npc.params.leash, npc:distance_to(from)
  if scratch.leash_pulled then
    scratch.leash_pulled = away > math.min(npc.radius, length / 2) or nil
  elseif away > (scratch.leash_stray or math.huge) then
    leash.untie(npc)
  else
    scratch.leash_pulled = away >= length or nil
  end
  return scratch.leash_pulled or false
end

---Lets the leash come off if the NPC now moves farther from where it is tied.
---@param npc npcsim.Npc
local function loosen(npc)
  npc.scratch.leash_stray = npc:distance_to(npc.scratch.leash_from) + npc.radius
end

---Call when a chase ends.
---@param npc npcsim.Npc
function leash.drop(npc)
  leash.pulled(npc)
  if anchor(npc) then
    npc.scratch.leash_walk = true
    loosen(npc)
  end
end

---Keeps the leash on while the NPC goes back, though the way may first lead farther off.
---@param npc npcsim.Npc
---@return boolean owed Whether it has anywhere to go back to.
function leash.keep(npc)
  local owed = leash.pulled(npc) or (anchor(npc) and npc.scratch.leash_walk) or false
  if owed then
    npc.scratch.leash_walk, npc.scratch.leash_stray = true, nil
  end
  return owed
end

---Sets off for where the leash is tied, if a chase has taken it away from there.
---@param npc npcsim.Npc
---@return boolean walking
function leash.walk_back(npc)
  local owed = leash.keep(npc)
  if owed then
    npc:go_to(npc.scratch.leash_from)
  end
  return owed
end

---Call when a walk ends, well or badly.
---@param npc npcsim.Npc
---@return boolean back Whether it was the walk back.
function leash.walk_ended(npc)
  local back = anchor(npc) and npc.scratch.leash_walk or false
  if back and npc:distance_to(npc.scratch.leash_from) >= npc.params.leash then
    leash.untie(npc)
  elseif back then
    npc.scratch.leash_walk, npc.scratch.leash_pulled = nil, nil
    loosen(npc)
  end
  return back
end

---Holds unless it is on its way back. With no leash, this costs no Lua call.
leash.slack = when.none(when.all(when.param("leash"), leash.pulled))

return leash
