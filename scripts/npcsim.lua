-- The library that behaviours are written with.

return {
  extend = require("npcsim.extend"),
  kind = require("npcsim.kind"),
  param = require("npcsim.param"),
  step = require("npcsim.step"),
  when = require("npcsim.when"),
  states = {
    chase = require("npcsim.states.chase"),
    face_player = require("npcsim.states.face_player"),
    flee = require("npcsim.states.flee"),
    idle = require("npcsim.states.idle"),
    maintain_space = require("npcsim.states.maintain_space"),
    patrol = require("npcsim.states.patrol"),
    walk_platform = require("npcsim.states.walk_platform"),
  },
}
