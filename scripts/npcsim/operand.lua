-- Operands: `param.sight`, `memory.home` and `meter.hunger` stand for each NPC's own value, as it
-- is whenever it is used.

local operand = {}

---A table in which every name is an operand.
---@param source "param"|"memory"|"meter"
---@return table<string, npcsim.Operand>
function operand.all(source)
  return setmetatable({}, {
    __index = function(_, name)
      return { [source] = name }
    end,
  })
end

---What an operand stands for now. Any other value stands for itself.
---@param npc npcsim.Npc
---@param value any
---@return any
function operand.value(npc, value)
  if type(value) ~= "table" then
    return value
  elseif value.param then
    return npc.params[value.param]
  elseif value.memory then
    return npc.memory[value.memory]
  elseif value.meter then
    return npc.meters[value.meter]
  end
  return value
end

---A table of options, with each operand in it as it is now.
---@param npc npcsim.Npc
---@param options table?
---@return any
function operand.options(npc, options)
  if type(options) ~= "table" then
    return options
  end
  local now = {}
  for key, value in pairs(options) do
    now[key] = operand.value(npc, value)
  end
  return now
end

return operand
