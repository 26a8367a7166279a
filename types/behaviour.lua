---@meta
-- The types of what a behaviour's script returns, for lua-language-server. They build on npcsim.lua.

---@alias npcsim.Param { param: string } What `npcsim.param.name` gives.
---@alias npcsim.Operand npcsim.Param|{ memory: string }|{ meter: string } A param, `npcsim.memory.name` or `npcsim.meter.name`.
---@alias npcsim.Amount number|npcsim.Operand
---@alias npcsim.Subject npcsim.Where|npcsim.Operand

---A callback switches state by returning a state's name.
---@alias npcsim.Callback fun(npc: npcsim.Npc): any
---@alias npcsim.Handler fun(npc: npcsim.Npc, data: any): any
---A step may start a walk, or return the seconds to wait, or a state's name.
---@alias npcsim.Step fun(npc: npcsim.Npc): any
---@alias npcsim.Test npcsim.Condition|npcsim.Operand|fun(npc: npcsim.Npc): any
---What `npcsim.tree` builds, a step, a condition, or a list that stands for a sequence.
---@alias npcsim.Node { node: string }|npcsim.Step|npcsim.Test|any[]
---@alias npcsim.Choice [npcsim.Amount|(fun(npc: npcsim.Npc): number?), npcsim.Node]

---@class npcsim.Condition
---@field op string
---@overload fun(npc: npcsim.Npc): boolean

---@class npcsim.Kind
---@field default any
---@field choices string[]?

---@class npcsim.Row
---@field to string
---@field from (string|string[])? With none, every state.
---@field on (string|string[])? With none, the row is tried at the think rate.
---@field when npcsim.Test?
---@field restart boolean? Leave and enter again, even if `to` is active.

---A number from 0 to 1 that drifts.
---@class npcsim.Meter
---@field start (number|npcsim.Param)? By default 0. A state cannot give one.
---@field rate npcsim.Amount? A second, while `when` holds.
---@field when npcsim.Test? With none, always.
---@field otherwise npcsim.Amount? The rate while `when` does not hold.

---@class npcsim.Behaviour
---@field params table<string, any>? Defaults.
---@field meters table<string, npcsim.Meter>? A state's change the rates while it is active.
---@field initial string?
---@field states table<string, npcsim.State>?
---@field transitions npcsim.Row[]?
---@field on table<string, npcsim.Handler>?

---@class npcsim.State: npcsim.Behaviour
---@field enter npcsim.Callback?
---@field update (fun(npc: npcsim.Npc, dt: number): any)?
---@field exit (fun(npc: npcsim.Npc))?
---@field steps npcsim.Node[]? Run in order, and followed by the event `done`.
---@field tree npcsim.Node? Followed by the event `done` or `failed`.
---@field resume boolean? Entering again goes on from the step at which it was left.
---@field hold boolean? Left only by an event, or by a row that names it in `from`.
---@field applies npcsim.Test? When the state suits, for use in a row.

---Those of `go_to`, of which any may be an operand.
---@alias npcsim.StepOptions { speed: npcsim.Amount?, reach: npcsim.Amount?, nearest: (boolean|npcsim.Operand)? }

---@class npcsim.UseOptions
---@field capacity (integer|npcsim.Operand)?
---@field queue boolean? If it is full, wait in a line rather than fail.
---@field speed npcsim.Amount?
---@field reach npcsim.Amount?
