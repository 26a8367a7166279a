-- Prints a line for each scenario given: its path, every tick's checksum, and the outcome's.

return function(...)
  for _, path in ipairs({ ... }) do
    local sim = require("npcsim").load(path)
    local words = { path, sim:info().checksum }
    for _ = 1, sim:info().duration do
      sim:step()
      table.insert(words, sim:info().checksum)
    end
    print(table.concat(words, " ") .. " " .. sim:full_checksum())
  end
end
