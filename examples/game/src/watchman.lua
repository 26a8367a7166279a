-- Patrols, comes to look at a noise, and tells the game when it has caught the player.

local npcsim = require("npcsim")
local step, when = npcsim.step, npcsim.when

return npcsim.extend("standard", {
  params = { hostile = true, sight_angle = 100, chase_speed = 120, face_distance = 0 },
  states = {
    look = {
      hold = true,
      steps = {
        function(npc)
          npc:go_to(npc.memory.noise, { reach = 24 })
        end,
        step.wait(1.5),
      },
    },
    gloat = { hold = true, steps = { step.emit("caught"), step.wait(1) } },
  },
  on = {
    heard = function(npc, noise)
      npc.memory.noise = noise.at
    end,
  },
  transitions = {
    { from = "chase", to = "gloat", when = when.touching("player") },
    { from = "look", to = "chase", when = npcsim.states.chase.applies },
    { from = { "patrol", "look" }, to = "look", on = "heard", restart = true },
    { to = "patrol", on = "done" },
  },
})
