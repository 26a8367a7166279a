-- Walks to one random place after another. Give it to the player, and a sweep of seeds explores.

local kind = require("npcsim").kind

---@param npc npcsim.Npc
local function set_off(npc)
  npc:go_to(npc:random_place(npc.params.roam) or npc)
end

---@param npc npcsim.Npc
local function rest(npc)
  npc:cancel("rested")
  npc:after(math.random() * npc.params.longest_rest, "rested")
end

---@type npcsim.Behaviour
return {
  params = { roam = kind.ground(true), longest_rest = kind.amount(1) },
  initial = "wander",
  states = {
    wander = {
      enter = set_off,
      on = { arrived = rest, blocked = rest, unreachable = rest, stopped = rest, rested = set_off },
    },
  },
}
