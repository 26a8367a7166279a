-- First loaded in mid-run, so a resumed run must load it in the same way.

-- luacheck: globals GREETING
GREETING = "sorry"

return {
  params = { pace = 40 },
  initial = "arriving",
  states = {
    arriving = {
      update = function(npc)
        npc:go_to({ 48 + math.random(290), 144 }, { speed = npc.params.pace })
        npc:emit("late", { says = GREETING })
      end,
    },
  },
}
