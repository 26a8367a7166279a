-- Patrols, and comes to look where the player has whistled. Each stolen coin makes it hurry more.

local npcsim = require("npcsim")

---@param npc npcsim.Npc
local function hurry(npc)
  npc:go_to(npc.memory.whistle, { reach = 24, speed = 80 + 20 * game.coins() })
end

return npcsim.extend("standard", {
  params = { hostile = true, sight_angle = 100, face_distance = 0 },
  on = {
    bumped = function(npc, bump)
      if bump.other.id == "player" then
        npc:emit("caught")
      end
    end,
    heard = function(npc, noise)
      npc.memory.whistle = noise.at
    end,
  },
  states = { look = { hold = true, steps = { hurry, npcsim.step.wait(1) } } },
  transitions = {
    { from = "patrol", to = "look", on = "heard" },
    { from = "look", to = "chase", when = npcsim.states.chase.applies },
    { from = "look", to = "patrol", on = "done" },
  },
})
