-- Backs away from whoever comes near, and otherwise aims and shoots.
local npcsim, combat = require("npcsim"), require("combat")
local tree, step, when = npcsim.tree, npcsim.step, npcsim.when

---@param npc npcsim.Npc
local function take_position(npc)
  local enemy = npc.params.enemy
  npc:go_to(npc:find_spot({ away_from = enemy, in_sight_of = enemy }) or npc.post)
end

---@param npc npcsim.Npc
local function shoot(npc)
  world:spawn({
    behaviour = "arrow",
    facing = npc.angle,
    radius = 2,
    solid = false,
    passes = npc.tags,
    terrain = { pit = 0 },
  })
end

local volley = { step.face(npcsim.memory.foe), step.wait(0.5), shoot, combat.recover }
local round = tree.selector({
  tree.named("back off", tree.guard(when.near(npcsim.param.enemy, 96), take_position)),
  { combat.pick_foe, tree.named("shoot", volley) },
  { take_position, step.wait(0.5) },
})

return npcsim.extend("fighter", { states = { fight = { tree = tree.loop(round) } } })
