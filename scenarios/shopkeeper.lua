-- Runs an errand, and stops to talk whenever the game says so.

local step = require("npcsim").step

---@type npcsim.Behaviour
return {
  initial = "errand",
  states = {
    errand = {
      resume = true,
      steps = {
        step.walk("w"),
        step.wait(1),
        step.emit("picked_up", { item = "water" }),
        step.walk("c"),
        step.face("down"),
      },
    },
    serving = {},
    talking = {
      hold = true,
      enter = function(npc)
        npc.memory.interrupted = npc.previous_state
        npc:face("player")
      end,
      on = {
        goodbye = function(npc)
          return npc.memory.interrupted
        end,
      },
    },
  },
  transitions = {
    { to = "talking", on = "talk" },
    { from = "errand", to = "serving", on = "done" },
  },
}
