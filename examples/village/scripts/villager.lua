-- By day, sees to the greatest need, or strolls and stops to talk. By night, sleeps at home.

local npcsim = require("npcsim")
local tree, step, when, kind = npcsim.tree, npcsim.step, npcsim.when, npcsim.kind
local meter, param, memory = npcsim.meter, npcsim.param, npcsim.memory

---@param need string
---@return npcsim.Step
local function satisfy(need)
  return function(npc)
    npc.meters[need] = 0
  end
end

---@param npc npcsim.Npc
local function wander(npc)
  npc:go_to(npc:random_place("green") or npc.post, { speed = 70 })
end

---Claims both talkers, so that no third can greet either.
---@param npc npcsim.Npc
---@return boolean
local function greet(npc)
  local _, other = npc:sees({ tag = "villager" }, 80)
  if not other or not other:in_state("day") or other.meters.hunger >= 0.5 then
    return false
  elseif not (npc:claim(npc) and npc:claim(other)) then
    return false
  end
  npc.memory.partner = other
  npc:send(other, "hello", { from = npc })
  return true
end

---@param npc npcsim.Npc
---@param hello { from: npcsim.Npc }
---@return string
local function answer(npc, hello)
  npc.memory.partner = hello.from
  return "listen"
end

---@param npc npcsim.Npc
local function go_to_bed(npc)
  npc:go_to(npc:claim(npc.params.bed) or npc.post)
end

local talk = { step.face(memory.partner), step.wait(3), satisfy("loneliness"), step.emit("talked") }
local lonely = when.all(when.above(meter.loneliness, 0.5), when.is_in("green"))

local buy = { step.walk("shop/entrance"), step.use("counter", 2, { queue = true }) }
local eat = { step.walk("inn/entrance"), step.use("chair", 3, { queue = true }) }
local dine = { buy, step.emit("bought"), eat, satisfy("hunger"), step.emit("ate") }
local rest = { step.use("chair", 5), satisfy("tiredness"), step.emit("rested") }
local stroll =
  { wander, tree.selector({ { lonely, greet, tree.named("talk", talk) }, step.wait(2) }) }

---@type npcsim.Behaviour
return {
  params = { bed = kind.place(), hunger = 0, tiredness = 0, loneliness = 0 },
  meters = {
    hunger = { start = param.hunger, rate = 0.016 },
    tiredness = { start = param.tiredness, rate = 0.01 },
    loneliness = { start = param.loneliness, rate = 0.03 },
  },
  initial = "day",
  states = {
    day = {
      on = { hello = answer },
      tree = tree.loop(tree.utility({
        { meter.hunger, tree.named("dine", dine) },
        { meter.tiredness, tree.named("rest", rest) },
        { 0.5, tree.named("stroll", stroll) },
      })),
    },
    listen = { steps = talk },
    night = {
      enter = go_to_bed,
      initial = "homeward",
      states = { homeward = {}, asleep = { meters = { tiredness = { rate = -0.05 } } } },
    },
  },
  transitions = {
    { to = "night", on = "dusk" },
    { from = "night", to = "day", on = "dawn" },
    { from = "homeward", to = "asleep", on = "arrived" },
    { from = "listen", to = "day", on = "done" },
  },
}
