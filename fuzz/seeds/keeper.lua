-- Gives a save something of every kind to hold: memory, timers, steps, messages and an order.

local step = require("npcsim").step
local Note = { text = "constant" }
Note.__index = Note

return {
  params = { pace = 60, stops = { 1, 2 } },
  initial = "errand",
  states = {
    errand = {
      enter = function(npc)
        local memory = npc.memory
        memory.note, memory.friend, memory.itself =
          setmetatable({ 0.5, true }, Note), world:get("player"), memory
        memory.count, world.memory.stop = 0, npc.params.stops[1]
        npc:after(1.5, "bored")
      end,
      update = function(npc)
        npc.memory.count = npc.memory.count + math.random(3)
        npc:send("guard", "count", { n = npc.memory.count })
      end,
      steps = { step.wait(0.1), step.walk("c"), step.face("player") },
    },
    follow = {
      enter = function(npc)
        npc:follow("player")
      end,
    },
  },
  transitions = { { to = "follow", on = { "done", "bored" } } },
}
