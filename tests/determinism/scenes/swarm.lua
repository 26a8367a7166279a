-- Steers along a shared flow field, and now and then keeps away from the player instead.

return {
  initial = "gather",
  states = {
    gather = {
      enter = function(npc)
        npc:steer({ follow_flow = "player", separation = 2 })
        npc:after(0.5 + math.random() * 2, "turn")
      end,
    },
    scatter = {
      enter = function(npc)
        npc:keep_away("player", { distance = 90 })
        npc:after(math.random(), "turn")
      end,
    },
  },
  transitions = {
    { from = "gather", to = "scatter", on = "turn" },
    { from = "scatter", to = "gather", on = "turn" },
  },
}
