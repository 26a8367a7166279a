-- In a side view, walks its platform from end to end.

local when = require("npcsim.when")

---@type npcsim.State
return {
  applies = when.all(),
  enter = function(npc)
    npc:pace()
  end,
}
