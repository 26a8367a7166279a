-- Walks its waypoints, or roams an area, and dwells at each stop.

local kind, leash = require("npcsim.kind"), require("npcsim.leash")
local route, wary, when = require("npcsim.route"), require("npcsim.wary"), require("npcsim.when")

local RETRY = 1 -- seconds after a walk that failed or was stopped; a walled-in NPC searches rarely

---@param npc npcsim.Npc
local function set_off(npc)
  npc:cancel("patrol_on")
  if leash.walk_back(npc) then
    return
  end
  local place
  if npc.waypoint_count > 0 then
    -- With its route over, it keeps to the last waypoint.
    place = npc:waypoint(route.current(npc) or npc.waypoint_count)
  else
    place = npc:random_place(npc.params.roam)
  end
  if place and not wary.bars(npc, place) then
    npc:go_to(place, { speed = npc.params.patrol_speed })
  else
    npc:after(RETRY, "patrol_on")
  end
end

---An input may have sent it somewhere during its pause.
---@param npc npcsim.Npc
local function go_on(npc)
  if not npc.order then
    set_off(npc)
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
local function pause(npc)
  npc:cancel("patrol_on")
  npc:after(math.max(npc.params.dwell, RETRY), "patrol_on")
end

---@param npc npcsim.Npc
---@param changed table<string, any>
local function rethink(npc, changed)
  local new_route = changed.waypoints or changed.waypoint_mode
  wary.forget(npc)
  if new_route then
    route.restart(npc)
  end
  if new_route or changed.roam or (changed.patrol_speed and npc.order == "go_to") then
    set_off(npc)
  end
end

---@type npcsim.State
return {
  params = {
    patrol = kind.flag(true),
    waypoints = kind.route(),
    roam = kind.ground(),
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
    stopped = pause,
    patrol_on = go_on,
    params_changed = rethink,
  },
}
