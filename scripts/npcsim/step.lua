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

local OWN_LINE = "^npcsim%.step%.lua:%d+: "

---@return string place The `file:line: ` of the nearest call from another script.
local function caller()
  for level = 2, 8 do
    local place = tostring(select(2, pcall(error, "", level)))
    if place:find("%.lua:%d+: $") and not place:find(OWN_LINE) then
      return place
    end
  end
  return ""
end

---Makes a function that runs a step, and blames its errors on the line that wrote the step.
---@return fun(run: fun(): any): any
local function runner()
  local written_at = caller()
  return function(run)
    local ok, result = pcall(run)
    if not ok then
      error(written_at .. tostring(result):gsub(OWN_LINE, ""), 0)
    end
    return result
  end
end

---Walks there. The next step follows when the walk ends.
---@param place npcsim.Where|npcsim.Param
---@param options npcsim.WalkOptions?
---@return npcsim.Step
function step.walk(place, options)
  local run = runner()
  return function(npc)
    run(function()
      npc:go_to(resolve(npc, place), options)
    end)
  end
end

---Waits.
---@param seconds npcsim.Amount
---@return npcsim.Step
function step.wait(seconds)
  local run = runner()
  return function(npc)
    return run(function()
      local wait = resolve(npc, seconds)
      if wait and type(wait) ~= "number" then
        error("step.wait: expected a number of seconds, found " .. tostring(wait), 0)
      end
      return wait
    end)
  end
end

---Turns to a body, a place or a direction.
---@param target npcsim.Where|npcsim.Facing|npcsim.Param
---@return npcsim.Step
function step.face(target)
  local run = runner()
  return function(npc)
    run(function()
      npc:face(resolve(npc, target))
    end)
  end
end

---Emits an event.
---@param event string
---@param data any
---@return npcsim.Step
function step.emit(event, data)
  local run = runner()
  return function(npc)
    run(function()
      npc:emit(event, data)
    end)
  end
end

return step
