-- Builds a behaviour or a state on another, which is left as it was.

---@param _ any
---@param new any
---@return any
local function replace(_, new)
  return new
end

---Both callbacks run, the base's first. If both name a state, the new one wins.
---@param old function
---@param new function
---@return function
local function chain(old, new)
  return function(...)
    local switch = old(...)
    return new(...) or switch
  end
end

---@param first any[]
---@param second any[]
---@return any[]
local function join(first, second)
  local both = table.move(first, 1, #first, 1, {})
  return table.move(second, 1, #second, #both + 1, both)
end

---A new default keeps the kind that the base declared.
---@param old any
---@param new any
---@return any
local function redeclare(old, new)
  if type(old) == "table" and old["$kind"] and not (type(new) == "table" and new["$kind"]) then
    return { ["$kind"] = old["$kind"], choices = old.choices, default = new }
  end
  return new
end

---@param old table
---@param new table
---@param combine fun(old: any, new: any, key: any): any For a key that both have.
---@return table
local function merge(old, new, combine)
  local merged = {}
  for key, value in pairs(old) do
    merged[key] = value
  end
  for key, value in pairs(new) do
    if old[key] == nil then
      merged[key] = value
    else
      merged[key] = combine(old[key], value, key)
    end
  end
  return merged
end

---@param old any
---@param new any
---@param key string
---@return any
local function combine_field(old, new, key)
  if key == "enter" or key == "update" or key == "exit" then
    return chain(old, new)
  elseif key == "on" then
    return merge(old, new, chain)
  elseif key == "params" then
    return merge(old, new, redeclare)
  elseif key == "states" or key == "meters" then
    return merge(old, new, replace)
  elseif key == "transitions" then
    return join(new, old)
  elseif key == "steps" then
    return join(old, new)
  end
  return new
end

---A copy of `base` with `more` added. New rows go first and new steps last. New callbacks and
---handlers run after the base's. A state, a param or a meter with the same name replaces the
---base's, and so does a tree.
---@param base table|string A behaviour, a state, or the name of a script that returns one.
---@param more npcsim.Behaviour|npcsim.State
---@return any
return function(base, more)
  local original = type(base) == "string" and require(base) or base
  if type(original) ~= "table" or type(more) ~= "table" then
    error("extend takes a behaviour or a state, and then a table of what to add", 2)
  end
  return merge(original, more, combine_field)
end
