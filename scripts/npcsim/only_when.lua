-- A callback with a condition. As an `update`, it costs no Lua call while that does not hold.

local site, when = require("npcsim.site"), require("npcsim.when")

local Callback = {
  ---@param self table
  ---@param ... any
  ---@return any
  __call = function(self, ...)
    return self.run(...)
  end,
}

---@param condition npcsim.Test
---@param callback fun(npc: npcsim.Npc, ...): any
---@return fun(npc: npcsim.Npc, ...): any
return function(condition, callback)
  local holds = when.all(condition)
  local made = { callback = "only_when", count = 2, ["$at"] = site(), condition, callback }
  function made.run(npc, ...)
    return holds(npc) and callback(npc, ...) or nil
  end
  return setmetatable(made, Callback) --[[@as function]]
end
