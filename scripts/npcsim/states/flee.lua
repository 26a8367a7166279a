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
    when.any(
      when.sees(param.enemy, param.flee_distance),
      when.all(
        when.staying(),
        when.near(param.enemy, param.flee_distance),
        when.none(when.unseen_for(param.enemy, CALM_DOWN, param.flee_distance))
      )
    )
  ),
  enter = run,
  update = function(npc)
    if wary.has_changed(npc, npc.params.enemy) then
      run(npc)
    end
  end,
  on = resume.after_inputs(run),
}
