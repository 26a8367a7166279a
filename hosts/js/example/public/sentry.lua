-- Walks its round, and chases the player once the game says that a gem is missing.

local npcsim = require("npcsim")
local states, step, when = npcsim.states, npcsim.step, npcsim.when

---@param npc npcsim.Npc
---@return boolean
local function sees_a_thief(npc)
  return npc:sees("player", 140, 120) and game.gems() > 0
end

---@type npcsim.Behaviour
return {
  params = { chase_speed = 120 },
  initial = "patrol",
  states = {
    patrol = states.patrol,
    chase = states.chase,
    arrest = { steps = { step.emit("caught"), step.wait(1) } },
  },
  transitions = {
    { from = "patrol", to = "chase", when = sees_a_thief },
    { from = "chase", to = "arrest", when = when.touching("player") },
    { from = "chase", to = "patrol", when = when.unseen_for("player", 2, 200) },
    { from = "arrest", to = "patrol", on = "done" },
  },
}
