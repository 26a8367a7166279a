-- What every side shares: picking a foe, striking, and being knocked back.

local combat = {}

---@param npc npcsim.Npc
---@return boolean found
function combat.pick_foe(npc)
  npc.memory.foe = npc:choose(npc.params.enemy)
  return npc.memory.foe ~= nil
end

---@param npc npcsim.Npc
---@param blow { data: { push: npcsim.Point }? }
function combat.knock_back(npc, blow)
  if blow.data then
    npc:push(blow.data.push, 0.15)
  end
end

---@param npc npcsim.Npc
function combat.strike(npc)
  local foe = npc.memory.foe
  npc:hurt(foe, npc.params.damage, { push = (foe.position - npc):unit() * 240 })
end

---@return number seconds
function combat.recover()
  return 0.5 + math.random() * 0.5
end

return combat
