-- Paces its platform, and chases the player as far as that platform goes.

local states = require("npcsim").states

---@type npcsim.Behaviour
return {
  params = { hostile = true, chase_distance = 100, give_up_after = 1 },
  initial = "walk",
  states = { walk = states.walk_platform, chase = states.chase },
  transitions = { { to = "chase", when = states.chase.applies }, { to = "walk" } },
}
