---@param settings table
function love.conf(settings)
  settings.identity = "npcsim-sheepdog"
  settings.window.width, settings.window.height = 640, 320
  settings.modules.audio = false
end
