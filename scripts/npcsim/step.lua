-- Ready-made entries for a state's `steps`.

local step = {}

---@param npc npcsim.Npc
---@param value any A value, or `param.name`.
---@return any
local function resolve(npc, value)
  if type(value) == "table" and value.param then
    return npc.params[value.param]
  end
  return value
end

---Walks there. The next step follows when the walk ends.
---@param place npcsim.Where|npcsim.Param
---@param options npcsim.WalkOptions?
---@return npcsim.Step
function step.walk(place, options)
  return function(npc)
    npc:go_to(resolve(npc, place), options)
  end
end

---Waits.
---@param seconds npcsim.Amount
---@return npcsim.Step
function step.wait(seconds)
  return function(npc)
    return resolve(npc, seconds)
  end
end

---Turns to a body, a place or a direction.
---@param target npcsim.Where|npcsim.Facing|npcsim.Param
---@return npcsim.Step
function step.face(target)
  return function(npc)
    npc:face(resolve(npc, target))
  end
end

---Emits an event.
---@param event string
---@param data any
---@return npcsim.Step
function step.emit(event, data)
  return function(npc)
    npc:emit(event, data)
  end
end

return step
