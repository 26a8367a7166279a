class_name NpcWorld
extends Node2D
## Runs the [Npc] nodes under it, on the [TileMapLayer]s under it.
##
## Each [Marker2D] and [Path2D] under it is a place or a route, by its name. Every point that npcsim
## takes or gives is in this node's own coordinates.

## The level has loaded. The events of loading follow.
signal started
## Inputs that are pushed now count for this tick.
signal before_tick
## The tick's events have been emitted.
signal ticked
## A rollback or a resume has changed the world, with no events to say how.
signal restored
## Any built-in event. [param who] is an id, or [code]world[/code].
signal event(who: String, name: String, data: Dictionary)
## A script has called [code]npc:emit[/code].
signal script_event(who: String, name: String, data: Variant)
signal body_spawned(id: String)
signal body_removed(id: String)
## Each cell is a dictionary with [code]column[/code], [code]row[/code] and [code]tile[/code].
signal tiles_changed(cells: Array)
## A level has not loaded, or a script's error has stopped the run.
signal failed(message: String)

const Bodies := preload("bodies.gd")
const TiledMap := preload("tiled_map.gd")
## What the tile layers are called in errors and recordings.
const MAP_FILE := "<tile layers>.tmj"
## The kinds of event that this node acts on itself.
const ALWAYS_WANTED := ["script", "spawned", "removed", "tiles_changed", "log", "script_error", "refused"]

## The level as a TOML file, in place of tile layers and [member settings].
@export_file("*.toml") var scenario := ""
## By default, all that are under this node.
@export var tile_layers: Array[TileMapLayer] = []
## Which of the tile set's physics layers make walls.
@export_flags_2d_physics var collision_mask := 1
## Other keys of a scenario, such as [code]gravity[/code], or [code]{"map": {"cell_size": 8}}[/code].
@export var settings := {}
## If it is not negative, it replaces the scenario's seed.
@export var random_seed := -1
## By a body's group, the [PackedScene] for those that have no node. Its root is an [Npc].
@export var scenes := {}
## Calls [method start] at the end of the frame in which it is ready, unless the game has.
@export var auto_start := true
## Takes the steps that each frame is owed. Turn it off to call [method step] yourself.
@export var auto_step := true

## For inputs, questions, arrays, game functions, saves, checkpoints, reloads and recordings.
var sim := NpcSimulation.new()
## Only for [Npc].
var bodies := Bodies.new(self, sim)

## Counts loads, rollbacks and resumes, after which the events of before no longer hold.
var _jumps := 0


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		set_process(true)
		_start_if_wanted.call_deferred()
	elif what == NOTIFICATION_PROCESS and sim.is_loaded():
		_frame(get_process_delta_time())


## Loads the level, with each [Npc] where it is now. After an error, any earlier level goes on.
func start() -> Error:
	var npcs := bodies.for_a_level()
	var level: Variant = scenario if scenario else _level(npcs)
	if not level:
		return ERR_INVALID_DATA
	var error := sim.load(level, random_seed)
	if error:
		failed.emit(sim.last_error())
		return error
	_jumps += 1
	bodies.begin(not scenario)
	bodies.move_nodes(1.0)
	var events := _wanted_events()
	started.emit()
	_emit(events)
	return OK


## Advances one tick, and emits its events.
func step() -> Error:
	before_tick.emit()
	bodies.push_inputs()
	var error := sim.step()
	if error:
		failed.emit(sim.last_error())
		return error
	_emit(_wanted_events())
	ticked.emit()
	return OK


## Rolls back to a [method NpcSimulation.checkpoint], and the nodes follow.
func restore(checkpoint: NpcCheckpoint) -> Error:
	return _follow(sim.restore(checkpoint))


## Goes on from a [method NpcSimulation.save], and the nodes follow.
func resume(save: PackedByteArray) -> Error:
	return _follow(sim.resume(save))


## The node of the body with this id, or null.
func npc(id: String) -> Npc:
	return bodies.of_id(id)


func _start_if_wanted() -> void:
	if auto_start and is_inside_tree() and not sim.is_loaded():
		start()


func _frame(delta: float) -> void:
	if auto_step and not sim.is_stopped():
		for _tick in sim.advance(delta):
			if step() or not is_inside_tree():
				return
	bodies.move_nodes(sim.blend() if auto_step and not sim.is_stopped() else 1.0)


func _level(npcs: Array) -> Dictionary:
	var level := settings.duplicate(true)
	for node: Npc in npcs:
		var key := "player" if node.is_player else "npc"
		var given: Variant = level.get(key, [])
		level[key] = (given if given is Array else [given]) + [node.to_table()]
	var map: Dictionary = level.get_or_add("map", {})
	if "rows" in map or "file" in map:
		return level

	var layers := tile_layers.duplicate()
	if not layers:
		layers.assign(find_children("*", "TileMapLayer", true, false))
	var places: Array[Node2D] = []
	places.assign(find_children("*", "Node2D", true, false).filter(_is_place))
	var writer := TiledMap.new(self, collision_mask)
	var text := writer.write(layers, places) if layers else ""
	if not text:
		var problem := "%s: %s" % [name, writer.problem if layers else "it needs a TileMapLayer or a scenario"]
		if sim.print_errors:
			push_error(problem)
		failed.emit(problem)
		return {}
	sim.add_file(MAP_FILE, text.to_utf8_buffer())
	map.file = MAP_FILE
	return level


## One that is part of an NPC's scene, such as a muzzle, is no place on the map.
func _is_place(node: Node) -> bool:
	if not (node is Marker2D or node is Path2D):
		return false
	while node != self and not node is Npc:
		node = node.get_parent()
	return node == self


func _follow(error: Error) -> Error:
	if not error:
		_jumps += 1
		bodies.match_bodies()
		bodies.move_nodes(1.0)
		restored.emit()
	return error


## Making an event's dictionary is slow, so those that nobody would hear of are left out.
func _wanted_events() -> Array[Dictionary]:
	var events: Array[Dictionary] = []
	var kinds := sim.event_kinds()
	var handles := sim.event_handles()
	var wants_all := not event.get_connections().is_empty()
	for index in kinds.size():
		var kind := kinds[index]
		if kind == "spawned":
			bodies.bind(sim.event(index).who)
		if wants_all or kind in ALWAYS_WANTED or bodies.of_handle(handles[index]):
			events.append(sim.event(index))
	return events


func _emit(events: Array[Dictionary]) -> void:
	var jumps := _jumps
	for happened in events:
		if _jumps != jumps:
			return
		var node := bodies.of_handle(happened.handle)
		if node:
			node.emit_event(happened)
		if happened.from_script:
			script_event.emit(happened.who, happened.name, happened.data)
		elif _jumps == jumps:
			_emit_built_in(happened)


func _emit_built_in(happened: Dictionary) -> void:
	var data: Dictionary = happened.data if happened.data else {}
	match happened.name:
		"spawned":
			body_spawned.emit(happened.who)
		"removed":
			if bodies.of_handle(happened.handle):
				bodies.release(bodies.of_handle(happened.handle))
			body_removed.emit(happened.who)
		"tiles_changed":
			tiles_changed.emit(sim.ask({ask = "changed_tiles"}))
		"log":
			print("%s: %s" % [happened.who, data.text])
		"script_error" when sim.print_errors:
			push_error(data.report)
		"refused" when sim.print_errors:
			push_error("%s: %s" % [data.input, data.why])
	event.emit(happened.who, happened.name, data)
