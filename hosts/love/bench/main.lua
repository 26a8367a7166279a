-- What reading 10,000 roaming bodies and their events on every tick adds to that tick.

local npcsim = require("npcsim")

local SIDE, TICKS = 202, 600

-- `roam`, of benches/src/scenes.rs.
---@return npcsim.love.Simulation
local function roamers()
  local wall, floor = ("#"):rep(SIDE), "#" .. ("."):rep(SIDE - 2) .. "#\n"
  local npc = { id = "n", count = 10000, at = { area = { 32, 32, 6400, 6400 } } }
  npc.params = { roam = true }
  local rows = wall .. "\n" .. floor:rep(SIDE - 2) .. wall
  return npcsim.load({ seed = 1, map = { rows = rows }, npc = { npc } })
end

---@param name string
---@param read fun(sim: npcsim.love.Simulation): number
local function measure(name, read)
  local sim, stepping, reading, seen = roamers(), 0, 0, 0
  for _ = 1, TICKS do
    local start = os.clock()
    sim:step()
    local middle = os.clock()
    seen = seen + read(sim)
    stepping, reading = stepping + middle - start, reading + os.clock() - middle
  end
  assert(seen > 0)
  local line = "%s: a tick takes %.0f us, and reading adds %.1f%%"
  print(line:format(name, stepping / TICKS * 1e6, 100 * reading / stepping))
  sim:release()
end

function love.load()
  measure("arrays of handles, positions, states and events", function(sim)
    local all, events, sum = sim:arrays("positions", "states"), sim:event_array(), 0
    local positions, states = all.positions, all.states
    for index = 0, all.count - 1 do
      sum = sum + (positions[index].x + positions[index].y + states[index])
    end
    for index = 0, events.count - 1 do
      sum = sum + events.items[index].kind
    end
    return sum
  end)
  measure("tables of bodies and events", function(sim)
    return #sim:bodies() + #sim:events()
  end)
  love.event.quit()
end
