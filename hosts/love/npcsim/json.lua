-- Plain data to and from the JSON that the C library reads and writes.

local json = {}

-- Deeper than npcsim allows, so only a table that holds itself gets here.
local MAX_DEPTH = 100

---@param character string
---@return string
local function escape(character)
  return ("\\u%04x"):format(character:byte())
end

---@param value any
---@param depth? integer
---@return string
function json.encode(value, depth)
  local kind = type(value)
  if kind == "nil" or kind == "boolean" then
    return value == nil and "null" or tostring(value)
  elseif kind == "number" and value - value == 0 then
    return ("%.17g"):format(value)
  elseif kind == "string" then
    return '"' .. value:gsub('[%c"\\]', escape) .. '"'
  elseif kind ~= "table" then
    error(("%s is not plain data"):format(tostring(value)), 0)
  end
  depth = (depth or 0) + 1
  if depth > MAX_DEPTH then
    error("a table that holds itself is not plain data", 0)
  end
  local parts, length = {}, #value
  for key, item in pairs(value) do
    if length == 0 and type(key) == "string" then
      parts[#parts + 1] = json.encode(key) .. ":" .. json.encode(item, depth)
    elseif type(key) ~= "number" or key < 1 or key > length or key % 1 ~= 0 then
      error("plain data has lists, and tables whose keys are all text", 0)
    end
  end
  for index = 1, length do
    parts[index] = json.encode(value[index], depth)
  end
  return (length > 0 and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

---@param text string
---@param at integer Just after the opening quote.
---@return string value
---@return integer after
local function read_string(text, at)
  local parts = {}
  while true do
    local plain, mark, after = text:match('^([^"\\]*)(.)()', at)
    parts[#parts + 1] = plain
    if mark == '"' then
      return table.concat(parts), after
    end
    local letter = text:sub(after, after)
    local code = letter == "u" and tonumber(text:sub(after + 1, after + 4), 16)
    parts[#parts + 1] = code and string.char(code) or ESCAPES[letter] or letter
    at = after + (code and 5 or 1)
  end
end

---@param text string
---@param at integer
---@return any value
---@return integer after
local function read(text, at)
  local first = text:sub(at, at)
  if first == '"' then
    return read_string(text, at + 1)
  elseif first ~= "[" and first ~= "{" then
    local word, after = text:match("^([^,%]}]+)()", at)
    return tonumber(word) or WORDS[word], after
  elseif text:find("^[%]}]", at + 1) then
    return {}, at + 2
  end
  local result, count = {}, 0
  repeat
    count = count + 1
    ---@type string|integer
    local key = count
    if first == "{" then
      key, at = read_string(text, at + 2)
    end
    result[key], at = read(text, at + 1)
  until text:sub(at, at) ~= ","
  return result, at + 1
end

-- It reads only what the library writes: no spaces, and `\u` for control characters alone.
---@param text string
---@return any
function json.decode(text)
  return (read(text, 1))
end

return json
