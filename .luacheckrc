std = "lua54"
read_globals = { world = { other_fields = true, read_only = false }, game = { other_fields = true } }
max_line_length = 120
exclude_files = { "**/target/**", "**/node_modules/**", "fuzz/corpus/**" }

-- Declarations name arguments that they never use, and define the global.
files["types"] = { ignore = { "111", "212", "241" }, globals = { "world", "game" }, max_line_length = false }

-- The sandbox replaces parts of the standard library.
files["src/lua"] = { ignore = { "122" } }

-- LÖVE runs LuaJIT, though the behaviours of its example run in npcsim's Lua.
files["hosts/love"] = { std = "luajit+love" }
files["hosts/love/example/scripts"] = { std = "lua54" }
