-- Loads the C library, and turns its statuses into errors and Lua's functions into its callbacks.

local ffi = require("ffi")
local here = (...):match("^(.*)%.native$")

ffi.cdef((require(here .. ".declarations")))

---@return any
local function open_library()
  local name = ({ Windows = "npcsim.dll", OSX = "libnpcsim.dylib" })[ffi.os] or "libnpcsim.so"
  local path = ("%s/lib/%s-%s/%s"):format(here:gsub("%.", "/"), ffi.os, ffi.arch, name)
  if not love.filesystem.getInfo(path) then
    error(("npcsim needs %s, from its package for this platform"):format(path), 0)
  end
  local is_open, library = pcall(ffi.load, love.filesystem.getRealDirectory(path) .. "/" .. path)
  if is_open then
    return library
  end
  -- The system cannot load from a .love file, so it gets a copy. Named by its contents, that is
  -- never written while another run of the game has it loaded.
  local bytes = assert(love.filesystem.read(path))
  local copy = love.data.encode("string", "hex", love.data.hash("md5", bytes)) .. "-" .. name
  if (love.filesystem.getInfo(copy) or {}).size ~= #bytes then
    assert(love.filesystem.write(copy, bytes))
  end
  return ffi.load(love.filesystem.getSaveDirectory() .. "/" .. copy)
end

local C = open_library()
local native = { C = C }

---@class npcsim.love.Error
---@field kind string Such as "invalid", "refused", "stopped" or "bad_handle".
---@field message string The file, the line, the cause and the likely fix.
local Error = {}

---@return string
function Error:__tostring()
  return self.message
end

---@param left any
---@param right any
---@return string
function Error.__concat(left, right)
  return tostring(left) .. tostring(right)
end

---@param declaration string Such as "npcsim_Facing".
---@param prefix string What the names of its constants start with.
---@return table<integer, string> # Their names in lower case, by number.
function native.names(declaration, prefix)
  local names, number = {}, 0
  local body = require(here .. ".declarations"):match("enum " .. declaration .. "%s*(%b{})")
  for name in body:gmatch(prefix .. "([%u_]+)") do
    names[number], number = name:lower(), number + 1
  end
  return names
end

local STATUSES = native.names("npcsim_Status", "NPCSIM_")

---@param name string A function of the header, without `npcsim_`.
---@param ... any
function native.call(name, ...)
  local status = C["npcsim_" .. name](...)
  if status ~= 0 then
    error(
      setmetatable({ kind = STATUSES[status], message = ffi.string(C.npcsim_message()) }, Error)
    )
  end
end
-- A call that leads to a callback must not be compiled.
jit.off(native.call)

---@alias npcsim.love.Responder fun(request: string): string?

-- By number. LuaJIT has few callbacks to give, so all share one.
---@type table<number, npcsim.love.Responder>
local responders = setmetatable({}, { __mode = "v" })
local last_responder = 0

native.callback = ffi.cast("npcsim_Callback", function(user, request)
  local succeeded, reply =
    pcall(responders[tonumber(ffi.cast("uintptr_t", user))], ffi.string(request))
  if reply or not succeeded then
    reply = tostring(reply)
    C.npcsim_reply(reply, #reply)
  end
  return succeeded
end)

---@param responder npcsim.love.Responder The caller keeps it alive.
---@return any # The `user` with which `native.callback` reaches it.
function native.user(responder)
  last_responder = last_responder + 1
  responders[last_responder] = responder
  return ffi.cast("void *", last_responder)
end

return native
