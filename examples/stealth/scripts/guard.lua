-- Walks a beat, grows suspicious of what it sees, and searches with the others after an alarm.

local npcsim = require("npcsim")
local states, when, step, tree = npcsim.states, npcsim.when, npcsim.step, npcsim.tree
local meter, memory = npcsim.meter, npcsim.memory

local SIGHT, CONE, SHOUT, RUN = 170, 70, 360, 125
local CALM = { "watch", "shut_door" }
local sees_thief = when.sees("player", SIGHT, CONE)
local notices = when.any(sees_thief, when.near("player", 30)) -- So near, a bush is no cover.
local run_down = step.follow("player", { speed = RUN })

---@param npc npcsim.Npc
local function look_about(npc)
  npc:sweep(90, 3 + math.random())
end

---@param npc npcsim.Npc
---@param noise { at: npcsim.Point, data: { clue: npcsim.Point }? }
local function note_clue(npc, noise)
  npc.memory.clue = noise.data and noise.data.clue or noise.at
end

---@param npc npcsim.Npc
local function shout(npc)
  npc:noise(SHOUT, { clue = npc.memory.clue })
end

---@param npc npcsim.Npc
local function note_thief(npc)
  npc.memory.clue = npc:last_seen("player") or npc.position
end

---@param npc npcsim.Npc
local function arrest(npc)
  npc:hurt("player", 100)
end

---@param npc npcsim.Npc
local function collapse(npc)
  npc:set_tag("body", true)
  npc.solid = false
end

---@param npc npcsim.Npc
---@return string
local function note_body(npc)
  local _, body = npc:sees({ tag = "body" }, SIGHT, CONE)
  ---@cast body -nil
  body:set_tag("body", false) -- A body raises one alarm.
  npc.memory.clue = body.position
  return "search"
end

---@param npc npcsim.Npc
---@return boolean
local function sees_open_door(npc)
  return world:tile("door").open and npc:sees("door", SIGHT, CONE)
end

local function shut_door()
  world:set_tile("door", "+")
end

---@type npcsim.Behaviour
return {
  meters = { suspicion = { rate = 1, when = notices, otherwise = -0.15 } },
  on = { heard = note_clue },
  initial = "watch",
  states = {
    watch = npcsim.extend(states.patrol, { enter = look_about }),
    stare = { enter = step.face("player") },
    shut_door = { steps = { step.walk("door", { reach = 40 }), shut_door, step.wait(1) } },
    find_body = { enter = note_body },
    chase = { tree = { note_thief, shout, run_down }, exit = note_thief },
    arrest = { steps = { step.emit("caught"), arrest } },
    search = {
      enter = shout,
      meters = { suspicion = { rate = 3, when = notices, otherwise = -0.15 } },
      tree = {
        look_about,
        tree.named("run to the clue", step.walk(memory.clue, { speed = RUN, reach = 64 })),
        tree.named("beat a bush", step.use("bush", 3)),
      },
    },
    down = { hold = true, enter = collapse },
  },
  transitions = {
    { from = CALM, to = "down", when = when.all(when.touching("player"), when.none(sees_thief)) },
    { from = "chase", to = "arrest", on = "done" },
    { from = "chase", to = "search", on = "failed" },
    { to = "chase", when = when.all(when.above(meter.suspicion, 0.9), notices) },
    { from = "chase", to = "search", when = when.unseen_for("player", 1, SIGHT, CONE) },
    { from = CALM, to = "stare", when = when.all(when.above(meter.suspicion, 0.3), notices) },
    { from = "stare", to = "watch", when = when.none(notices) },
    { from = CALM, to = "find_body", when = when.sees({ tag = "body" }, SIGHT, CONE) },
    { from = "watch", to = "shut_door", when = when.named("sees an open door", sees_open_door) },
    { from = { "watch", "shut_door", "stare" }, to = "search", on = "heard" },
    { from = { "search", "shut_door", "arrest" }, to = "watch", on = { "done", "failed" } },
  },
}
