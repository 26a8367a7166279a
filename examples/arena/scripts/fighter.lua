-- Waits for a turn, closes in, winds up and strikes. A blow that it takes spoils its own.
local npcsim, combat = require("npcsim"), require("combat")
local tree, step, when, foe = npcsim.tree, npcsim.step, npcsim.when, npcsim.memory.foe

---@param npc npcsim.Npc
---@return boolean granted
local function take_turn(npc)
  return npc:claim(npc.memory.foe, { capacity = 2 }) ~= nil
end

---@param npc npcsim.Npc
---@return number seconds
local function stand_by(npc)
  npc:follow(npc.memory.foe or npc.params.enemy, { reach = 72 })
  return 0.2
end

local close_in = tree.timeout(2, step.follow(foe, { reach = 24 }))
local wind_up = { step.face(foe), step.emit("wind_up"), step.wait(0.4) }
local blow = { wind_up, when.near(foe, 36), combat.strike, combat.recover }
local round = tree.selector({
  { combat.pick_foe, take_turn, tree.named("attack", { close_in, blow }) },
  tree.named("stand by", stand_by),
})

---@type npcsim.Behaviour
return {
  params = { enemy = { tag = "blue" }, damage = 10 },
  initial = "fight",
  on = { damaged = combat.knock_back },
  states = { fight = { tree = tree.loop(round) }, reel = {} },
  transitions = {
    { to = "reel", on = "damaged", restart = true },
    { from = "reel", to = "fight", when = when.after(0.3) },
  },
}
