-- With no window: `love FOLDER MODULE ARGUMENT...` runs the function that a module returns.

function love.load(arguments)
  require(arguments[1])(unpack(arguments, 2))
  love.event.quit()
end
