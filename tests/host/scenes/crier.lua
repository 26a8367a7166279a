local porter = require("porter")

return require("npcsim").extend(porter, {
  on = {
    arrived = function(npc)
      npc:noise(100)
    end,
  },
})
