-- Patrols, and comes to look at a noise. Each stolen coin makes it hurry more.

local npcsim = require("npcsim")
local step, when = npcsim.step, npcsim.when

---@param npc npcsim.Npc
local function hurry_to_the_noise(npc)
  npc:go_to(npc.memory.noise, { reach = 24, speed = 80 + 20 * game.coins() })
end

return npcsim.extend("standard", {
  params = { hostile = true, sight_angle = 100, face_distance = 0 },
  states = {
    look = { hold = true, steps = { hurry_to_the_noise, step.wait(1) } },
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
    { from = "patrol", to = "look", on = "heard" },
    { to = "patrol", on = "done" },
  },
})
