-- The director: counts the hours, and tells the villagers of dawn and dusk.

local npcsim = require("npcsim")
local tree, step, param = npcsim.tree, npcsim.step, npcsim.param

local BELLS = { [6] = "dawn", [21] = "dusk" }

---@param clock npcsim.Npc
local function wind(clock)
  world.memory.hour = clock.params.first_hour
end

---@param clock npcsim.Npc
local function strike(clock)
  world.memory.hour = (world.memory.hour + 1) % 24
  local bell = BELLS[world.memory.hour]
  if bell then
    clock:emit(bell)
    clock:send({ tag = "villager" }, bell)
  end
end

---@type npcsim.Behaviour
return {
  params = { first_hour = 6, seconds_per_hour = 4 },
  states = {
    run = { enter = wind, tree = tree.loop({ step.wait(param.seconds_per_hour), strike }) },
  },
}
