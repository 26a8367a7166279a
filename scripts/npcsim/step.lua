-- Ready-made entries for a state's `steps`, and leaves for its `tree`. Each is a description that
-- is checked when it loads. A script can also call one: `step.walk("well")(npc)`.

local operand, site = require("npcsim.operand"), require("npcsim.site")
local when = require("npcsim.when")

local step = {}

local OWN_LINE = "^npcsim%.%a+%.lua:%d+: "

local Step = {
  ---@param self table
  ---@param npc npcsim.Npc
  ---@return any
  __call = function(self, npc)
    return self.run(npc)
  end,
}

---A step whose errors are blamed on the line that wrote it.
---@param name string
---@param action fun(npc: npcsim.Npc, first: any, second: any): any
---@param first any
---@param second any
---@return npcsim.Step
local function ready_made(name, action, first, second)
  local made = { step = name, ["$at"] = site(), first, second }
  -- It reads its line from `made`, so that moving the step does not count as editing it.
  function made.run(npc)
    local ok, result = pcall(action, npc, first, second)
    if not ok then
      error(made["$at"] .. tostring(result):gsub(OWN_LINE, ""), 0)
    end
    return result
  end
  return setmetatable(made, Step) --[[@as npcsim.Step]]
end

---@param npc npcsim.Npc
---@param place any
---@param options npcsim.WalkOptions?
local function walk(npc, place, options)
  npc:go_to(operand.value(npc, place), operand.options(npc, options))
end

---@param npc npcsim.Npc
---@param who any
---@param options npcsim.WalkOptions?
local function follow(npc, who, options)
  who = operand.value(npc, who)
  if who then
    npc:follow(who, operand.options(npc, options))
  else
    npc:stop()
  end
end

---@param npc npcsim.Npc
---@param condition npcsim.Test
---@return true|"running"
local function wait_until(npc, condition)
  return when.all(condition)(npc) or "running"
end

---@param npc npcsim.Npc
---@param target any
local function face(npc, target)
  npc:face(operand.value(npc, target))
end

---@param npc npcsim.Npc
---@param event string
---@param data any
local function emit(npc, event, data)
  npc:emit(event, data)
end

---Walks there. The next step follows when the walk ends.
---@param place npcsim.Where|npcsim.Operand
---@param options npcsim.StepOptions?
---@return npcsim.Step
function step.walk(place, options)
  return ready_made("walk", walk, place, options)
end

---Follows a body. The next step follows once it is touching or within `reach`, and the order stands.
---It fails if the body is gone, or there is no way to it.
---@param who npcsim.Subject
---@param options npcsim.StepOptions?
---@return npcsim.Step
function step.follow(who, options)
  return ready_made("follow", follow, who, options)
end

---Waits until a condition holds.
---@param condition npcsim.Test
---@return npcsim.Step
function step.wait_until(condition)
  return ready_made("wait_until", wait_until, condition)
end

---Waits.
---@param seconds npcsim.Amount
---@return npcsim.Step
function step.wait(seconds)
  return ready_made("wait", operand.value, seconds)
end

---Turns to a body, a place or a direction.
---@param target npcsim.Where|npcsim.Facing|npcsim.Operand
---@return npcsim.Step
function step.face(target)
  return ready_made("face", face, target)
end

---Emits an event.
---@param event string
---@param data any
---@return npcsim.Step
function step.emit(event, data)
  return ready_made("emit", emit, event, data)
end

---Waits until the NPC gets an event. A step of your own may also return it.
---@param event string
---@return npcsim.Step
function step.await(event)
  return ready_made("await", function()
    return step.await(event)
  end, event)
end

---Claims a place, walks there and stays. With `queue`, it waits in a line for its turn.
---@type fun(place: npcsim.Where|npcsim.Operand, seconds: npcsim.Amount, options: npcsim.UseOptions?): npcsim.Node
step.use = require("npcsim.use")(step, ready_made)

return step
