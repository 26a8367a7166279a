extends RefCounted
## Writes tile layers and markers as a Tiled map, so that npcsim's one reader says what they mean.

## Godot's flags of a turned or flipped cell, and Tiled's.
const FLIPS := {
	TileSetAtlasSource.TRANSFORM_FLIP_H: 0x80000000,
	TileSetAtlasSource.TRANSFORM_FLIP_V: 0x40000000,
	TileSetAtlasSource.TRANSFORM_TRANSPOSE: 0x20000000,
}

## Why [method write] gave nothing.
var problem := ""

var _world: Node2D
var _collision_mask: int
var _size: Vector2i
var _tiles: Array[Dictionary] = []
## Each [TileData]'s number in the map, which counts from 1.
var _numbers := {}


func _init(world: Node2D, collision_mask: int) -> void:
	_world = world
	_collision_mask = collision_mask


func write(layers: Array[TileMapLayer], places: Array[Node2D]) -> String:
	var written := []
	for layer in layers:
		problem = _check(layer)
		if problem:
			return ""
		written.append(_tile_layer(layer))
	var objects := []
	for place in places:
		objects.append(_object(place, objects.size() + 1))
	written.append({type = "objectgroup", name = "places", objects = objects})

	var sides := {tilewidth = _size.x, tileheight = _size.y}
	var tileset := {firstgid = 1, name = "tiles", columns = 0, tilecount = _tiles.size(), tiles = _tiles}
	var map := {type = "map", version = "1.10", orientation = "orthogonal", infinite = true, width = 1, height = 1}
	map.merge({layers = written, tilesets = [tileset.merged(sides)]})
	return JSON.stringify(map.merged(sides), "", true, true)


func _check(layer: TileMapLayer) -> String:
	if not layer.tile_set:
		return "%s has no TileSet" % layer.name
	if layer.tile_set.tile_shape != TileSet.TILE_SHAPE_SQUARE:
		return "the tile shape of %s must be Square" % layer.name
	if _size and _size != layer.tile_set.tile_size:
		return "the tiles of %s are not the size of the first layer's" % layer.name
	_size = layer.tile_set.tile_size
	if not _in_world(layer).is_equal_approx(Transform2D(0, _offset(layer) * _size)):
		return "%s may be moved by whole tiles only: move, scale or turn the NpcWorld instead" % layer.name
	return ""


func _in_world(node: Node2D) -> Transform2D:
	if _world.is_ancestor_of(node):
		return node.get_relative_transform_to_parent(_world)
	return _world.global_transform.affine_inverse() * node.global_transform


func _offset(layer: TileMapLayer) -> Vector2i:
	return Vector2i((_in_world(layer).origin / Vector2(_size)).round())


func _tile_layer(layer: TileMapLayer) -> Dictionary:
	var used := layer.get_used_rect()
	var cells := PackedInt64Array()
	cells.resize(used.get_area())
	for cell in layer.get_used_cells():
		var number := _number(layer, layer.get_cell_tile_data(cell))
		for flip: int in FLIPS:
			if layer.get_cell_alternative_tile(cell) & flip:
				number |= FLIPS[flip]
		cells[(cell.y - used.position.y) * used.size.x + cell.x - used.position.x] = number
	var corner := used.position + _offset(layer)
	var chunk := {x = corner.x, y = corner.y, width = used.size.x, height = used.size.y, data = cells}
	# By its name alone, a layer called Walls would be solid in npcsim and not in Godot.
	return {type = "tilelayer", name = "%s layer" % layer.name, chunks = [chunk] if cells else []}


func _number(layer: TileMapLayer, data: TileData) -> int:
	var key := [data, layer.collision_enabled]
	if key not in _numbers:
		var tile := {id = _tiles.size()}
		# A scene's tile has no data.
		if data:
			tile.properties = _properties(layer.tile_set, data)
			var shapes := _shapes(layer.tile_set, data) if layer.collision_enabled else []
			if shapes:
				tile.objectgroup = {type = "objectgroup", objects = shapes}
		_tiles.append(tile)
		_numbers[key] = _tiles.size()
	return _numbers[key]


## Every tile has a value in every custom data layer, so zero, false and no text say nothing.
func _properties(tile_set: TileSet, data: TileData) -> Array:
	const TYPES := {
		TYPE_BOOL: "bool", TYPE_INT: "int", TYPE_FLOAT: "float", TYPE_STRING: "string", TYPE_STRING_NAME: "string"
	}
	var properties := []
	for index in tile_set.get_custom_data_layers_count():
		var value: Variant = data.get_custom_data_by_layer_id(index)
		if typeof(value) in TYPES and value:
			var name := tile_set.get_custom_data_layer_name(index)
			properties.append({name = name, type = TYPES[typeof(value)], value = value})
	return properties


func _shapes(tile_set: TileSet, data: TileData) -> Array:
	var shapes := []
	for physics in tile_set.get_physics_layers_count():
		if not tile_set.get_physics_layer_collision_layer(physics) & _collision_mask:
			continue
		for index in data.get_collision_polygons_count(physics):
			var points := data.get_collision_polygon_points(physics, index)
			var shape := {id = shapes.size() + 1, x = _size.x / 2.0, y = _size.y / 2.0, polygon = _points(points)}
			if data.is_collision_polygon_one_way(physics, index):
				shape.type = "platform"
			if points:
				shapes.append(shape)
	return shapes


func _object(place: Node2D, id: int) -> Dictionary:
	var placement := _in_world(place)
	if place is Path2D and place.curve and place.curve.point_count > 1:
		var route := _points(placement * (place as Path2D).curve.tessellate())
		return {id = id, name = place.name, x = 0, y = 0, polyline = route}
	return {id = id, name = place.name, x = placement.origin.x, y = placement.origin.y, point = true}


func _points(points: PackedVector2Array) -> Array:
	return Array(points).map(func(point: Vector2) -> Dictionary: return {x = point.x, y = point.y})
