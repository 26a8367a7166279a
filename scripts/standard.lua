-- The default behaviour. Of its six states, the first that applies wins.

local states = require("npcsim").states

---@type npcsim.Behaviour
return {
  initial = "idle",
  states = {
    flee = states.flee,
    chase = states.chase,
    maintain_space = states.maintain_space,
    face_player = states.face_player,
    patrol = states.patrol,
    idle = states.idle,
  },
  transitions = {
    { to = "flee", when = states.flee.applies },
    { to = "chase", when = states.chase.applies },
    { to = "maintain_space", when = states.maintain_space.applies },
    { to = "face_player", when = states.face_player.applies },
    { to = "patrol", when = states.patrol.applies },
    { to = "idle" },
  },
}
