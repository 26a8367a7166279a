-- Runs by path to somewhere farther from an enemy.

local kind, param, when = require("npcsim.kind"), require("npcsim.param"), require("npcsim.when")
local resume, wary = require("npcsim.resume"), require("npcsim.wary")

-- A condition holds on up to 1.1 times its distance, so it aims a little farther than that.
local OVERSHOOT = 1.25
local CALM_DOWN = 2 -- seconds with no enemy in sight

---@param npc npcsim.Npc
local function run(npc)
  local params = npc.params
  npc:flee_from(
    wary.choose(npc, params.enemy, params.flee_distance),
    { distance = params.flee_distance * OVERSHOOT, speed = params.flee_speed }
  )
end

---@type npcsim.State
return {
  params = {
    enemy = "player",
    timid = kind.flag(false),
    flee_below_health = kind.amount(0),
    flee_distance = kind.amount(160),
    flee_speed = kind.amount(180),
  },
  applies = when.all(
    when.any(when.param("timid"), when.health_below(param.flee_below_health)),
    wary.notices(param.enemy, param.flee_distance, CALM_DOWN)
  ),
  enter = run,
  update = wary.on_new_threat(param.enemy, param.flee_distance, run),
  on = resume.after_inputs(run),
}
