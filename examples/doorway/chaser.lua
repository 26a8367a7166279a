-- Always knows where the player is, as the flock does, and takes the shortest way there.

---@type npcsim.Behaviour
return {
  initial = "chase",
  states = {
    chase = {
      enter = function(npc)
        npc:follow("player")
      end,
    },
  },
}
