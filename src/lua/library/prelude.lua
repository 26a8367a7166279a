-- The library functions that are simplest in Lua. They are rewritten and frozen like any script,
-- but their instructions are not counted, so none of them may loop.

---@type fun(): boolean, fun(thrown: any): any, function, function
local halted, plain, start, scan = ...
local pcall, xpcall, type, error = pcall, xpcall, type, error

--- A native callback throws userdata. Scripts get its message, as with any other error.
---@param thrown any
---@return any
local function readable(thrown)
  return type(thrown) == "userdata" and plain(thrown) or thrown
end

--- Hands on the results of a protected call, unless it ended at a limit, which cannot be caught.
---@param ok boolean
---@param ... any
---@return boolean, any ...
local function settle(ok, ...)
  if ok then
    return ok, ...
  end
  if halted() then
    error((...), 0)
  end
  return ok, readable((...))
end

---@param ... any
---@return boolean, any ...
function _G.pcall(...)
  return settle(pcall(...))
end

---@param body function
---@param handler function
---@param ... any
---@return boolean, any ...
function _G.xpcall(body, handler, ...)
  if type(handler) ~= "function" then
    error("bad argument #2 to 'xpcall' (function expected, got " .. type(handler) .. ")", 2)
  end
  return settle(xpcall(body, function(thrown)
    if halted() then
      return thrown
    end
    return handler(readable(thrown))
  end, ...))
end

-- Lua 5.1's names.
_G.unpack = table.unpack

---@param list table
---@return integer
function table.getn(list) -- luacheck: ignore 142
  return #list
end

--- Its state is in captured variables, so an iterator kept from loading is refused like any other.
---@param text string
---@param pattern string
---@param init? integer
---@return function
function string.gmatch(text, pattern, init) -- luacheck: ignore 122
  local gmatch_position, gmatch_end = start(text, pattern, init), -1
  local function advance(match_end, ...)
    if match_end then
      gmatch_position, gmatch_end = match_end, match_end
      return ...
    end
  end
  return function()
    return advance(scan(text, pattern, gmatch_position, gmatch_end))
  end
end
