-- `param.sight` stands for each NPC's own `sight`, as it is whenever it is used.

---@type table<string, npcsim.Param>
return setmetatable({}, {
  ---@param name string
  ---@return npcsim.Param
  __index = function(_, name)
    return { param = name }
  end,
})
