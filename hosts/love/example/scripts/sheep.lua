-- Grazes, runs from the dog and its bark, and settles once it is in the pen. Edit it and press F5.

local npcsim = require("npcsim")
local step = npcsim.step

---@param npc npcsim.Npc
---@return boolean
local function is_penned(npc)
  return npc:is_in("p")
end

---@param npc npcsim.Npc
---@return boolean
local function is_near_the_dog(npc)
  return npc:distance_to("player") < 64
end

---@param npc npcsim.Npc
local function run_from_the_dog(npc)
  local dog = assert(world:get("player"))
  npc:move(math.deg(math.atan(npc.y - dog.y, npc.x - dog.x)), { speed = game.panic() })
end

---@param npc npcsim.Npc
local function amble(npc)
  npc:move(math.random(360), { speed = 12 })
end

---@type npcsim.Behaviour
return {
  initial = "graze",
  states = {
    graze = { steps = { amble, step.wait(2) } },
    bolt = { steps = { run_from_the_dog, step.wait(0.5) } },
    settle = { steps = { step.emit("penned"), step.walk("p") } },
  },
  transitions = {
    { from = { "graze", "bolt" }, to = "settle", when = is_penned },
    { from = "graze", to = "bolt", when = is_near_the_dog },
    { from = "graze", to = "bolt", on = "heard" },
    { from = { "graze", "bolt" }, to = "graze", on = "done", restart = true },
  },
}
