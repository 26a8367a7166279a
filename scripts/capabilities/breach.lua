-- Opens a breakable wall. A flock with a member who can do this plans routes through such walls.

local WORK = 1.5 -- seconds to break through
local GIVE_UP = 12 -- seconds, if it cannot get to the wall

---@type npcsim.Capability
return {
  check = function(npc, situation)
    if situation.kind == "wall" then
      -- The nearer, the better. While the flock is only planning, there is no wall yet.
      return 1 / (1 + (situation.at and npc:distance_to(situation.at) or 0))
    end
  end,

  act = function(npc, wall)
    if world:tile(wall.at).symbol ~= "%" or npc.state_time > GIVE_UP then
      return "complete"
    elseif npc:distance_to(wall.from) > 2 * npc.radius then
      npc:go_to(wall.from)
      return "running"
    end
    npc:face(wall.at)
    wall.opens_at = wall.opens_at or world.time + WORK
    if world.time < wall.opens_at then
      return "running"
    end
    world:set_tile(wall.at, ".")
    local reporter = npc.flock or npc
    reporter:emit("breached", { at = wall.at, by = npc.id })
    return "complete"
  end,
}
