-- The default behaviour of a flock's members. The flock steers them, so it has no `update` and
-- costs no Lua call until an order comes or the leader is lost.

local kind = require("npcsim").kind

local PAUSE = 1 -- seconds for which a `stop` input holds

---@param npc npcsim.Npc
---@return string?
local function choose_state(npc)
  local flock = npc.flock
  if not (flock and flock.leader) then
    return "alone"
  end
  return npc.state == "alone" and "follow" or nil
end

---Takes up the flock's steering again, after an input has stopped it.
---@param npc npcsim.Npc
local function fall_in(npc)
  if not npc.order then
    npc:fall_in()
  end
end

---@param npc npcsim.Npc
---@return true|"running"
local function act(npc)
  local order = npc.scratch.order
  local situation = order.situation
  if situation.target and not situation.target.exists then
    situation.target = nil
  end
  local is_moot = situation.kind == "target" and not situation.target
  local capability = require("capabilities." .. order.capability)
  return is_moot or capability.act(npc, situation) == "complete" or "running"
end

---@type npcsim.Behaviour
return {
  params = { damage = kind.amount(5), enemy = "player", sight = kind.amount(160) },
  initial = "follow",
  states = {
    -- Leaves its steering to the flock.
    follow = {
      enter = function(npc)
        npc:fall_in()
        return choose_state(npc)
      end,
      on = {
        stopped = function(npc)
          npc:cancel("fall_in")
          npc:after(PAUSE, "fall_in")
        end,
        fall_in = fall_in,
        order = function(npc, order)
          npc.scratch.order = order
          return "act"
        end,
        strike = function(npc, order)
          if order.target and npc:sees(order.target) then
            npc:hurt(order.target, npc.params.damage)
          end
        end,
      },
    },
    -- Uses a capability, until that says that it is complete.
    act = {
      tree = act,
      exit = function(npc)
        npc.scratch.order = nil
      end,
    },
    -- With no flock or no leader, it has only its own eyes.
    alone = {
      update = function(npc)
        if npc.params.enemy and npc:sees(npc.params.enemy, npc.params.sight) then
          npc:follow(npc.params.enemy)
        else
          npc:stop()
        end
      end,
      on = { leader_elected = choose_state },
    },
  },
  transitions = { { from = "act", to = "follow", on = "done" } },
  on = {
    disorganised = choose_state,
    joined = choose_state,
    left = choose_state,
  },
}
