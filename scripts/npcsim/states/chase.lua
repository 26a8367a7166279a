-- Follows the player until touching. On losing sight, goes to where it last saw them.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local param, when = require("npcsim.param"), require("npcsim.when")

---@param npc npcsim.Npc
local function pursue(npc)
  local params = npc.params
  local unseen = npc:unseen_for("player")
  if leash.pulled(npc) then
    leash.walk_back(npc)
    return
  end
  leash.tie(npc)
  if unseen > 0 and unseen <= npc.state_time and not npc:sees("player", params.chase_distance) then
    local seen_at = npc:last_seen("player") --[[@as npcsim.Point]]
    npc:go_to(seen_at, { speed = params.chase_speed })
  else
    npc:follow("player", { speed = params.chase_speed })
  end
end

---@param npc npcsim.Npc
local function give_up_return(npc)
  leash.walk_ended(npc)
end

---@type npcsim.State
return {
  params = {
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
      when.sees("player", param.chase_distance, param.sight_angle),
      when.all(
        when.staying(),
        when.none(when.unseen_for("player", param.give_up_after, param.chase_distance))
      )
    ),
    leash.slack
  ),
  enter = pursue,
  update = function(npc)
    local nothing_new = npc.order == "follow" and npc:unseen_for("player") == 0
    if not nothing_new or npc.params.leash > 0 then
      pursue(npc)
    end
  end,
  exit = leash.drop,
  on = { params_changed = pursue, blocked = give_up_return, unreachable = give_up_return },
}
