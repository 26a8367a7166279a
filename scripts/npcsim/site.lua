-- Where a condition, a step or a node was written, so that its mistakes are blamed on that line.

local BUILDER = "^npcsim%.[%a_]+%.lua:"

---Call it from the helper that a module's builders share.
---@return string place The `file:line: ` of the nearest call from outside the builders.
return function()
  for level = 4, 10 do
    local _, place = pcall(error, "", level)
    if place ~= "" and not tostring(place):find(BUILDER) then
      return tostring(place)
    end
  end
  return ""
end
