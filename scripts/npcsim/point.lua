-- The metatable of the points that the API gives: `{ 10, 20 }`, whose `x` is 10 and `y` is 20.

local AXES = { x = 1, y = 2 }

local Point, methods = {}, {}

---@param x number
---@param y number
---@return npcsim.Vector
local function new(x, y)
  return setmetatable({ x, y }, Point)
end

---An operand of `+` or `-`: any point, or a body.
---@param value any
---@return number x, number y
local function axes(value)
  local x, y
  if type(value) == "table" then
    x, y = value[1] or value.x, value[2] or value.y
  elseif type(value) == "userdata" then
    x, y = value.x, value.y
  end
  if type(x) ~= "number" or type(y) ~= "number" then
    error("`+` and `-` take two points, but one side is a " .. type(value) .. " with no x and y", 3)
  end
  return x, y
end

---@param point npcsim.Point
---@return number
function methods.length(point)
  return math.sqrt(point[1] * point[1] + point[2] * point[2])
end

---@param point npcsim.Point
---@return npcsim.Vector
function methods.unit(point)
  local length = methods.length(point)
  return length > 0 and new(point[1] / length, point[2] / length) or new(0.0, 0.0)
end

---@param point npcsim.Point
---@return number
function methods.angle(point)
  return math.deg(math.atan(point[2], point[1]))
end

---@param point npcsim.Point
---@param key any
---@return any
function Point.__index(point, key)
  local axis = AXES[key]
  if axis then
    return rawget(point, axis)
  end
  return methods[key]
end

---@param point npcsim.Point
---@param key any
---@param value any
function Point.__newindex(point, key, value)
  rawset(point, AXES[key] or key, value)
end

---@param point npcsim.Point
---@return string
function Point.__tostring(point)
  return ("{ %s, %s }"):format(point[1], point[2])
end

---@param a any
---@param b any
---@return npcsim.Vector
function Point.__add(a, b)
  local ax, ay = axes(a)
  local bx, by = axes(b)
  return new(ax + bx, ay + by)
end

---@param a any
---@param b any
---@return npcsim.Vector
function Point.__sub(a, b)
  local ax, ay = axes(a)
  local bx, by = axes(b)
  return new(ax - bx, ay - by)
end

---@param point any
---@param factor any
---@return npcsim.Vector
function Point.__mul(point, factor)
  if type(point) == "number" then
    point, factor = factor, point
  elseif type(factor) ~= "number" then
    error("a point can be multiplied only by a number", 2)
  end
  return new(point[1] * factor, point[2] * factor)
end

---@param point npcsim.Point
---@param divisor any
---@return npcsim.Vector
function Point.__div(point, divisor)
  if type(divisor) ~= "number" then
    error("a point can be divided only by a number", 2)
  end
  return new(point[1] / divisor, point[2] / divisor)
end

---@param point npcsim.Point
---@return npcsim.Vector
function Point.__unm(point)
  return new(-point[1], -point[2])
end

return Point
