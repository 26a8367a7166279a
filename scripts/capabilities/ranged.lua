-- Shoots the target from a distance: in a fight, or through a chokepoint before the flock rushes it.

local RANGE = 256 -- px
local DAMAGE = 10
local AIM, RELOAD = 0.4, 0.8 -- seconds before the shot, and after it

---@type npcsim.Capability
return {
  check = function(npc, situation)
    if situation.kind ~= "wall" and situation.target and npc:sees(situation.target, RANGE) then
      return DAMAGE
    end
  end,

  act = function(npc, situation)
    local target = situation.target
    if not (target and npc:sees(target, RANGE)) then
      return "complete"
    end
    npc:face(target)
    if npc.state_time >= AIM and not situation.fired then
      situation.fired = true
      npc:emit("shot", { target = target.id })
      npc:hurt(target, DAMAGE)
    end
    return npc.state_time >= AIM + RELOAD and "complete" or "running"
  end,
}
