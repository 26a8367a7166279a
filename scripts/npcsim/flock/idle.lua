-- What a flock does with no target: seek one, patrol, or rest.

local kind, route, when = require("npcsim.kind"), require("npcsim.route"), require("npcsim.when")

local idle = {}

---Travels to one random place of an area after another.
---@param flock npcsim.Flock
---@param area npcsim.Place|boolean
---@param options npcsim.TravelOptions
---@return boolean arrived
local function roam(flock, area, options)
  local scratch = flock.scratch
  scratch.roaming_to = scratch.roaming_to or flock.leader:random_place(area)
  if scratch.roaming_to and flock:travel(scratch.roaming_to, options) == "complete" then
    scratch.roaming_to = nil
  end
  return scratch.roaming_to == nil
end

---@param flock npcsim.Flock
local function seek(flock)
  roam(flock, flock.params.roam or true, {})
end

---Combs its `roam` area, or the whole map, for an enemy.
---@type npcsim.State
idle.seek = {
  params = { aggressive = kind.flag(false), roam = kind.ground() },
  applies = when.param("aggressive"),
  update = seek,
}

---@param flock npcsim.Flock
local function patrol(flock)
  local params, scratch = flock.params, flock.scratch
  local options = { formation = params.formation, speed = params.patrol_speed }
  if world.time < (scratch.dwell_until or 0) then
    return
  elseif flock.waypoint_count == 0 then
    scratch.dwell_until = roam(flock, params.roam, options) and world.time + params.dwell or nil
    return
  end
  local index = route.current(flock)
  local waypoint = flock:waypoint(index or flock.waypoint_count)
  ---@cast waypoint -nil
  if flock:travel(waypoint, options) == "complete" and index then
    if flock.distance < math.huge then
      flock:emit("waypoint", { index = index })
    end
    scratch.dwell_until = world.time + (waypoint.dwell or params.dwell)
    route.advance(flock)
  end
end

---Walks its waypoints in formation, or roams an area.
---@type npcsim.State
idle.patrol = {
  params = {
    waypoints = kind.route(),
    waypoint_mode = kind.choice("sequential", "random", "ping_pong", "once"),
    formation = kind.choice("herd", "line", "column", "wedge"),
    patrol_speed = kind.amount(),
    dwell = kind.amount(0),
    roam = kind.ground(),
  },
  applies = when.any(when.param("waypoints"), when.param("roam")),
  update = patrol,
  on = {
    ---@param flock npcsim.Flock
    ---@param changed table<string, any>
    params_changed = function(flock, changed)
      if changed.waypoints or changed.roam then
        route.restart(flock)
        flock.scratch.roaming_to = nil
      end
    end,
  },
}

---Stands, after coming together again if a search has scattered it.
---@type npcsim.State
idle.rest = {
  ---@param flock npcsim.Flock
  enter = function(flock)
    if flock.previous_state == "search" then
      flock:travel(flock.leader.position)
    end
  end,
}

return idle
