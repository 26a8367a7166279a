-- The director: the thief wins by reaching the vault and then the exit.

local when = require("npcsim").when

---@type npcsim.Behaviour
return {
  initial = "sneak",
  states = { sneak = {}, carry = {}, escaped = {} },
  transitions = {
    { from = "sneak", to = "carry", when = when.is_in("player", "vault") },
    { from = "carry", to = "escaped", when = when.is_in("player", "exit") },
  },
}
