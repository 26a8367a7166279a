-- Stands still and covers one doorway. It shoots the nearest attacker that it sees there, and
-- emits `reached` when one gets to it.

local kind = require("npcsim").kind

local ARMS_LENGTH = 24 -- px, centre to centre

---@param npc npcsim.Npc
local function fire(npc)
  local params = npc.params
  npc:after(params.reload, "loaded")
  for _, attacker in ipairs(npc:nearby(math.huge, "attacker")) do
    if attacker:distance_to(params.doorway) <= params.field and npc:sees(attacker) then
      if math.random() < params.accuracy then
        npc:hurt(attacker, attacker.health)
      end
      return
    end
  end
end

---@type npcsim.Behaviour
return {
  params = {
    doorway = kind.place(),
    field = kind.amount(96), -- px round the doorway that it can fire on
    reload = kind.amount(0.2),
    accuracy = kind.amount(0.75),
  },
  initial = "defend",
  states = {
    defend = { enter = fire, on = { loaded = fire } },
    overrun = {
      enter = function(npc)
        npc:emit("reached")
      end,
    },
  },
  transitions = {
    { to = "overrun", when = require("npcsim").when.near({ tag = "attacker" }, ARMS_LENGTH) },
  },
}
