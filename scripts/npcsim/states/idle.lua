-- Holds its post, and returns to it.

local leash, wary, when = require("npcsim.leash"), require("npcsim.wary"), require("npcsim.when")

local AT_POST = 1 -- px
local RETRY = 2 -- seconds between tries at a post that is cut off, or too near the player

---@param npc npcsim.Npc
local function settle(npc)
  leash.untie(npc)
  npc.facing = npc.post_facing
end

---@param npc npcsim.Npc
local function try_later(npc)
  npc:cancel("idle_retry")
  npc:after(RETRY, "idle_retry")
end

---@param npc npcsim.Npc
local function give_up(npc)
  leash.walk_ended(npc)
  try_later(npc)
end

---@param npc npcsim.Npc
local function go_home(npc)
  npc:cancel("idle_retry")
  local post = npc.post
  if npc:distance_to(post) <= AT_POST then
    settle(npc)
  elseif wary.bars(npc, post) then
    give_up(npc)
  else
    leash.keep(npc)
    npc:go_to(post)
  end
end

---@param npc npcsim.Npc
local function retry(npc)
  if not npc.order then
    go_home(npc)
  end
end

---@type npcsim.State
return {
  params = { leash = leash.length },
  applies = when.all(),
  enter = go_home,
  on = {
    arrived = settle,
    blocked = give_up,
    unreachable = give_up,
    stopped = try_later,
    idle_retry = retry,
    displaced = go_home,
    params_changed = function(npc)
      wary.forget(npc)
    end,
  },
}
