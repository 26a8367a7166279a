-- In a side view: falls, lands, and walks its platform from end to end.

---@type npcsim.Behaviour
return { initial = "walk", states = { walk = require("npcsim").states.walk_platform } }
