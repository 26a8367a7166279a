-- A state that gives one standing order gives it again when an input has replaced it.

local resume = {}

local PAUSE = 1 -- seconds for which a `stop` input holds

---The handlers of such a state.
---@param order fun(npc: npcsim.Npc) Gives the order.
---@return table<string, fun(npc: npcsim.Npc)>
function resume.after_inputs(order)
  return {
    params_changed = order,
    arrived = order,
    blocked = order,
    unreachable = order,
    stopped = function(npc)
      npc:cancel("resume_order")
      npc:after(PAUSE, "resume_order")
    end,
    resume_order = function(npc)
      if not npc.order then
        order(npc)
      end
    end,
  }
end

return resume
