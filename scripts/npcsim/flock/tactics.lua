-- How a flock uses what its members can do. It knows no capability by name: it describes a
-- situation, asks each capability's `check` how much it would help, and orders the best.

local tactics = {}

local CANDIDATES = 32 -- the most holders of one capability that are asked, nearest first
local SAPPING_RANGE = 256 -- px from a wall at which somebody is sent ahead to open it
local STRIKE_REACH = 8 -- px of air, beyond its own radius, across which a member can strike

---The members who could help, the most helpful first.
---@param flock npcsim.Flock
---@param situation npcsim.Situation
---@param busy_too boolean? Also ask those who are carrying out an order.
---@return npcsim.Offer[]
function tactics.offers(flock, situation, busy_too)
  local offers = {}
  for _, name in ipairs(flock.capabilities) do
    local capability, asked = require("capabilities." .. name), 0
    for _, member in ipairs(flock:holders(name, situation.at)) do
      if busy_too or member.order == "flock" then
        local help = capability.check(member, situation)
        if help and help > 0 then
          offers[#offers + 1] = { member = member, capability = name, help = help, place = #offers }
        end
        asked = asked + 1
        if asked == CANDIDATES then
          break
        end
      end
    end
  end
  table.sort(offers, function(a, b)
    return a.help > b.help or (a.help == b.help and a.place < b.place)
  end)
  return offers
end

---@param flock npcsim.Flock
---@param offer npcsim.Offer
---@param situation npcsim.Situation
function tactics.order(flock, offer, situation)
  flock:send(offer.member, "order", { capability = offer.capability, situation = situation })
end

---Those who could open a wall. While there are any, the flock's routes may lead through walls.
---@param flock npcsim.Flock
---@return npcsim.Npc[]
function tactics.breachers(flock)
  local members = {}
  for index, offer in ipairs(tactics.offers(flock, { kind = "wall" }, true)) do
    members[index] = offer.member
  end
  return members
end

---Puts the best member to work on an obstacle: once at a chokepoint, and until it opens otherwise.
---@param flock npcsim.Flock
---@param obstacle npcsim.Obstacle
---@return boolean busy Whether somebody is at it.
local function work_on(flock, obstacle)
  local jobs = flock.scratch.jobs or {}
  flock.scratch.jobs = jobs
  local job, at = jobs[obstacle.party], obstacle.at
  if job and job.at[1] == at[1] and job.at[2] == at[2] and job.kind == obstacle.kind then
    local is_busy = job.member.exists and job.member.order ~= "flock"
    if is_busy or (obstacle.kind == "chokepoint" and obstacle.waited >= job.waited) then
      return is_busy
    end
  end
  obstacle.target = flock.target
  local offer = tactics.offers(flock, obstacle)[1]
  if offer then
    tactics.order(flock, offer, obstacle)
    jobs[obstacle.party] =
      { at = at, kind = obstacle.kind, member = offer.member, waited = obstacle.waited }
  end
  return offer ~= nil
end

---Has walls opened, and sends each party through its chokepoint when it is gathered, its members
---have done what they can, and the other parties are as near the target.
---@param flock npcsim.Flock
function tactics.clear_obstacles(flock)
  for _, obstacle in ipairs(flock:obstacles()) do
    if obstacle.kind ~= "chokepoint" then
      if obstacle.distance < SAPPING_RANGE and world:tile(obstacle.at).solid then
        work_on(flock, obstacle)
      end
    elseif
      obstacle.waited > flock.params.patience
      or (obstacle.gathered and not work_on(flock, obstacle) and not obstacle.early)
    then
      flock:rush(obstacle.party)
      flock:emit("rushed", { at = obstacle.at })
    end
  end
end

---The radius of its widest member, measured again when its size or its leader changes.
---@param flock npcsim.Flock
---@return number
function tactics.widest(flock)
  local known = flock.scratch.widest
  if not (known and known.size == flock.size and known.leader == flock.leader) then
    known = { size = flock.size, leader = flock.leader, radius = 0 }
    for _, member in ipairs(flock:members()) do
      known.radius = math.max(known.radius, member.radius)
    end
    flock.scratch.widest = known
  end
  return known.radius
end

---Orders everybody who can use a capability on the target to do so, and those beside it to strike.
---@param flock npcsim.Flock
function tactics.attack(flock)
  local target, scratch = flock.target, flock.scratch
  local situation, ordered = { kind = "target", target = target, at = flock.target_at }, {}
  for _, offer in ipairs(tactics.offers(flock, situation)) do
    if not ordered[offer.member] then
      ordered[offer.member] = true
      tactics.order(flock, offer, situation)
    end
  end
  if not target or world.time < (scratch.next_strike or 0) then
    return
  end
  local reach = target.radius + STRIKE_REACH
  for _, body in ipairs(target:nearby(reach + 2 * tactics.widest(flock))) do
    local is_free = body.flock == flock and not ordered[body]
    if is_free and body:distance_to(target) <= reach + 2 * body.radius then
      flock:send(body, "strike", { target = target })
      scratch.next_strike = world.time + flock.params.attack_interval
    end
  end
end

return tactics
