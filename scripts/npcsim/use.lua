-- `step.use`: claims a place, walks there, stays and lets it go.

local operand, tree = require("npcsim.operand"), require("npcsim.tree")

local OPTIONS = { capacity = true, queue = true, reach = true, speed = true }

---@param place any
---@return boolean
local function may_be_body(place)
  return type(place) == "userdata" or (type(place) == "string" and world:get(place) ~= nil)
end

---@param step table The other steps.
---@param ready_made function Makes a step whose errors are blamed on the line that wrote it.
---@return function use
return function(step, ready_made)
  ---@param npc npcsim.Npc
  ---@param place any
  ---@param options npcsim.ClaimOptions
  ---@return any
  local function take(npc, place, options)
    place, options = operand.value(npc, place), operand.options(npc, options)
    if place and npc:claim(place, options) then
      return true
    elseif not (options.queue and pcall(world.point, world, place)) then
      return false
    end
    -- A body may leave the world before the turn comes, and then there is no event.
    return may_be_body(place) and "running" or step.await("claimed")
  end

  ---@param npc npcsim.Npc
  ---@param place any
  ---@param options npcsim.WalkOptions
  ---@return boolean
  local function approach(npc, place, options)
    local seat = npc:claim(operand.value(npc, place))
    if seat then
      npc:go_to(seat, operand.options(npc, options))
    end
    return seat ~= nil
  end

  ---The claim ends with the sequence, however that ends.
  ---@param place npcsim.Where|npcsim.Operand
  ---@param seconds npcsim.Amount
  ---@param options npcsim.UseOptions?
  ---@return npcsim.Node
  return function(place, seconds, options)
    if place == nil or seconds == nil or type(options or {}) ~= "table" then
      error("step.use: expected a place, a number of seconds and maybe a table of options", 2)
    end
    options = options or {}
    for key in pairs(options) do
      if not OPTIONS[key] then
        error(("step.use: `%s` is not capacity, queue, reach or speed"):format(key), 2)
      end
    end
    local claim = { capacity = options.capacity, queue = options.queue, line = options.queue }
    local parts = {
      ready_made("claim", take, place, claim),
      ready_made("use", approach, place, { speed = options.speed, reach = options.reach }),
      step.wait(seconds),
    }
    for _, part in ipairs(parts) do
      part.part_of = "use"
    end
    return tree.sequence(parts)
  end
end
