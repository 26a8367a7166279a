-- The library that behaviours are written with.

---A misspelt member would otherwise be nil, and a row whose `when` is nil always matches.
---@generic T: table
---@param name string
---@param members T
---@return T
local function strict(name, members)
  return setmetatable(members, {
    __index = function(_, key)
      local known = {}
      for member in pairs(members) do
        known[#known + 1] = member
      end
      error(
        ("there is no `%s.%s`; the choices are %s"):format(name, key, table.concat(known, ", ")),
        2
      )
    end,
  })
end

local operand = require("npcsim.operand")

return strict("npcsim", {
  extend = require("npcsim.extend"),
  kind = strict("kind", require("npcsim.kind")),
  memory = operand.all("memory"),
  meter = operand.all("meter"),
  only_when = require("npcsim.only_when"),
  param = require("npcsim.param"),
  step = strict("step", require("npcsim.step")),
  tree = strict("tree", require("npcsim.tree")),
  when = strict("when", require("npcsim.when")),
  states = strict("states", {
    chase = require("npcsim.states.chase"),
    face_player = require("npcsim.states.face_player"),
    flee = require("npcsim.states.flee"),
    idle = require("npcsim.states.idle"),
    maintain_space = require("npcsim.states.maintain_space"),
    patrol = require("npcsim.states.patrol"),
    walk_platform = require("npcsim.states.walk_platform"),
  }),
})
