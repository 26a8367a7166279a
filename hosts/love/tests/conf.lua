function love.conf(settings)
  settings.identity, settings.window = "npcsim-tests", false
  settings.modules.audio, settings.modules.graphics, settings.modules.joystick = false, false, false
end

function love.errorhandler(failure)
  io.stderr:write(debug.traceback(tostring(failure)), "\n")
  os.exit(1)
end
