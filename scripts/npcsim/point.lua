-- The metatable of the points that the API gives: `{ 10, 20 }`, whose `x` is 10 and `y` is 20.

local AXES = { x = 1, y = 2 }

return {
  ---@param point npcsim.Point
  ---@param key any
  ---@return number?
  __index = function(point, key)
    return AXES[key] and rawget(point, AXES[key])
  end,
  ---@param point npcsim.Point
  ---@param key any
  ---@param value any
  __newindex = function(point, key, value)
    rawset(point, AXES[key] or key, value)
  end,
  ---@param point npcsim.Point
  ---@return string
  __tostring = function(point)
    return ("{ %s, %s }"):format(point[1], point[2])
  end,
}
