-- Marches to its goal until an enemy is in sight, then closes in and strikes once a second.

local npcsim = require("npcsim")

local SIGHT, REACH = 160, 20

---@param npc npcsim.Npc
local function set_out(npc)
  npc:go_to(npc.params.goal, { reach = 200 })
end

---@param npc npcsim.Npc
local function attack(npc)
  local _, enemy = npc:sees(npc.params.foe, SIGHT)
  if not enemy then
    return
  end
  npc:follow(enemy)
  if npc:distance_to(enemy) < REACH and world.time >= (npc.memory.next_blow or 0) then
    npc.memory.next_blow = world.time + 1
    npc:hurt(enemy, 5)
  end
end

---@type npcsim.Behaviour
return {
  params = { goal = { 0, 0 }, foe = { tag = "red" } },
  initial = "march",
  states = { march = { enter = set_out }, fight = { update = attack } },
  transitions = {
    { to = "fight", when = npcsim.when.sees(npcsim.param.foe, SIGHT) },
    { to = "march" },
  },
}
