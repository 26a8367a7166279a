-- The default behaviour of a flock. With a target it travels and then engages. Without one it
-- searches where it lost it, seeks if it is aggressive, and otherwise idles.

local hunt, idle = require("npcsim.flock.hunt"), require("npcsim.flock.idle")
local npcsim = require("npcsim")
local kind, when = npcsim.kind, npcsim.when

local THINK_RATE = 6 -- thoughts a second

---@param flock npcsim.Flock
local function apply_params(flock)
  flock.think_rate = THINK_RATE
  flock:set_election_delay(flock.params.disorganised_for)
end

---@param flock npcsim.Flock
---@return boolean
local function is_leaderless(flock)
  return flock.leader == nil
end

---@type npcsim.Behaviour
return {
  params = { disorganised_for = kind.amount(3) },
  initial = "rest",
  states = {
    disorganised = {},
    empty = {},
    travel = hunt.travel,
    engage = hunt.engage,
    search = hunt.search,
    seek = idle.seek,
    patrol = idle.patrol,
    rest = idle.rest,
  },
  on = { leader_elected = apply_params, params_changed = apply_params },
  transitions = {
    { to = "disorganised", on = "disorganised" },
    { to = "empty", on = "emptied" },
    { to = "empty", when = when.named("no members", hunt.has_no_members) },
    { to = "disorganised", when = when.named("no leader", is_leaderless) },
    {
      to = "engage",
      when = when.named("target is close", when.all(hunt.finds_target, hunt.is_close)),
    },
    { to = "travel", when = when.named("has a lead", hunt.has_lead) },
    { to = "search", when = when.named("lost its target", hunt.has_lost_target) },
    { to = "seek", when = idle.seek.applies },
    { to = "patrol", when = idle.patrol.applies },
    { to = "rest" },
  },
}
