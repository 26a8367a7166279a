-- Grazes, and shies from the dog and its bark. In the pen it stays.

local npcsim = require("npcsim")
local step = npcsim.step

---@param npc npcsim.Npc
local function shy(npc)
  -- The fewer are left outside, the farther each one runs.
  npc:keep_away("player", { distance = npc.params.wariness + 20 * (1 + game.penned()) })
end

---@type npcsim.Behaviour
return {
  params = { wariness = 80 },
  initial = "grazing",
  states = {
    grazing = {
      enter = function(npc)
        npc:stop()
      end,
    },
    scared = { enter = shy, steps = { step.wait(1) } },
    penned = {
      enter = function(npc)
        npc:emit("penned")
        npc:go_to("Pen", { reach = 24 })
      end,
    },
  },
  transitions = {
    {
      from = { "grazing", "scared" },
      to = "penned",
      when = function(npc)
        return npc:distance_to("Pen") < 80
      end,
    },
    {
      from = "grazing",
      to = "scared",
      when = function(npc)
        return npc:distance_to("player") < npc.params.wariness
      end,
    },
    { from = "grazing", to = "scared", on = "heard" },
    { from = "scared", to = "grazing", on = "done" },
  },
}
