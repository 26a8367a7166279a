-- `param.sight` stands for each NPC's own `sight`, as it is whenever it is used.

return require("npcsim.operand").all("param") --[[@as table<string, npcsim.Param>]]
