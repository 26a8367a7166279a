-- The nodes of a state's `tree`. Each is a description that the runtime runs without entering Lua.
-- Spare arguments are passed on, so that they are refused when the tree loads.

local site = require("npcsim.site")

local tree = {}

---@param kind string
---@param ... any
---@return npcsim.Node
local function node(kind, ...)
  return { node = kind, count = select("#", ...), ["$at"] = site(), ... }
end

---Runs each in turn, until one fails.
---@param nodes npcsim.Node[]
---@param ... nil
---@return npcsim.Node
function tree.sequence(nodes, ...)
  return node("sequence", nodes, ...)
end

---Runs each in turn, until one succeeds. An earlier `guard` that comes to hold interrupts a later
---branch.
---@param nodes npcsim.Node[]
---@param ... nil
---@return npcsim.Node
function tree.selector(nodes, ...)
  return node("selector", nodes, ...)
end

---Runs all at once, until all succeed or one fails.
---@param nodes npcsim.Node[]
---@param ... nil
---@return npcsim.Node
function tree.parallel(nodes, ...)
  return node("parallel", nodes, ...)
end

---Runs the node with the highest score to its end, and on failure the next highest.
---@param choices npcsim.Choice[] Each is `{ score, node }`.
---@param ... nil
---@return npcsim.Node
function tree.utility(choices, ...)
  return node("utility", choices, ...)
end

---Runs one, chosen by the NPC's own dice.
---@param choices npcsim.Choice[] Each is `{ weight, node }`.
---@param ... nil
---@return npcsim.Node
function tree.random(choices, ...)
  return node("random", choices, ...)
end

---Runs the node while the condition holds, and else fails.
---@param condition npcsim.Test
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.guard(condition, child, ...)
  return node("guard", condition, child, ...)
end

---Runs the node for ever, whether it succeeds or fails.
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.loop(child, ...)
  return node("loop", child, ...)
end

---Runs the node so many times, unless it fails.
---@param count npcsim.Amount
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.times(count, child, ...)
  return node("times", count, child, ...)
end

---Tries the node up to so many times, until it succeeds.
---@param count npcsim.Amount
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.retry(count, child, ...)
  return node("retry", count, child, ...)
end

---Fails if the node takes longer than this.
---@param seconds npcsim.Amount
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.timeout(seconds, child, ...)
  return node("timeout", seconds, child, ...)
end

---Fails until this long after the node last ran.
---@param seconds npcsim.Amount
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.cooldown(seconds, child, ...)
  return node("cooldown", seconds, child, ...)
end

---Swaps success and failure.
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.invert(child, ...)
  return node("invert", child, ...)
end

---Names a branch in snapshots, diagrams and the viewer.
---@param text string
---@param child npcsim.Node
---@param ... nil
---@return npcsim.Node
function tree.named(text, child, ...)
  return node("named", text, child, ...)
end

return tree
