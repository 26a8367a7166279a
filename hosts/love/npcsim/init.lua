-- npcsim for LÖVE: a deterministic NPC runtime for 2D games.

local here = (...):gsub("%.init$", "")
local ffi = require("ffi")
local json = require(here .. ".json")
local native = require(here .. ".native")

local C, call = native.C, native.call
local FACINGS = native.names("npcsim_Facing", "NPCSIM_FACING_")
local EVENT_TYPES = native.names("npcsim_EventKind", "NPCSIM_EVENT_")
local DRAWN = { "positions", "previous", "facings", "radii", "health", "states" }

-- Where the library writes its results.
local out = {
  number = ffi.new("uint32_t[1]") --[[@as any]],
  checksum = ffi.new("uint64_t[1]") --[[@as any]],
  text = ffi.new("const char *[1]") --[[@as any]],
  info = ffi.new("npcsim_Info") --[[@as any]],
  body = ffi.new("npcsim_Body") --[[@as any]],
  events = ffi.new("npcsim_Events") --[[@as any]],
  bytes = ffi.new("npcsim_Bytes") --[[@as any]],
}

---@alias npcsim.love.Who string|integer|{ tag: string } An id, a handle or a tag.

---@class npcsim.love.Options
---@field seed? integer Replaces the scenario's.
---@field files? table<string, string> By path. They hide those of `love.filesystem`.
---@field game? table<string, function> What scripts call as `game.NAME(...)`.

---@class npcsim.love.Body
---@field id string
---@field group string
---@field handle integer
---@field x number Where to draw it now, between its last two ticks.
---@field y number
---@field radius number
---@field facing string
---@field state string
---@field health number

---@class npcsim.love.Event
---@field type string Such as "arrived". What a script emits is always "script".
---@field name string
---@field who string
---@field handle? integer
---@field data table

---@alias npcsim.love.Listener fun(event: npcsim.love.Event)

---@class npcsim.love.Checkpoint
---@field package handle any

---@class npcsim.love.Simulation
---@field package id integer
---@field package owner any Destroys it when it is collected.
---@field package borrowed? table
---@field package files table<string, string>
---@field package responders function[]
---@field package listeners table<string, { name: string?, call: npcsim.love.Listener }[]> By type.
---@field package known table<integer, npcsim.love.Body> By handle.
---@field package state_names table<integer, string>
---@field package dropped integer[] Checkpoints that have been collected.
local Simulation = {}
Simulation.__index = Simulation

local npcsim = { version = ffi.string(C.npcsim_version()), event_types = EVENT_TYPES }

---@param sim npcsim.love.Simulation
---@param responder npcsim.love.Responder
---@return any
local function user(sim, responder)
  table.insert(sim.responders, responder)
  return native.user(responder)
end

---@param path string
---@return string?
local function read_file(path)
  -- A behaviour that requires "npcsim" means the built-in module, and not this one.
  if path ~= "npcsim/init.lua" and love.filesystem.getInfo(path, "file") then
    return (assert(love.filesystem.read(path)))
  end
end

-- Loads a scenario. Its map and its scripts come through `love.filesystem`.
---@param scenario string|table The path of a TOML file, or the table that one would hold.
---@param options? npcsim.love.Options
---@return npcsim.love.Simulation
function npcsim.load(scenario, options)
  options = options or {}
  local files = setmetatable({}, { __index = options.files })
  local sim = { files = files, responders = {}, listeners = {}, known = {}, dropped = {} }
  sim.state_names = {}
  setmetatable(sim, Simulation)

  local names = {}
  for name in pairs(options.game or {}) do
    table.insert(names, name)
  end
  local functions = ffi.new("npcsim_Function[?]", #names) --[[@as any]]
  for index, name in ipairs(names) do
    local answer, entry = options.game[name], functions[index - 1]
    entry.name, entry.call = name, native.callback
    entry.user = user(sim, function(arguments)
      local list = json.decode(arguments)
      return json.encode((answer(unpack(list, 1, table.maxn(list)))))
    end)
  end

  local def = ffi.new("npcsim_Def") --[[@as any]]
  local text = type(scenario) == "string" and scenario or json.encode(scenario)
  local seed = options.seed and ffi.new("uint64_t[1]", options.seed)
  def[type(scenario) == "string" and "path" or "json"], def.seed = text, seed
  def.functions, def.function_count, def.read = functions, #names, native.callback
  def.read_user = user(sim, function(path)
    return files[path] or read_file(path)
  end)
  -- The collector does not see that `def` points into these.
  sim.borrowed = { functions, names, text, seed }
  call("create", def, out.number)
  sim.borrowed = nil
  sim.id = out.number[0]
  sim.owner = ffi.gc(ffi.new("uint32_t[1]", sim.id), function(id)
    C.npcsim_destroy(id[0])
  end)
  return sim
end

-- Frees it at once, and not when it is collected.
function Simulation:release()
  call("destroy", self.id)
  ffi.gc(self.owner, nil)
end

---@param verb string "do" or "ask".
---@param name string
---@param keys? table
---@return table
local function request(verb, name, keys)
  local whole = { [verb] = name }
  for key, value in pairs(keys or {}) do
    local is_handle = (key == "who" or key == "other") and type(value) == "number"
    whole[key] = is_handle and { handle = value } or value
  end
  return whole
end

-- Keeps an input for the next step, such as `sim:push("move", { direction = { 1, 0 } })`.
---@param action string The `do` of a scenario's `[[input]]`.
---@param keys? { who: npcsim.love.Who?, [string]: any }
function Simulation:push(action, keys)
  call("push_json", self.id, json.encode(request("do", action, keys)))
end

-- Asks a question, such as `sim:ask("near", { at = { 80, 48 }, range = 100 })`.
---@param question string
---@param keys? table
---@return any
function Simulation:ask(question, keys)
  call("ask", self.id, json.encode(request("ask", question, keys)), out.text)
  return json.decode(ffi.string(out.text[0]))
end

---@param sim npcsim.love.Simulation
---@param items any
---@param index integer
---@return npcsim.love.Event
local function read_event(sim, items, index)
  local item = items[index]
  call("event_json", sim.id, index, out.text)
  return {
    type = EVENT_TYPES[item.kind],
    name = ffi.string(item.name),
    who = ffi.string(item.who),
    handle = item.body ~= 0 and item.body or nil,
    data = json.decode(ffi.string(out.text[0])) or {},
  }
end

-- The last step's events as a C array, which counts from 0 and lasts as `arrays` do. An item has a
-- `body` and a `kind`, which is an index of `npcsim.event_types`.
---@return { items: any, count: integer }
function Simulation:event_array()
  call("events", self.id, out.events)
  return { items = out.events.items, count = tonumber(out.events.count), owner = self }
end

-- What happened in the last step, or in loading.
---@return npcsim.love.Event[]
function Simulation:events()
  local events, all = {}, self:event_array()
  for index = 0, all.count - 1 do
    events[index + 1] = read_event(self, all.items, index)
  end
  return events
end

---@param sim npcsim.love.Simulation
---@param kind string
---@param entry { name: string?, call: npcsim.love.Listener }
---@return fun() remove
local function listen(sim, kind, entry)
  sim.listeners[kind] = sim.listeners[kind] or {}
  local entries = sim.listeners[kind]
  table.insert(entries, entry)
  return function()
    for index = #entries, 1, -1 do
      if entries[index] == entry then
        table.remove(entries, index)
      end
    end
  end
end

-- Calls `listener` after each step, for each event of a type.
---@param kind string Such as "arrived", or "script" for all that scripts emit.
---@param listener npcsim.love.Listener
---@return fun() remove
function Simulation:on(kind, listener)
  for _, known in pairs(EVENT_TYPES) do
    if known == kind then
      return listen(self, kind, { call = listener })
    end
  end
  error(("`%s` is not a built-in event; for a script's own, use `on_script`"):format(kind), 2)
end

-- The same for what scripts emit under a name.
---@param name string
---@param listener npcsim.love.Listener
---@return fun() remove
function Simulation:on_script(name, listener)
  return listen(self, "script", { name = name, call = listener })
end

-- Advances one tick with the inputs that were pushed, and then calls the listeners.
function Simulation:step()
  call("step", self.id)
  if next(self.listeners) == nil then
    return
  end
  -- All are read first, since a listener may step or restore.
  local due, all = {}, self:event_array()
  local items = all.items
  for index = 0, all.count - 1 do
    local entries = self.listeners[EVENT_TYPES[items[index].kind]]
    for at = 1, entries and #entries or 0 do
      local entry = entries[at]
      if not entry.name or entry.name == ffi.string(items[index].name) then
        due[#due + 1] = { entry.call, read_event(self, items, index) }
      end
    end
  end
  for _, pair in ipairs(due) do
    pair[1](pair[2])
  end
end

-- Takes as many steps as a frame of `dt` seconds is owed.
---@param dt number
---@param before_step? fun() The place to push what is needed on every tick.
function Simulation:update(dt, before_step)
  call("advance", self.id, dt, out.number)
  for _ = 1, out.number[0] do
    if before_step then
      before_step()
    end
    self:step()
  end
end

-- The bodies as C arrays, which count from 0 and last until the next step, restore, resume, reload
-- or release: `count`, `handles`, and the fields that are named.
---@param ... "positions"|"previous"|"velocities"|"headings"|"facings"|"radii"|"health"|"states"
---@return table<string, any>
function Simulation:arrays(...)
  local names, fields, bodies = { ... }, 0, ffi.new("npcsim_Bodies") --[[@as any]]
  for _, name in ipairs(names) do
    fields = bit.bor(fields, C["NPCSIM_FIELD_" .. name:upper()])
  end
  call("bodies", self.id, fields, bodies)
  local arrays = { count = tonumber(bodies.count), handles = bodies.handles, owner = self }
  for _, name in ipairs(names) do
    arrays[name] = bodies[name]
  end
  return arrays
end

-- The name that a number in `arrays("states")` stands for.
---@param number integer
---@return string
function Simulation:state_name(number)
  if not self.state_names[number] then
    call("state_name", self.id, number, out.text)
    self.state_names[number] = ffi.string(out.text[0])
  end
  return self.state_names[number]
end

-- Every body, to draw now. A body keeps its table from one call to the next.
---@return npcsim.love.Body[]
function Simulation:bodies()
  call("info", self.id, out.info)
  local list, known, all, blend = {}, {}, self:arrays(unpack(DRAWN)), out.info.blend
  for index = 0, all.count - 1 do
    local handle, from, to = all.handles[index], all.previous[index], all.positions[index]
    local body = self.known[handle] --[[@as table]]
    if not body then
      call("body", self.id, handle, out.body)
      body = { handle = handle, id = ffi.string(out.body.id), group = ffi.string(out.body.group) }
    end
    body.x, body.y = from.x + (to.x - from.x) * blend, from.y + (to.y - from.y) * blend
    body.radius, body.health = all.radii[index], all.health[index]
    body.facing, body.state = FACINGS[all.facings[index]], self:state_name(all.states[index])
    list[index + 1], known[handle] = body, body
  end
  self.known = known
  return list
end

-- Where the run stands. `duration` is in ticks, and `checksum` is 16 hex digits.
---@return { tick: integer, time: number, tick_rate: integer, duration: integer?, blend: number,
---  checksum: string, is_stopped: boolean, is_recording: boolean }
function Simulation:info()
  call("info", self.id, out.info)
  local info = { checksum = bit.tohex(out.info.checksum) }
  for _, key in ipairs({ "tick", "time", "tick_rate", "blend", "is_stopped", "is_recording" }) do
    info[key] = out.info[key]
  end
  info.duration = out.info.duration > 0 and out.info.duration or nil
  return info
end

-- The checksum with every `memory`, param and timer folded in, as `npcsim run` prints it.
---@return string
function Simulation:full_checksum()
  call("full_checksum", self.id, out.checksum)
  return bit.tohex(out.checksum[0])
end

-- The whole state, for `love.filesystem.write`.
---@return string
function Simulation:save()
  call("save", self.id, out.bytes)
  return ffi.string(out.bytes.bytes, out.bytes.size)
end

-- Goes on from a save.
---@param save string
---@return string[] notes What no longer fits. There are none if the run goes on bit for bit.
function Simulation:resume(save)
  call("resume", self.id, save, #save, out.text)
  self.known = {}
  return json.decode(ffi.string(out.text[0]))
end

-- Reads the scripts again, and carries on with the same states and memory. An error changes nothing.
---@param files? table<string, string> New contents, by path.
---@return string[] notes
function Simulation:reload(files)
  local earlier = {}
  for path, text in pairs(files or {}) do
    earlier[path], self.files[path] = rawget(self.files, path), text
  end
  local succeeded, failure = pcall(call, "reload", self.id, nil, 0, out.text)
  if not succeeded then
    for path in pairs(files or {}) do
      self.files[path] = earlier[path]
    end
    error(failure, 0)
  end
  return json.decode(ffi.string(out.text[0]))
end

-- Copies the state in memory, cheaply enough for every tick.
---@return npcsim.love.Checkpoint
function Simulation:checkpoint()
  -- A collection may come in mid-step, when the library is busy, so they are released here.
  local dropped = self.dropped
  while #dropped > 0 do
    call("release", self.id, table.remove(dropped))
  end
  call("checkpoint", self.id, out.number)
  local handle = ffi.gc(ffi.new("uint32_t[1]", out.number[0]), function(number)
    table.insert(dropped, number[0])
  end)
  return { handle = handle }
end

-- Goes to a checkpoint, and drops the inputs that were pushed.
---@param checkpoint npcsim.love.Checkpoint
function Simulation:restore(checkpoint)
  call("restore", self.id, checkpoint.handle[0])
  self.known = {}
end

-- Frees a checkpoint at once. Lua's collector does not know how large one is, and so may be late.
---@param checkpoint npcsim.love.Checkpoint
function Simulation:forget(checkpoint)
  call("release", self.id, checkpoint.handle[0])
  ffi.gc(checkpoint.handle, nil)
end

-- Begins a recording in memory. It follows rollbacks and reloads.
function Simulation:record()
  call("record", self.id)
end

-- Ends it, and gives the contents of a file for `npcsim replay`.
---@return string
function Simulation:finish_recording()
  call("finish_recording", self.id, out.bytes)
  return ffi.string(out.bytes.bytes, out.bytes.size)
end

return npcsim
