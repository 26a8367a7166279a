extends "case.gd"
## NpcSimulation, with no nodes.

const HALL := {
	map = {rows = ["P......", "...#...", "a.....b"]},
	player = {at = "P"},
	npc = [{id = "clerk", at = "a", behaviour = "npcs.clerk", params = {price = 3}}],
}
const RIGHT := {do = "move", direction = Vector2.RIGHT}
const BUY := {do = "send", who = "clerk", event = "buy", data = [1, 2]}


func _quiet() -> NpcSimulation:
	var sim := NpcSimulation.new()
	sim.print_errors = false
	return sim


func _hall() -> NpcSimulation:
	var sim := _quiet()
	equal(sim.load(HALL), OK)
	return sim


func test_the_arrays_follow_an_input() -> void:
	var sim := _hall()
	sim.push(RIGHT)
	equal(sim.advance(0.025), 1)
	sim.step()
	equal(sim.ids(), PackedStringArray(["player", "clerk"]))
	equal(sim.handles()[1], sim.ask({ask = "body", who = "clerk"}).handle)
	equal(sim.positions(), PackedVector2Array([Vector2(18.5, 16), Vector2(16, 80)]))
	equal(sim.positions(sim.blend())[0], Vector2(17.25, 16))
	equal(sim.velocities()[0].round(), Vector2(150, 0))
	equal(sim.headings()[0].normalized(), Vector2.RIGHT)
	equal(sim.health(), PackedFloat64Array([100, 100]))
	var states := sim.states()
	equal(sim.state_names()[states[1]], "open")


func test_a_level_and_its_script_come_from_memory() -> void:
	var sim := _quiet()
	sim.add_file("user://mod/a.toml", "map.rows = 'a.'\n[[npc]]\nat = 'a'\nid = 'x'\nbehaviour = 'x'".to_utf8_buffer())
	var lua := "return { states = { a = { update = function(npc) npc.health = %d end } } }"
	sim.add_file("user://scripts/x.lua", (lua % 1).to_utf8_buffer())
	equal(sim.load("user://mod/a.toml"), OK)

	sim.add_file("user://scripts/x.lua", "return {".to_utf8_buffer())
	equal(sim.reload_scripts(), ERR_INVALID_DATA)
	contains(sim.last_error(), "scripts/x.lua:1")
	sim.add_file("user://scripts/x.lua", (lua % 2).to_utf8_buffer())
	equal(sim.reload_scripts(), OK)
	for _tick in 4:
		sim.step()
	equal(sim.health()[0], 2.0)


func test_writing_into_an_array_changes_no_other() -> void:
	var sim := _hall()
	var first := sim.handles()
	var second := sim.handles()
	first[0] = 99
	equal([second[0], sim.handles()[0]], [1, 1])


func test_answers_hold_vectors() -> void:
	var sim := _hall()
	equal(sim.ask({ask = "raycast", from = Vector2(16, 48), to = Vector2(200, 48)}), {"at": Vector2(96, 48)})
	equal(sim.ask({ask = "find_path", who = "player", to = Vector2i(80, 16)}).back(), Vector2(80, 16))
	equal(sim.ask({ask = "near", at = "a", range = 10}), [sim.handles()[1]])
	equal(sim.ask({ask = "params", who = "clerk"}).price, 3)
	equal(sim.ask({ask = "body", who = "nobody"}), null)


func test_a_game_function_answers_and_the_scripts_events_are_apart() -> void:
	var sim := _hall()
	sim.provide("pay", func(who: String, price: int) -> Array: return [who, 10 - price])
	sim.push(BUY)
	sim.push({do = "noise", at = "a", range = 10, data = [3, 4]})
	sim.step()
	equal(sim.event_kinds(), PackedStringArray(["heard", "script"]))
	equal(sim.event_handles()[1], sim.handles()[1])
	equal([sim.event(0).data.at, sim.event(0).data.data], [Vector2(16, 80), [3, 4]])
	equal([sim.event(1).name, sim.event(1).from_script], ["died", true])
	equal(sim.event(1).data, {"item": [1, 2], "left": ["clerk", 7]})


func test_a_game_function_that_goes_wrong_is_the_scripts_error() -> void:
	var sim := _hall()
	var weak: WeakRef = weakref(sim)
	var before := sim.checkpoint()
	var failures := {
		"too dear": func(_who: String, _price: int) -> void: weak.get_ref().reject("too dear"),
		"not plain data": func(_who: String, _price: int) -> Color: return Color.RED,
		"not valid": Callable(),
	}
	for message: String in failures:
		sim.provide("pay", failures[message])
		sim.push(BUY)
		equal([sim.step(), sim.is_stopped()], [ERR_SCRIPT_FAILED, true])
		contains(sim.last_error(), message)
		equal(sim.restore(before), OK)

	sim.provide("pay", func(_who: String, _price: int) -> int: return weak.get_ref().step())
	sim.push(BUY)
	equal(sim.step(), OK)
	equal(sim.event(0).data.left, ERR_BUSY)


func test_bad_calls_are_errors_that_change_nothing() -> void:
	equal(_quiet().step(), ERR_UNCONFIGURED)
	var sim := _hall()
	var endless := []
	endless.append(endless)
	for input: Variant in [
		{do = "fly"}, {do = "stop", who = "clrek"}, 5, {1: 2}, endless, {do = "move", direction = Vector2(NAN, 0)}
	]:
		equal(sim.push(input), ERR_INVALID_PARAMETER)
	endless.clear()
	equal(sim.load("res://missing.toml"), ERR_FILE_CANT_READ)
	equal(sim.load(7), ERR_INVALID_DATA)
	equal(sim.restore(null), ERR_INVALID_PARAMETER)
	equal(sim.restore(_hall().checkpoint()), ERR_INVALID_PARAMETER)
	equal(sim.resume(sim.save().slice(0, 40)), ERR_FILE_CORRUPT)
	equal([sim.event(-1), sim.event(99), sim.finish_recording()], [{}, {}, PackedByteArray()])
	equal(sim.checksum(), _hall().checksum())


func test_a_save_goes_on_alike_and_a_seed_changes_the_run() -> void:
	var level := {map = {rows = ["a.....", "......"]}, npc = [{at = "a", params = {roam = true}}]}
	var sims := [_quiet(), _quiet()]
	sims[0].load(level, 1)
	sims[1].load(level, 2)
	for _tick in 30:
		sims.map(func(sim: NpcSimulation) -> int: return sim.step())
	equal(sims[0].checksum() == sims[1].checksum(), false)
	equal(sims[1].resume(sims[0].save()), OK)
	for _tick in 30:
		sims.map(func(sim: NpcSimulation) -> int: return sim.step())
	equal(sims[0].full_checksum(), sims[1].full_checksum())
