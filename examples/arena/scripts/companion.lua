-- A fighter that keeps at the player's heel, and fights only those who come near.

local npcsim = require("npcsim")
local when = npcsim.when

local threat = when.all(when.sees(npcsim.param.enemy, 120), when.near("player", 160))

return npcsim.extend("fighter", {
  params = { enemy = { tag = "red" } },
  initial = "heel",
  states = { heel = { enter = npcsim.step.follow("player", { reach = 40 }) } },
  transitions = {
    -- It comes to heel between fights, or it would turn back and forth at the edge of its range.
    { from = "heel", to = "fight", when = when.all(threat, when.near("player", 120)) },
    { from = "fight", to = "heel", when = when.none(threat) },
  },
})
