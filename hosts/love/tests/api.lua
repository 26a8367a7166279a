-- Every method, used well and badly. It leaves api.replay in the save directory.

local json = require("npcsim.json")
local npcsim = require("npcsim")

local LEVEL = {
  map = { rows = { "########", "#P..#.b#", "#a.....#", "########" } },
  player = { at = "P" },
  npc = { { id = "smith", at = "a", behaviour = "smith", tags = { "red" } } },
}
local SMITH = [[return { states = { work = { on = {
  sell = function(npc, data) npc.health = game.price(data.item) * %d end,
  echo = function(npc, data) npc:emit("died", data) end } } } }]]

local function same(found, wanted)
  if type(found) ~= "table" or type(wanted) ~= "table" then
    return assert(found == wanted, ("%s, not %s"):format(tostring(found), tostring(wanted)))
  end
  for _, keys in ipairs({ found, wanted }) do
    for key in pairs(keys) do
      same(found[key], wanted[key])
    end
  end
end

local function fails(kind, words, ...)
  local succeeded, failure = pcall(...)
  assert(not succeeded and tostring(failure):find(words, 1, true), "it gave: " .. tostring(failure))
  same(failure.kind, kind)
end

local function price(item)
  collectgarbage()
  return item == "axe" and 12 or error("not for sale")
end

local function sell(sim, item)
  sim:push("send", { who = "smith", event = "sell", data = { item = item } })
  sim:step()
  return sim:ask("body", { who = "smith" }).health
end

local tests = {}

function tests.update_takes_whole_steps_and_bodies_are_drawn_between_them(sim)
  sim:push("move", { direction = { 1, 0 } })
  sim:update(0.001)
  local steps = 0
  sim:update(0.174, function()
    steps = steps + 1
  end)
  same({ steps, sim:info().tick, sim:info().blend }, { 10, 10, 0.5 })
  local player, smith = unpack(sim:bodies())
  same({ player.id, player.x, player.facing, smith.state }, { "player", 71.75, "right", "work" })
  local all = sim:arrays("positions", "velocities")
  same({ all.count, all.handles[1], all.positions[0].x, all.velocities[0].x }, { 2, 2, 73, 150 })
  assert(all.radii == nil and sim:bodies()[1] == player)
end

function tests.a_script_s_events_are_apart_and_carry_any_plain_data(sim)
  local heard = {}
  local function note(event)
    table.insert(heard, event)
  end
  local data = { text = 'é"\\u0041\n\1]},', list = { 1.5, -2, false, { a = 1e300 } }, [""] = 0.1 }
  sim:on("died", note)
  sim:on_script("other", note)
  sim:on_script("died", note)
  sim:on("damaged", note)()
  sim:push("send", { who = 2, event = "echo", data = data })
  sim:push("damage", { who = { tag = "red" }, amount = 30 })
  sim:step()
  same(heard, { { type = "script", name = "died", who = "smith", handle = 2, data = data } })
  same({ sim:events()[1].type, sim:events()[1].data.health }, { "damaged", 70 })
  fails(nil, "on_script", sim.on, sim, "caught", note)
end

function tests.questions_are_answered(sim)
  same(sim:ask("near", { at = "a", range = 40 }), { 2, 1 })
  same(sim:ask("sees", { who = 2, other = 1, range = 99 }), true)
  same(sim:ask("line_of_sight", { from = "P", to = "b" }), false)
  same(sim:ask("tags", { who = "nobody" }), nil)
  same(sim:ask("path", { who = 2 }), {})
  same(sim:ask("raycast", { from = "P", to = "b" }), { at = { 128, 48 } })
end

function tests.a_save_goes_on_bit_for_bit(sim)
  sim:push("walk_to", { who = 2, to = "b" })
  sim:update(0.25)
  local save = sim:save()
  sim:update(0.25)
  local later = sim:full_checksum()
  fails("damaged", "damaged", sim.resume, sim, save:sub(1, 40))
  same(sim:resume(save), {})
  sim:update(0.25)
  same({ sim:full_checksum(), sell(sim, "axe") }, { later, 12 })
end

function tests.a_recording_follows_errors_rollbacks_and_reloads(sim)
  sim:record()
  -- Often enough for the loop to be compiled, which a callback must survive.
  for _ = 1, 200 do
    sim:checkpoint()
    same(sell(sim, "axe"), 12)
  end
  local checkpoint = sim:checkpoint()
  fails("stopped", "not for sale", sell, sim, "hat")
  sim:restore(checkpoint)
  sim:forget(checkpoint)
  fails("bad_handle", "checkpoint", sim.restore, sim, checkpoint)
  fails("invalid", "scripts/smith.lua", sim.reload, sim, { ["scripts/smith.lua"] = "return {" })
  assert(love.filesystem.write("scripts/smith.lua", SMITH:format(2)))
  sim:reload()
  same(sell(sim, "axe"), 24)
  sim:reload({ ["scripts/smith.lua"] = SMITH:format(3) })
  same({ sell(sim, "axe"), sim:info().tick }, { 36, 202 })
  assert(love.filesystem.write("api.replay", sim:finish_recording()))
end

function tests.a_handle_that_a_rollback_forgot_may_name_another(sim)
  local checkpoint = sim:checkpoint()
  for _, id in ipairs({ "cat", "rat" }) do
    sim:restore(checkpoint)
    sim:push("spawn", { npc = { id = id, at = "b" } })
    sim:step()
    same(sim:bodies()[3].id, id)
  end
end

function tests.a_level_can_be_in_memory_with_a_seed()
  local files = { ["a.toml"] = "map.rows = 'a....'\n[[npc]]\nat = 'a'\nparams.roam = true" }
  local function outcome(seed)
    local sim = npcsim.load("a.toml", { files = files, seed = seed })
    sim:update(0.25)
    return sim:full_checksum()
  end
  assert(outcome(1) == outcome(1) and outcome(1) ~= outcome(2))
end

function tests.misuse_is_an_error(sim)
  local loop = {}
  loop.loop = loop
  fails("io", "absent.toml", npcsim.load, "absent.toml")
  fails("refused", "walk_to", sim.push, sim, "wlak_to")
  fails("bad_handle", "99", sim.push, sim, "stop", { who = 99 })
  for _, wrong in ipairs({ 0 / 0, math.huge, print, loop, { 1, a = 2 } }) do
    fails(nil, "plain data", json.encode, { wrong })
  end
  sim:release()
  fails("bad_handle", "simulation", sim.step, sim)
end

return function()
  love.filesystem.createDirectory("scripts")
  for name, test in pairs(tests) do
    print(name)
    assert(love.filesystem.write("scripts/smith.lua", SMITH:format(1)))
    test(npcsim.load(LEVEL, { game = { price = price } }))
  end
end
