-- A standard NPC that splits in two when it dies, until it is too small.

local SMALLEST = 5 -- px of radius

return require("npcsim").extend("standard", {
  params = { roam = true, face_distance = 0 },
  on = {
    died = function(npc)
      local radius = npc.radius * 0.7
      if radius >= SMALLEST then
        world:spawn({ count = 2, behaviour = "slime", radius = radius, tags = npc.tags })
      end
    end,
  },
})
