-- Lies there until the player touches it.

local when = require("npcsim").when

---@type npcsim.Behaviour
return {
  initial = "lying",
  states = {
    lying = {},
    taken = {
      enter = function(npc)
        npc:emit("taken")
        world:despawn(npc)
      end,
    },
  },
  transitions = { { from = "lying", to = "taken", when = when.touching("player") } },
}
