---@param settings table
function love.conf(settings)
  settings.window, settings.modules.audio, settings.modules.graphics = false, false, false
end
