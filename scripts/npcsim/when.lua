-- Built-in conditions. Each is a description that the runtime evaluates without entering Lua.
-- A script can also call one: `when.near("player", 96)(npc)`.

local site = require("npcsim.site")

local when = {}

---@param test any A condition, a function or an operand.
---@param npc npcsim.Npc
---@return boolean
local function holds(test, npc)
  if type(test) == "table" and (test.param or test.memory or test.meter) then
    return npc:meets(when.param(test))
  end
  return test(npc) and true or false
end

---@param parts npcsim.Test[]
---@param npc npcsim.Npc
---@param wanted boolean
---@return boolean found Whether any part gave `wanted`.
local function finds(parts, npc, wanted)
  for _, part in ipairs(parts) do
    if holds(part, npc) == wanted then
      return true
    end
  end
  return false
end

local Condition = {
  ---@param self npcsim.Condition
  ---@param npc npcsim.Npc
  ---@return boolean
  __call = function(self, npc)
    if self.op == "all" then
      return not finds(self, npc, false)
    elseif self.op == "any" then
      return finds(self, npc, true)
    elseif self.op == "none" then
      return not finds(self, npc, true)
    elseif self.op == "named" then
      return holds(self[2], npc)
    end
    return npc:meets(self)
  end,
}

---@param op string
---@param ... any
---@return npcsim.Condition
local function condition(op, ...)
  return setmetatable({ op = op, count = select("#", ...), ["$at"] = site(), ... }, Condition)
end

---`who` is within `distance`, through walls too.
---@param who npcsim.Subject
---@param distance npcsim.Amount
---@return npcsim.Condition
function when.near(who, distance)
  return condition("near", who, distance)
end

---Its circle and that of `who` touch.
---@param who npcsim.Subject
---@return npcsim.Condition
function when.touching(who)
  return condition("touching", who)
end

---`who` is in plain sight.
---@param who npcsim.Subject
---@param range npcsim.Amount? In pixels. With none, any distance.
---@param cone npcsim.Amount? The whole angle, in degrees. With none, all round.
---@return npcsim.Condition
function when.sees(who, range, cone)
  return condition("sees", who, range, cone)
end

---It has not seen `who` for `seconds`.
---@param who npcsim.Subject
---@param seconds npcsim.Amount
---@param range npcsim.Amount?
---@param cone npcsim.Amount?
---@return npcsim.Condition
function when.unseen_for(who, seconds, range, cone)
  return condition("unseen_for", who, seconds, range, cone)
end

---Its order or its facing is on the one of `who` that `npc:choose` would give.
---@param who npcsim.Subject
---@param range npcsim.Amount?
---@return npcsim.Condition
function when.attending(who, range)
  return condition("attending", who, range)
end

---`is_in(area)`: it is in the area. `is_in(who, area)`: they are.
---@param ... npcsim.Subject
---@return npcsim.Condition
function when.is_in(...)
  return condition("is_in", ...)
end

---Its health is under `amount`.
---@param amount npcsim.Amount
---@return npcsim.Condition
function when.health_below(amount)
  return condition("health_below", amount)
end

---It has been in its state for `seconds`.
---@param seconds npcsim.Amount
---@return npcsim.Condition
function when.after(seconds)
  return condition("after", seconds)
end

---A param or another operand equals `value`. With no `value`, it is set: not false, 0, empty or nil.
---@param name string|npcsim.Operand
---@param value boolean|number|string|nil
---@return npcsim.Condition
function when.param(name, value)
  return condition("param", name, value)
end

---One number is less than another.
---@param left npcsim.Amount
---@param right npcsim.Amount
---@return npcsim.Condition
function when.below(left, right)
  return condition("below", left, right)
end

---One number is greater than another.
---@param left npcsim.Amount
---@param right npcsim.Amount
---@return npcsim.Condition
function when.above(left, right)
  return condition("above", left, right)
end

---Names a condition or a function in snapshots and diagrams.
---@param text string
---@param test npcsim.Test
---@return npcsim.Condition
function when.named(text, test)
  return condition("named", text, test)
end

---It is already in the state that this row leads to.
---@return npcsim.Condition
function when.staying()
  return condition("staying")
end

---Every part holds. They are tried in order, so put the cheapest first.
---@param ... npcsim.Test
---@return npcsim.Condition
function when.all(...)
  return condition("all", ...)
end

---At least one part holds.
---@param ... npcsim.Test
---@return npcsim.Condition
function when.any(...)
  return condition("any", ...)
end

---No part holds.
---@param ... npcsim.Test
---@return npcsim.Condition
function when.none(...)
  return condition("none", ...)
end

return when
