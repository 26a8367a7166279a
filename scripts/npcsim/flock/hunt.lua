-- What a flock does about a target: travel to it, engage it, and search when it is lost.

local kind, tactics = require("npcsim.kind"), require("npcsim.flock.tactics")

local hunt = {}

local FRESH = 0.5 -- seconds for which a sighting counts as seeing
local HALTING_GAP = 3 -- radii, and a cell besides, by which a herd may stop short of a body
local BREAK_OFF = 2 -- times the engage distance, so that it does not flicker between two states

---@param flock npcsim.Flock
---@return boolean
function hunt.has_no_members(flock)
  return flock.size == 0
end

---Looks through every member's eyes, unless it has a `target` that it always knows of.
---@param flock npcsim.Flock
---@return boolean
function hunt.finds_target(flock)
  local params = flock.params
  if params.target then
    flock:set_target(params.target)
  elseif params.enemy then
    flock:look_for(params.enemy, params.sight)
  end
  if flock.target_age > FRESH then
    return false
  end
  flock.scratch.lost = nil
  return true
end

---@param flock npcsim.Flock
---@return boolean
function hunt.is_close(flock)
  local radius = tactics.widest(flock)
  local gap = math.max(flock.params.engage_distance, HALTING_GAP * radius + world.cell_size)
  local reach = gap + flock.target.radius + radius
  if flock.state == "engage" then
    return flock.distance < BREAK_OFF * reach
  end
  -- Out of view, the distance is to where the target was, which says nothing of where it is.
  local is_measured = flock.target_age == 0 and flock.progress ~= "starting"
  return flock.state == "travel" and is_measured and flock.distance < reach
end

---It knows where the target is, or has yet to look where it last was.
---@param flock npcsim.Flock
---@return boolean
function hunt.has_lead(flock)
  return flock.target ~= nil and not flock.scratch.lost
end

---@param flock npcsim.Flock
---@return boolean
function hunt.has_lost_target(flock)
  return flock.target ~= nil
end

---@param flock npcsim.Flock
local function travel(flock)
  local is_seen = flock.target_age <= FRESH
  local progress = flock:travel(flock.target_at, {
    flank = flock.params.clever,
    gather = true,
    breachers = tactics.breachers(flock),
  })
  tactics.clear_obstacles(flock)
  if is_seen then
    tactics.attack(flock)
  elseif progress == "complete" or flock.distance < world.cell_size then
    flock.scratch.lost = true
  end
end

---Heads for the target, or for where it was last seen. Those who can attack from afar do so.
---@type npcsim.State
hunt.travel = {
  params = {
    target = false,
    enemy = "player",
    sight = kind.amount(240),
    clever = kind.flag(false),
    patience = kind.amount(8),
    attack_interval = kind.amount(1),
  },
  enter = travel,
  update = travel,
}

---@param flock npcsim.Flock
local function engage(flock)
  local is_in_view = flock.target_age == 0
  flock:surround(is_in_view and flock.target or assert(flock.target_at), {
    radius = not is_in_view and flock.target.radius + 1.5 * flock.leader.radius or nil,
    flank = flock.params.clever,
    breachers = tactics.breachers(flock),
  })
  tactics.clear_obstacles(flock)
  tactics.attack(flock)
end

---Surrounds the target, and orders attacks.
---@type npcsim.State
hunt.engage = {
  params = { engage_distance = kind.amount(64) },
  enter = engage,
  update = engage,
}

---@param flock npcsim.Flock
local function search(flock)
  local progress = flock:search(flock.target_at, { radius = flock.params.search_radius })
  if progress == "complete" or flock.state_time > flock.params.give_up_after then
    flock:set_target(nil)
    flock:emit("gave_up")
  end
end

---Spreads out from where the target was last seen, and then forgets it.
---@type npcsim.State
hunt.search = {
  params = { search_radius = kind.amount(320), give_up_after = kind.amount(12) },
  enter = search,
  update = search,
}

return hunt
