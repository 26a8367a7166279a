-- Patrols, investigates noises, raises the alarm on seeing the player, and at last gives up.

local npcsim = require("npcsim")
local states, when, step, param = npcsim.states, npcsim.when, npcsim.step, npcsim.param

---@param npc npcsim.Npc
---@param clue { at: npcsim.Point }
local function note_clue(npc, clue)
  npc.memory.clue = clue.at
end

---@type npcsim.Behaviour
return {
  params = { sight = 200, cone = 100, shout = 500 },
  initial = "patrol",
  on = { heard = note_clue, intruder = note_clue },
  states = {
    patrol = states.patrol,
    investigate = {
      steps = {
        function(npc)
          npc:go_to(npc.memory.clue, { reach = 24 })
        end,
        step.face("left"),
        step.wait(1),
        step.face("right"),
        step.wait(1),
      },
    },
    chase = npcsim.extend(states.chase, {
      enter = function(npc)
        npc:emit("alarm")
        npc:broadcast(npc.params.shout, "intruder", { at = npc:last_seen("player") })
      end,
      exit = function(npc)
        npc.memory.clue = npc:last_seen("player")
      end,
    }),
  },
  transitions = {
    { to = "chase", when = when.sees("player", param.sight, param.cone) },
    { from = "chase", to = "investigate", when = when.unseen_for("player", 2, param.sight) },
    {
      from = { "patrol", "investigate" },
      to = "investigate",
      on = { "heard", "intruder" },
      restart = true,
    },
    { from = "investigate", to = "patrol", on = "done" },
  },
}
