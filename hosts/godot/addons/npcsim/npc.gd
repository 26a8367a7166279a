class_name Npc
extends Node2D
## A body of an [NpcWorld]: an NPC or a player. Put its sprite under it.
##
## The exports are read when the body is made. Freeing the node removes the body.
## In a script that extends it, each export of the group [code]Params[/code] is a param.

## It has entered a state. [param from] is empty for its first.
signal state_changed(from: String, to: String)
## A walk has reached its goal.
signal arrived
signal damaged(amount: float, health_left: float)
signal died
## Its body has left the world, and the node is hidden. A rollback may bring it back.
signal removed
## Any built-in event, the above too.
signal event(name: String, data: Dictionary)
## Its script has called [code]npc:emit[/code].
signal script_event(name: String, data: Variant)

## By default, the nearest one above it.
@export var world: NpcWorld
## By default the node's name, or [code]player[/code], with a number if that is taken.
@export var body_id := ""
@export var is_player := false
## Reports this node's position before each tick, and never sets it. For the child of a [CharacterBody2D].
@export var moved_by_game := false
## A Lua file, or a built-in's name. Without one, an NPC runs [code]standard[/code].
@export_file("*.lua") var behaviour := ""
## Values for the behaviour's params.
@export var params := {}
## The param [code]waypoints[/code]. A [Path2D] stands for all its points.
@export var waypoints: Array[Node2D] = []
@export_range(0.1, 1024, 0.1, "suffix:px") var radius := 8.0
@export_range(0, 1000, 1, "or_greater", "suffix:px/s") var speed := 100.0
@export var starting_health := 100.0
@export var tags := PackedStringArray()
## Any other keys of a scenario's [code][[npc]][/code], such as [code]opens_doors[/code].
@export var keys := {}

## Its body's handle, or 0 while it has none.
var handle := 0

## The world above it, if none was named.
var _found: NpcWorld


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		if not world or world == _found:
			_found = _world_above()
			world = _found
		if world:
			world.bodies.add(self)
		else:
			push_error("%s needs an NpcWorld above it, or in its `world`" % get_path())
	elif what == NOTIFICATION_EXIT_TREE and is_instance_valid(world):
		world.bodies.remove(self)


## Keeps an input about this body for the next tick: [code]push("walk_to", {"to": "door"})[/code].
func push(action: String, input := {}) -> Error:
	return world.sim.push(input.merged({do = action, who = {handle = handle}}))


## Answers a question about this body, such as [code]body[/code], [code]memory[/code] or
## [code]path[/code]. It gives null while there is no body.
func ask(question: String, details := {}) -> Variant:
	return world.sim.ask(details.merged({ask = question, who = {handle = handle}})) if handle else null


## The table that a scenario's [code][[npc]][/code] would hold.
func to_table() -> Dictionary:
	var table := {id = body_id, at = _plain(self), radius = radius, speed = speed, health = starting_health}
	table.merge({tags = tags, params = _all_params()})
	if is_player:
		table.player = true
	if behaviour:
		table.behaviour = behaviour.trim_prefix("res://").trim_suffix(".lua")
	return table.merged(keys, true)


## Turns one of [method NpcSimulation.event] into signals.
func emit_event(happened: Dictionary) -> void:
	var data: Variant = happened.data
	if happened.from_script:
		script_event.emit(happened.name, data)
		return
	event.emit(happened.name, data if data else {})
	match happened.name:
		"state":
			state_changed.emit(data.from if data.get("from") else "", data.to)
		"arrived":
			arrived.emit()
		"damaged":
			damaged.emit(data.amount, data.health)
		"died":
			died.emit()


func _world_above() -> NpcWorld:
	var node := get_parent()
	while node and not node is NpcWorld:
		node = node.get_parent()
	return node


func _all_params() -> Dictionary:
	var all := {}
	var group := ""
	for property in get_property_list():
		if property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_CATEGORY):
			group = property.name
		elif group == "Params" and property.usage & PROPERTY_USAGE_EDITOR and get(property.name) != null:
			all[property.name] = _plain(get(property.name))
	if waypoints:
		all.waypoints = _plain(waypoints)
	for key: String in params:
		all[key] = _plain(params[key])
	return all


## A node is its position, but another Npc is its body.
func _plain(value: Variant) -> Variant:
	if value is Array:
		var items := []
		for item: Variant in value:
			items.append_array(_plain(item) if item is Path2D else [_plain(item)])
		return items
	if value is Path2D:
		var points: PackedVector2Array = value.curve.tessellate() if value.curve else []
		return Array(world.global_transform.affine_inverse() * value.global_transform * points)
	if value is Node2D and (value == self or not value is Npc):
		return world.to_local(value.global_position)
	return value
