extends "case.gd"
## NpcWorld and Npc.

const SQUARE: Array[Vector2] = [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)]
const TOP_RIGHT: Array[Vector2] = [Vector2(0, -16), Vector2(16, -16), Vector2(16, 0), Vector2(0, 0)]
## The tiles, in the order of the atlas. `w` collides on the second physics layer alone.
const SYMBOLS := ".#=+~wq"
const ROOM: Array[String] = ["#######", "#.....#", "#.....#", "#######"]


class Clerk:
	extends Npc
	@export var title := "not a param"
	@export_group("Params")
	@export var price := 4
	var gold := 0


func _tile_set() -> TileSet:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(32, 32)
	for index in 2:
		tiles.add_physics_layer()
		tiles.set_physics_layer_collision_layer(index, 1 << index)
		tiles.add_custom_data_layer()
		tiles.set_custom_data_layer_name(index, ["door", "pace"][index])
		tiles.set_custom_data_layer_type(index, [TYPE_BOOL, TYPE_FLOAT][index])
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(256, 32, false, Image.FORMAT_L8))
	atlas.texture_region_size = tiles.tile_size
	tiles.add_source(atlas, 0)
	for symbol in SYMBOLS:
		var coords := Vector2i(SYMBOLS.find(symbol), 0)
		atlas.create_tile(coords)
		var data := atlas.get_tile_data(coords, 0)
		data.set_custom_data("door", symbol == "+")
		data.set_custom_data("pace", 0.5 if symbol == "~" else 0.0)
		if symbol in "#=wq":
			var physics := int(symbol == "w")
			data.add_collision_polygon(physics)
			data.set_collision_polygon_points(physics, 0, TOP_RIGHT if symbol == "q" else SQUARE)
			data.set_collision_polygon_one_way(physics, 0, symbol == "=")
	return tiles


func _world(rows := ROOM, corner := Vector2i.ZERO) -> NpcWorld:
	var layer := TileMapLayer.new()
	layer.tile_set = _tile_set()
	for y in rows.size():
		for x in rows[y].length():
			layer.set_cell(corner + Vector2i(x, y), 0, Vector2i(SYMBOLS.find(rows[y][x]), 0))
	var world := NpcWorld.new()
	world.add_child(layer)
	root.add_child(world)
	return world


func _add(parent: Node, node: Node2D, name: String, at: Vector2) -> Node2D:
	node.name = name
	node.position = at
	parent.add_child(node)
	return node


func _run(world: NpcWorld, ticks: int) -> void:
	for _tick in ticks:
		equal(world.step(), OK)
	world.bodies.move_nodes(1.0)


func _failure(world: NpcWorld) -> String:
	var messages := []
	world.sim.print_errors = false
	world.failed.connect(messages.append, CONNECT_ONE_SHOT)
	equal(world.start(), ERR_INVALID_DATA)
	return messages[0]


func test_tiles_are_read_by_their_shapes_and_custom_data() -> void:
	var world := _world(["#=+", "~w."], Vector2i(-2, -1))
	world.get_child(0).position = Vector2(32, 0)
	world.get_child(0).name = "Walls"
	world.start()
	equal(world.sim.ask({ask = "grid"}), {"cell_size": 32.0, "origin": Vector2(-32, -32), "rows": ["#=+", "..."]})
	equal(world.sim.ask({ask = "tile", at = Vector2(-16, 16)}).pace, 0.5)
	world.collision_mask = 2
	world.start()
	equal(world.sim.ask({ask = "grid"}).rows, ["..+", ".#."])


func test_a_shape_turns_with_its_tile() -> void:
	var world := _world(["qqqq"])
	var h := TileSetAtlasSource.TRANSFORM_FLIP_H
	var transpose := TileSetAtlasSource.TRANSFORM_TRANSPOSE
	for x in 4:
		world.get_child(0).set_cell(Vector2i(x, 0), 0, Vector2i(6, 0), [0, h, transpose, transpose | h][x])
	world.settings = {map = {cell_size = 16}}
	world.start()
	equal(world.sim.ask({ask = "grid"}).rows, [".##.....", "....#..#"])


func test_a_map_that_cannot_be_read_says_why() -> void:
	var world := _world()
	world.get_child(0).scale = Vector2(2, 2)
	contains(_failure(world), "move, scale or turn the NpcWorld")
	world.get_child(0).tile_set.tile_shape = TileSet.TILE_SHAPE_HEXAGON
	contains(_failure(world), "must be Square")
	world.get_child(0).free()
	contains(_failure(world), "needs a TileMapLayer")


func test_a_guard_walks_markers_and_paths_in_a_scaled_world() -> void:
	var world := _world()
	world.transform = Transform2D(0, Vector2(2, 2), 0, Vector2(100, 0))
	var path: Path2D = _add(world, Path2D.new(), "Round", Vector2(0, 80))
	path.curve = Curve2D.new()
	path.curve.add_point(Vector2(176, 0))
	path.curve.add_point(Vector2(48, 0))
	var guard: Npc = _add(world, Npc.new(), "Guard", Vector2(48, 48))
	guard.waypoints = [_add(world, Marker2D.new(), "Post", Vector2(176, 48)), path]
	var heard := []
	guard.state_changed.connect(func(from: String, to: String) -> void: heard.append([from, to]))
	var note_arrival := func(name: String, data: Dictionary) -> void:
		if name == "arrived":
			heard.append(data.to)
	guard.event.connect(note_arrival)
	world.start()
	_run(world, 190)
	equal(heard, [["", "patrol"], Vector2(176, 48), Vector2(176, 80), Vector2(48, 80)])
	var body: Dictionary = guard.ask("body")
	equal(guard.global_position.is_equal_approx(Vector2(100 + 2 * body.x, 2 * body.y)), true)
	equal(guard.push("walk_to", {to = "Post"}), OK)
	equal(guard.push("set", {params = {waypoints = ["Round"]}}), OK)


func test_exports_are_params_and_a_scripts_events_are_apart() -> void:
	var world := _world()
	var clerk: Npc = _add(world, Clerk.new(), "Clerk", Vector2(48, 48))
	clerk.behaviour = "res://npcs/clerk.lua"
	clerk.params = {greeting = "hello"}
	world.sim.provide("pay", func(who: String, price: int) -> Array: return [world.npc(who) == clerk, price])
	var heard := []
	clerk.died.connect(heard.append.bind("died"))
	clerk.script_event.connect(func(name: String, data: Variant) -> void: heard.append([name, data.left]))
	world.script_event.connect(func(who: String, _name: String, _data: Variant) -> void: heard.append(who))
	world.start()
	equal(clerk.ask("params"), {"greeting": "hello", "price": 4})
	world.sim.push({do = "send", who = clerk, event = "buy"})
	_run(world, 1)
	equal(heard, [["died", [true, 4]], "Clerk"])


func test_a_dead_npc_is_hidden_until_a_rollback() -> void:
	var world := _world()
	var rat: Npc = _add(world, Npc.new(), "Rat", Vector2(48, 48))
	var heard := []
	rat.damaged.connect(func(amount: float, left: float) -> void: heard.append([amount, left]))
	rat.died.connect(heard.append.bind("died"))
	rat.removed.connect(heard.append.bind("removed"))
	world.body_removed.connect(heard.append)
	world.restored.connect(heard.append.bind("restored"))
	world.start()
	var alive := world.sim.checkpoint()
	rat.push("damage", {amount = 100})
	_run(world, 3)
	equal([rat.visible, rat.handle, rat.ask("body")], [false, 0, null])
	var dead := world.sim.save()
	world.restore(alive)
	equal([rat.visible, rat.ask("body").health], [true, 100.0])
	world.resume(dead)
	equal(rat.visible, false)
	equal(heard, [[100.0, 0.0], "died", "removed", "Rat", "restored", "removed", "restored"])


func test_nodes_that_come_move_and_go_take_their_bodies_along() -> void:
	var world := _world()
	var group := _add(world, Node2D.new(), "Group", Vector2(64, 0))
	world.start()
	var first: Npc = _add(world, Npc.new(), "Rat", Vector2(48, 48))
	var second: Npc = _add(group, Npc.new(), "Rat", Vector2(48, 48))
	var hero: Npc = _add(world, Npc.new(), "Hero", Vector2(176, 80))
	hero.is_player = true
	hero.moved_by_game = true
	_run(world, 1)
	equal(world.sim.ids(), PackedStringArray(["Rat", "Rat_2", "player"]))
	equal([second.ask("body").x, second.position], [112.0, Vector2(48, 48)])

	var handle := second.handle
	second.reparent(world)
	first.free()
	hero.position.x = 172
	_run(world, 1)
	equal(world.sim.ids(), PackedStringArray(["Rat_2", "player"]))
	equal([second.ask("body").handle, hero.ask("body").x], [handle, 172.0])

	world.remove_child(second)
	_run(world, 1)
	world.add_child(second)
	_run(world, 1)
	equal(world.sim.ids(), PackedStringArray(["player", "Rat_2"]))


func test_a_scripts_bodies_get_scenes_which_a_rollback_frees() -> void:
	var world := _world()
	var template := Npc.new()
	world.scenes = {help = PackedScene.new()}
	world.scenes.help.pack(template)
	template.free()
	var clerk: Npc = _add(world, Npc.new(), "Clerk", Vector2(48, 48))
	clerk.behaviour = "npcs.clerk"
	var heard := []
	world.body_spawned.connect(heard.append)
	world.start()
	var alone := world.sim.checkpoint()
	for _again in 2:
		clerk.push("send", {event = "hire"})
		_run(world, 2)
		var help := world.npc("help_2")
		equal(help.position.x, help.ask("body").x)
		world.restore(alone)
		equal([help.is_queued_for_deletion(), world.npc("help_2")], [true, null])
	equal(heard, ["help_1", "help_2", "help_1", "help_2"])


func test_a_node_takes_the_body_of_a_scenario_that_has_its_id() -> void:
	var world := _world()
	var toml := "map.rows = 'a...b'\n[[npc]]\nid = 'Rat'\nat = 'b'"
	world.sim.add_file("res://level.toml", toml.to_utf8_buffer())
	world.scenario = "res://level.toml"
	var rat: Npc = _add(world, Npc.new(), "Rat", Vector2.ZERO)
	_add(world, Npc.new(), "Cat", Vector2(16, 16))
	var heard := []
	world.tiles_changed.connect(func(cells: Array) -> void: heard.append([cells[0].column, cells[0].tile.solid]))
	world.start()
	world.sim.push({do = "set_tile", at = Vector2(80, 16), tile = "#"})
	_run(world, 1)
	equal([world.sim.ids(), rat.position, heard], [PackedStringArray(["Rat", "Cat"]), Vector2(144, 16), [[2, true]]])


func test_a_rollback_in_a_signal_drops_the_ticks_other_events() -> void:
	var world := _world()
	var rat: Npc = _add(world, Npc.new(), "Rat", Vector2(48, 48))
	world.start()
	var alive := world.sim.checkpoint()
	var heard := []
	rat.damaged.connect(func(_amount: float, _left: float) -> void: world.restore(alive))
	rat.died.connect(heard.append.bind("died"))
	rat.push("damage", {amount = 100})
	_run(world, 3)
	equal([heard, rat.ask("body").health], [[], 100.0])
