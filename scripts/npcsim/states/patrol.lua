-- Walks its waypoints, or roams an area, and dwells at each stop.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local route, when = require("npcsim.route"), require("npcsim.when")

local RETRY = 1 -- seconds after a walk that failed, so that a walled-in NPC searches rarely

---@param npc npcsim.Npc
local function set_off(npc)
  npc:cancel("patrol_on")
  if leash.walk_back(npc) then
    return
  end
  local options = { speed = npc.params.patrol_speed }
  if npc.waypoint_count > 0 then
    -- With its route over, it keeps to the last waypoint.
    npc:go_to(npc:waypoint(route.current(npc) or npc.waypoint_count), options)
    return
  end
  local place = npc:random_place(npc.params.roam)
  if place then
    npc:go_to(place, options)
  else
    npc:after(RETRY, "patrol_on")
  end
end

---@param npc npcsim.Npc
---@param walk npcsim.WalkEnd
local function arrived(npc, walk)
  local dwell = npc.params.dwell
  if not leash.walk_ended(npc) and not walk.input and npc.waypoint_count > 0 then
    local index = route.current(npc)
    if index then
      npc:emit("waypoint", { index = index })
      dwell = npc:waypoint(index).dwell or dwell
      route.advance(npc)
    end
    if not route.current(npc) then
      return
    end
  end
  if dwell > 0 then
    npc:after(dwell, "patrol_on")
  else
    set_off(npc)
  end
end

---@param npc npcsim.Npc
local function skip(npc)
  if not leash.walk_ended(npc) and npc.waypoint_count > 1 then
    route.advance(npc)
  end
  npc:after(RETRY, "patrol_on")
end

---@param npc npcsim.Npc
---@param changed table<string, any>
local function rethink(npc, changed)
  if changed.waypoints then
    route.restart(npc)
  end
  if changed.waypoints or changed.roam or (changed.patrol_speed and npc.order == "go_to") then
    set_off(npc)
  end
end

---@type npcsim.State
return {
  params = {
    patrol = kind.flag(true),
    waypoints = kind.route(),
    roam = kind.area(),
    waypoint_mode = kind.choice("sequential", "random", "ping_pong", "once"),
    patrol_speed = kind.amount(),
    dwell = kind.amount(0),
    leash = leash.length,
  },
  applies = when.all(when.param("patrol"), when.any(when.param("waypoints"), when.param("roam"))),
  enter = set_off,
  on = {
    arrived = arrived,
    blocked = skip,
    unreachable = skip,
    patrol_on = set_off,
    params_changed = rethink,
  },
}
