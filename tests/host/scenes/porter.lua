-- luacheck: globals WAGE
WAGE = 4

return require("npcsim").extend("wanderer", { params = { longest_rest = 0.2 } })
