-- Follows an enemy until touching. On losing sight, goes to where it last saw them.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local param, when = require("npcsim.param"), require("npcsim.when")
local only_when = require("npcsim.only_when")

local is_off_target = when.none(when.attending(param.enemy, param.chase_distance))

---@param npc npcsim.Npc
local function pursue(npc)
  local params = npc.params
  local seen = npc:choose(params.enemy, params.chase_distance)
  if leash.pulled(npc) then
    leash.walk_back(npc)
    return
  end
  leash.tie(npc)
  local unseen = seen and 0 or npc:unseen_for(params.enemy)
  if unseen > 0 and unseen <= npc.state_time then
    local seen_at = npc:last_seen(params.enemy) --[[@as npcsim.Point]]
    npc:go_to(seen_at, { speed = params.chase_speed })
  else
    npc:follow(seen or params.enemy, { speed = params.chase_speed })
  end
end

---@param npc npcsim.Npc
local function give_up_return(npc)
  leash.walk_ended(npc)
end

---@type npcsim.State
return {
  params = {
    enemy = "player",
    hostile = kind.flag(false),
    influence = 0,
    hostile_below = -50,
    chase_distance = kind.amount(160),
    chase_speed = kind.amount(145),
    sight_angle = kind.amount(360),
    give_up_after = kind.amount(3),
    leash = leash.length,
  },
  applies = when.all(
    when.any(when.param("hostile"), when.below(param.influence, param.hostile_below)),
    when.any(
      when.sees(param.enemy, param.chase_distance, param.sight_angle),
      when.all(
        when.staying(),
        when.none(when.unseen_for(param.enemy, param.give_up_after, param.chase_distance))
      )
    ),
    leash.slack
  ),
  enter = pursue,
  update = only_when(when.any(param.leash, is_off_target), pursue),
  exit = leash.drop,
  on = { params_changed = pursue, blocked = give_up_return, unreachable = give_up_return },
}
