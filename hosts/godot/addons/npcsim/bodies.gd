extends RefCounted
## Pairs an [NpcWorld]'s [Npc] nodes with its bodies.

## Marks a node that was made from the world's scenes.
const MADE := &"_npcsim_made"
## Marks a node that is hidden for having no body.
const HIDDEN := &"_npcsim_hidden"

var _world: Node2D
var _sim: NpcSimulation
## Every node in the tree, in order of entering. The value is whether its body is still to be made.
var _nodes := {}
## Those that have an id, whether or not a body has it now.
var _by_id := {}
var _by_handle := {}
## The nodes that have left the tree since the last tick, by instance, each with its body's id.
var _departed := {}


func _init(world: Node2D, sim: NpcSimulation) -> void:
	_world = world
	_sim = sim


func add(npc: Npc) -> void:
	# One that is only being given another parent keeps its body.
	var is_back := _departed.erase(npc.get_instance_id())
	_nodes[npc] = not is_back and not npc.has_meta(MADE)
	if is_back:
		_by_id[npc.body_id] = npc
		_by_handle[npc.handle] = npc


func remove(npc: Npc) -> void:
	_nodes.erase(npc)
	if _by_id.get(npc.body_id) == npc:
		_by_id.erase(npc.body_id)
	if _by_handle.erase(npc.handle):
		_departed[npc.get_instance_id()] = npc.body_id


func of_handle(handle: int) -> Npc:
	return _by_handle.get(handle)


func of_id(id: String) -> Npc:
	return _by_id.get(id)


## The game's own nodes, each with an id, for a new level.
func for_a_level() -> Array:
	var own := _nodes.keys().filter(func(npc: Npc) -> bool: return not npc.has_meta(MADE))
	_give_ids(own)
	return own


## Follows a load. [param placed] is whether the game's nodes were part of the level.
func begin(placed: bool) -> void:
	_departed.clear()
	for npc: Npc in _nodes.keys():
		_nodes[npc] = not placed and not npc.has_meta(MADE)
		_unbind(npc)
	match_bodies()


## Pushes what the game has done to nodes since the last tick.
func push_inputs() -> void:
	for instance: int in _departed:
		var gone := instance_from_id(instance) as Npc
		if gone and gone.world == _world:
			gone.handle = 0
		if _body(_departed[instance]):
			_sim.push({do = "despawn", who = _departed[instance]})
	var leaving := _departed.values()
	_departed.clear()
	var newcomers := _nodes.keys().filter(func(npc: Npc) -> bool: return _nodes[npc])
	_give_ids(newcomers)
	for npc: Npc in newcomers:
		# The id of a body that leaves on this tick is free on the next.
		if npc.body_id not in leaving:
			_nodes[npc] = false
			_sim.push({do = "spawn", npc = npc.to_table()})
	for npc: Npc in _by_handle.values():
		if npc.moved_by_game:
			npc.push("report", {at = _world.to_local(npc.global_position)})


## Gives a body its node: the one with its id, or else one made from the world's scenes.
func bind(id: String) -> void:
	var npc := of_id(id)
	if not npc and not _world.scenes:
		return
	var body: Variant = _body(id)
	if not body:
		return
	if not npc:
		npc = _make(body)
	if not npc:
		return
	_nodes[npc] = false
	if _by_handle.get(npc.handle) == npc:
		_by_handle.erase(npc.handle)
	_by_handle[body.handle] = npc
	npc.handle = body.handle
	if npc.has_meta(HIDDEN):
		npc.remove_meta(HIDDEN)
		npc.show()


## Follows the removal of a body.
func release(npc: Npc) -> void:
	_unbind(npc)
	if npc.visible:
		npc.set_meta(HIDDEN, true)
		npc.hide()
	npc.removed.emit()


## For when events cannot tell what has changed.
func match_bodies() -> void:
	var ids := _sim.ids()
	var present := {}
	for id in ids:
		present[id] = true
	var before := _by_handle.values()
	_by_handle.clear()
	for npc: Npc in before:
		npc.handle = 0
	for id in ids:
		bind(id)
	for npc: Npc in before:
		if npc.body_id not in present:
			release(npc)


func move_nodes(blend: float) -> void:
	if not _by_handle:
		return
	var handles := _sim.handles()
	var points := _world.global_transform * _sim.positions(blend)
	for handle: int in _by_handle:
		var npc: Npc = _by_handle[handle]
		var index := handles.bsearch(handle)
		if not npc.moved_by_game and index < handles.size() and handles[index] == handle:
			npc.global_position = points[index]


func _unbind(npc: Npc) -> void:
	_by_handle.erase(npc.handle)
	npc.handle = 0
	if npc.has_meta(MADE):
		_by_id.erase(npc.body_id)
		npc.queue_free()


func _make(body: Dictionary) -> Npc:
	var scene: PackedScene = _world.scenes.get(body.group)
	var node := scene.instantiate() if scene else null
	if not node is Npc:
		if node:
			push_error("the root of the scene for `%s` must be an Npc" % body.group)
			node.free()
		return null
	var npc := node as Npc
	npc.body_id = body.id
	npc.handle = body.handle
	npc.position = Vector2(body.x, body.y)
	npc.set_meta(MADE, true)
	_by_id[body.id] = npc
	_world.add_child(npc)
	return npc


func _body(id: String) -> Variant:
	return _sim.ask({ask = "body", who = id}) if _sim.is_loaded() else null


## Ids that the game has chosen come first. If it has chosen one twice, npcsim says so.
func _give_ids(npcs: Array) -> void:
	for npc: Npc in npcs:
		if npc.body_id and npc.body_id not in _by_id:
			_by_id[npc.body_id] = npc
	var numbers := {}
	for npc: Npc in npcs:
		if npc.body_id:
			continue
		var stem := "player" if npc.is_player else String(npc.name)
		npc.body_id = stem
		while npc.body_id in _by_id or npc.body_id in _departed.values():
			numbers[stem] = numbers.get(stem, 1) + 1
			npc.body_id = "%s_%d" % [stem, numbers[stem]]
		_by_id[npc.body_id] = npc
