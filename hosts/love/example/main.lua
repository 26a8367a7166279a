-- Drive the sheep into the pen. The arrows move, Space barks, F5 reloads the scripts, and leaving
-- writes sheepdog.replay to the save directory. Copy the library here as npcsim/, and run `love .`

local npcsim = require("npcsim")

local COLOURS = { [""] = { 0.45, 0.25, 0.1 }, bolt = { 1, 0.7, 0.7 }, settle = { 1, 0.9, 0.4 } }

local sim, grid
local penned, startled, message = 0, 0, "Arrows move, Space barks, F5 reloads."

-- In px/s. The sheep run faster as the flock shrinks.
---@return number
local function panic()
  return 90 + 8 * penned
end

function love.load()
  sim = npcsim.load("levels/meadow.toml", { game = { panic = panic } })
  grid = sim:ask("grid")
  sim:on_script("penned", function()
    penned = penned + 1
  end)
  sim:on("heard", function()
    startled = startled + 1
  end)
  sim:record()
end

---@param less string
---@param more string
---@return integer
local function axis(less, more)
  return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

---@param dt number
function love.update(dt)
  sim:update(dt, function()
    sim:push("move", { direction = { axis("left", "right"), axis("up", "down") } })
  end)
  love.window.setTitle(("Sheepdog: %d of 8 penned, %d startled"):format(penned, startled))
end

---@param key string
function love.keypressed(key)
  if key == "space" then
    local dog = sim:ask("body", { who = "player" })
    sim:push("noise", { at = { dog.x, dog.y }, range = 240 })
  elseif key == "f5" then
    local succeeded, failure = pcall(sim.reload, sim)
    message = succeeded and "Reloaded." or tostring(failure)
  elseif key == "escape" then
    love.event.quit()
  end
end

function love.draw()
  local size = grid.cell_size
  love.graphics.clear(0.3, 0.5, 0.25)
  love.graphics.setColor(0.55, 0.5, 0.3)
  love.graphics.rectangle("fill", 15 * size, size, 4 * size, 4 * size)
  love.graphics.setColor(0.15, 0.25, 0.15)
  for row, text in ipairs(grid.rows) do
    for column in text:gmatch("()#") do
      love.graphics.rectangle("fill", (column - 1) * size, (row - 1) * size, size, size)
    end
  end
  for _, body in ipairs(sim:bodies()) do
    love.graphics.setColor(COLOURS[body.state] or { 1, 1, 1 })
    love.graphics.circle("fill", body.x, body.y, body.radius)
  end
  love.graphics.setColor(1, 1, 1)
  love.graphics.print(message, 8, 8)
end

function love.quit()
  assert(love.filesystem.write("sheepdog.replay", sim:finish_recording()))
end
