-- Uses each thing that differs between runs of plain Lua, and lets the results steer the NPC.

local WEIGHTS = { north = 1.5, south = 0.25, east = 3, west = 0.75, [7] = 2, [0.5] = 4, [true] = 5 }

---@class Tally
---@field hash integer
local Tally = {}

---@return Tally
function Tally:new()
  self.__index = self
  return setmetatable({ hash = 0, weights = WEIGHTS }, self)
end

---@param ... string|number
function Tally:add(...)
  for _, value in ipairs({ ... }) do
    local bytes = math.type(value) == "float" and string.pack("d", value) or tostring(value)
    for _, byte in ipairs({ bytes:byte(1, -1) }) do
      self.hash = self.hash * 31 + byte
    end
  end
end

---@return string
function Tally:describe()
  return ("%016x"):format(self.hash)
end

---@param tally Tally
---@param x number
local function add_floats(tally, x)
  for step = 1, 8 do
    local a = x * step
    tally:add(
      math.sin(a),
      math.cos(a),
      math.tan(a),
      math.atan(a, 3),
      math.exp(a),
      math.log(a),
      a ^ 1.7
    )
  end
  tally:add(
    math.asin(x),
    math.acos(x),
    x % 0.3,
    math.fmod(x, 0.07),
    0 / 0,
    "" .. 0 / 0,
    ("%g %.17g"):format(-(0 / 0), x)
  )
end

--- `bag` grows and shrinks, so its layout differs from that of its copy in a resumed run.
---@param tally Tally
---@param bag table
local function add_tables(tally, bag)
  for _ = 1, 6 do
    bag["k" .. math.random(30)] = math.random(3) > 1 and math.random(4) or nil
    bag[math.random(24)] = math.random(5) > 1 and math.random(4) or nil
  end
  local keys = {}
  for key in pairs(bag) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    return bag[a] < bag[b]
  end)
  tally:add(#bag, table.concat(keys, ","), tostring(next(bag)), tostring(bag), tostring(print))
  for key, weight in next, WEIGHTS do
    tally:add(tostring(key), weight)
  end
  tally:add((select(
    2,
    pcall(function()
      return bag.absent.field
    end)
  )))
end

return {
  initial = "writing",
  states = {
    writing = {
      enter = function(npc)
        local memory = npc.memory
        memory.tally, memory.bag, memory.met = Tally:new(), {}, {}
        memory.itself, memory.same_bag = memory, memory.bag
        world.memory.visitors = world.memory.visitors or {}
        table.insert(world.memory.visitors, npc)
        npc:after(1.1, "call_for_help")
      end,
      update = function(npc)
        local memory = npc.memory
        local tally = memory.tally
        add_floats(tally, math.random())
        add_tables(tally, memory.same_bag)
        for _, other in ipairs(world.memory.visitors) do
          memory.met[other] = world.tick
        end
        for other, tick in pairs(memory.met) do
          tally:add(other == npc and "me" or "other", tick)
        end
        npc:go_to({ 48 + tally.hash % 290, 144 })
        npc:emit("tally", { hash = tally:describe() })
      end,
      on = {
        call_for_help = function(npc)
          npc.memory.motto = require("latecomer").params
          world:spawn({ at = { npc.x, npc.y }, behaviour = "latecomer" })
        end,
      },
    },
  },
}
