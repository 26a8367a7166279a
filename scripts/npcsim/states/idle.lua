-- Holds its post, and returns to it.

local leash, when = require("npcsim.leash"), require("npcsim.when")

local AT_POST = 1 -- px
local RETRY = 2 -- seconds between tries at a post that is cut off, or too near the player

---@param npc npcsim.Npc
local function settle(npc)
  leash.untie(npc)
  npc.facing = npc.post_facing
end

---@param npc npcsim.Npc
local function try_later(npc)
  leash.untie(npc)
  npc:after(RETRY, "idle_retry")
end

---@param npc npcsim.Npc
local function go_home(npc)
  npc:cancel("idle_retry")
  if npc:distance_to(npc.post) <= AT_POST then
    settle(npc)
    return
  end
  -- Walking back to the player whom it has just left would only send it away again.
  local player, wary = world:get("player"), npc.scratch.wary_within
  if player and wary and player:distance_to(npc.post) < wary and player:sees(npc.post) then
    try_later(npc)
  else
    npc.scratch.wary_within = nil
    npc:go_to(npc.post)
  end
end

---@type npcsim.State
return {
  params = { leash = leash.length },
  applies = when.all(),
  enter = go_home,
  on = {
    arrived = settle,
    blocked = try_later,
    unreachable = try_later,
    idle_retry = go_home,
    post_moved = go_home,
  },
}
