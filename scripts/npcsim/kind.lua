-- Declares what a param may hold, so that a mistake in a scenario is caught when it loads.

local kind = {}

---@param name string
---@param default any
---@param choices string[]?
---@return npcsim.Kind
local function declare(name, default, choices)
  return { ["$kind"] = name, default = default, choices = choices }
end

---True or false.
---@param default boolean
---@return npcsim.Kind
function kind.flag(default)
  return declare("flag", default)
end

---A number that is not negative.
---@param default number? With none, the param is nil until it is set.
---@return npcsim.Kind
function kind.amount(default)
  return declare("amount", default)
end

---One of some words. The first is the default.
---@param ... string
---@return npcsim.Kind
function kind.choice(...)
  return declare("choice", (...), { ... })
end

---A place that is not in a wall, or false.
---@return npcsim.Kind
function kind.place()
  return declare("place", false)
end

---An area, true for the whole map, or false.
---@param default boolean?
---@return npcsim.Kind
function kind.area(default)
  return declare("area", default or false)
end

---The same as `area`, but it must hold some ground that can be walked on.
---@param default boolean?
---@return npcsim.Kind
function kind.ground(default)
  return declare("ground", default or false)
end

---A list of waypoints, or the name of a polyline on the map.
---@return npcsim.Kind
function kind.route()
  return declare("route", {})
end

return kind
