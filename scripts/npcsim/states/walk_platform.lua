-- In a side view, walks its platform from end to end. Turning costs no Lua call.

local kind, when = require("npcsim.kind"), require("npcsim.when")
local resume = require("npcsim.resume")

---@param npc npcsim.Npc
local function pace(npc)
  npc:pace({ speed = npc.params.walk_speed })
end

---@type npcsim.State
return {
  params = { walk_speed = kind.amount() },
  applies = when.all(),
  enter = pace,
  on = resume.after_inputs(pace),
}
