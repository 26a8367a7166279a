-- The classic rule, in place of the built-in avoidance: on a bump, and only while patrolling, move
-- a little up and left, and plan again to the same waypoint. Give the body `avoid = false`.

local npcsim = require("npcsim")

return npcsim.extend("standard", {
  states = {
    patrol = npcsim.extend(npcsim.states.patrol, {
      on = {
        bumped = function(npc, bump)
          local by = bump.other == "player" and 7 or 5
          npc:nudge(-by, -by)
          npc:repath()
        end,
      },
    }),
  },
})
