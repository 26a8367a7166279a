-- Runs by path to somewhere farther from the player.

local kind, param, when = require("npcsim.kind"), require("npcsim.param"), require("npcsim.when")
local resume, wary = require("npcsim.resume"), require("npcsim.wary")

-- A condition holds on up to 1.1 times its distance, so it aims a little farther than that.
local OVERSHOOT = 1.25
local CALM_DOWN = 2 -- seconds out of the player's sight

---@param npc npcsim.Npc
local function run(npc)
  local params = npc.params
  wary.within(npc, params.flee_distance)
  npc:flee_from(
    "player",
    { distance = params.flee_distance * OVERSHOOT, speed = params.flee_speed }
  )
end

---@type npcsim.State
return {
  params = {
    timid = kind.flag(false),
    flee_below_health = kind.amount(0),
    flee_distance = kind.amount(160),
    flee_speed = kind.amount(180),
  },
  applies = when.all(
    when.any(when.param("timid"), when.health_below(param.flee_below_health)),
    when.any(
      when.sees("player", param.flee_distance),
      when.all(
        when.staying(),
        when.near("player", param.flee_distance),
        when.none(when.unseen_for("player", CALM_DOWN, param.flee_distance))
      )
    )
  ),
  enter = run,
  on = resume.after_inputs(run),
}
