-- Backs off, still facing the nearest player.

local kind, param = require("npcsim.kind"), require("npcsim.param")
local resume, wary = require("npcsim.resume"), require("npcsim.wary")

-- A condition holds on up to 1.1 times its distance, so it aims a little farther than that.
local OVERSHOOT = 1.2

---@param npc npcsim.Npc
local function back_off(npc)
  local params = npc.params
  local player = wary.choose(npc, "player", params.personal_space)
  npc:face(player)
  npc:keep_away(player, {
    distance = params.personal_space * OVERSHOOT,
    speed = params.back_away_speed,
  })
end

---@type npcsim.State
return {
  params = { personal_space = kind.amount(0), back_away_speed = kind.amount(30) },
  applies = wary.notices("player", param.personal_space),
  enter = back_off,
  update = wary.on_new_threat("player", param.personal_space, back_off),
  on = resume.after_inputs(back_off),
}
