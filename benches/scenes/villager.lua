-- Greets the player, and otherwise sees to the greatest of five needs. `trees/peer.rs` has the same tree.

local npcsim = require("npcsim")
local tree, step, when = npcsim.tree, npcsim.step, npcsim.when

-- Each need's name, its rate, and the seconds that it takes.
local NEEDS = {
  { "hunger", 0.02, 3 },
  { "rest", 0.011, 5.5 },
  { "fun", 0.017, 2.75 },
  { "company", 0.013, 4 },
  { "work", 0.008, 6.5 },
}

---@param npc npcsim.Npc
local function wake(npc)
  for _, need in ipairs(NEEDS) do
    npc.meters[need[1]] = math.random()
  end
end

---@param npc npcsim.Npc
local function set_off(npc)
  npc:go_to(npc:random_place() or npc.post)
end

---@param walk npcsim.Node?
---@return npcsim.State
local function living(walk)
  local choices = {}
  for index, need in ipairs(NEEDS) do
    local name, seconds = need[1], need[3]
    local function satisfy(npc)
      npc.meters[name] = 0
    end
    local steps = { step.wait(seconds), satisfy }
    choices[index] = { npcsim.meter[name], walk and { walk, steps } or steps }
  end
  local greet = tree.guard(when.near("player", 64), step.wait(2))
  return { enter = wake, tree = tree.loop(tree.selector({ greet, tree.utility(choices) })) }
end

local meters = {}
for _, need in ipairs(NEEDS) do
  meters[need[1]] = { rate = need[2] }
end

---@type npcsim.Behaviour
return {
  params = { walks = true },
  meters = meters,
  initial = "standing",
  states = { standing = living(), walking = living(set_off) },
  transitions = { { to = "walking", when = npcsim.param.walks } },
}
