-- Weighs five needs at every thought, in plain Lua with no tree or meter, and walks off when the
-- greatest changes.

local GROWTH = { hunger = 0.02, rest = 0.011, fun = 0.017, social = 0.013, work = 0.008 }

---@param npc npcsim.Npc
local function wake(npc)
  npc.memory.needs = {}
  for need in pairs(GROWTH) do
    npc.memory.needs[need] = math.random()
  end
end

---@param npc npcsim.Npc
---@param seconds number
local function weigh(npc, seconds)
  local levels, ranking = npc.memory.needs, {}
  for need, growth in pairs(GROWTH) do
    levels[need] = math.min(1, levels[need] + growth * seconds)
    table.insert(ranking, { need = need, urge = levels[need] ^ 2 })
  end
  table.sort(ranking, function(first, second)
    return first.urge > second.urge
  end)
  if ranking[1].need ~= npc.memory.errand then
    npc.memory.errand = ranking[1].need
    npc:go_to(npc:random_place())
  end
end

---@param npc npcsim.Npc
local function satisfy(npc)
  npc.memory.needs[npc.memory.errand] = 0
end

---@type npcsim.Behaviour
return { states = { live = { enter = wake, update = weigh, on = { arrived = satisfy } } } }
