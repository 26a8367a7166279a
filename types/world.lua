---@meta
-- The types of `world` and `game`, for lua-language-server. They build on npcsim.lua.

---@class npcsim.LinkOptions
---@field both_ways boolean? True by default.
---@field seconds number? How long a crossing takes.
---@field kind string? The name by which a `terrain` prices or bars it.

---@class npcsim.PathSegment
---@field kind "walk"|"jump"|"fall"|"ladder"|"link"
---@field points npcsim.Point[] Its ends, and between them a walk's corners or an arc's ticks.

---@class npcsim.SearchOptions
---@field radius number? Of the body that must fit.
---@field opens_doors boolean?
---@field breaches boolean?
---@field terrain table<string, number|false>? The cost of each kind of ground, or false for a wall.
---@field speed number? By which the seconds of links count.
---@field near_wall_cost boolean?
---@field reach number?
---@field max_cost number?
---@field budget integer? The work after which it gives up.
---@field stretch boolean? For a path: of a long way, only the first stretch, with an estimate of the whole cost.
---@field extra_cost (fun(x: number, y: number): number?)? Added on entering a cell, in cells.
---@field end_only (fun(x: number, y: number): boolean?)?
---@field estimate (fun(x: number, y: number): number)? The least distance to a goal of your own.

---@class npcsim.Tile
---@field symbol string
---@field solid boolean
---@field cost number
---@field end_only boolean
---@field locked boolean
---@field see_through boolean
---@field kind string
---@field opaque boolean Whether it blocks sight, for any reason.
---@field pace number
---@field ladder boolean
---@field door boolean
---@field open boolean
---@field breakable boolean
---@field one_way string[]|boolean The faces that collide, or false.

---An object of a Tiled map, or an entity of an LDtk level.
---@class npcsim.MapObject
---@field name string? As its author wrote it, so several may share it.
---@field place string? The name that means it alone, such as `door_2`.
---@field class string?
---@field room string
---@field at npcsim.Point
---@field area npcsim.Place? The box around it, unless it is a point or a line.
---@field points npcsim.Point[]? The corners of a polyline or a polygon.
---@field properties table<string, any>

---@class npcsim.FlowField
---@field goals npcsim.Point[]

---@class npcsim.World
---@field tick integer
---@field time number
---@field tick_rate integer
---@field memory table Shared by every script.
---@field width number
---@field height number
---@field cell_size number
world = {}

---@param id (string|npcsim.Npc)?
---@return npcsim.Npc? body Nil if it is not in the world.
function world:get(id) end

---In order of spawning.
---@param tag string
---@return npcsim.Npc[]
function world:tagged(tag) end

---In order of spawning.
---@return npcsim.Npc[]
function world:bodies() end

---The bodies within `range` of a place, nearest first.
---@param place npcsim.Where
---@param range number
---@param tag string?
---@return npcsim.Npc[]
function world:nearby(place, range, tag) end

---@param place npcsim.Where
---@return npcsim.Vector
function world:point(place) end

---The map's objects of a class, in any letter case, or all of them.
---@param class string?
---@return npcsim.MapObject[]
function world:objects(class) end

---@param place npcsim.Where
---@return npcsim.Tile
function world:tile(place) end

---Changes a tile, or every tile of an area.
---@param place npcsim.Place
---@param tile string|table A character of the legend, or a table such as `{ door = true }`.
function world:set_tile(place, tile) end

---Joins two places, as stairs or a portal do.
---@param from npcsim.Where
---@param to npcsim.Where
---@param options npcsim.LinkOptions?
---@return integer id
function world:link(from, to, options) end

---Removes a link. Those of the scenario have the ids from 1, in order.
---@param id integer
---@return boolean was_there
function world:unlink(id) end

---@param who npcsim.Who
---@param event string
---@param data any
function world:send(who, event, data) end

---@param place npcsim.Where
---@param range number
---@param data any
function world:noise(place, range, data) end

---The first point on a wall or a body between two places. A body that it starts in is passed over.
---@param from npcsim.Where
---@param to npcsim.Where
---@param options { tag: string? }? Only bodies with the tag stop it.
---@return npcsim.Point? at
---@return npcsim.Npc? body
function world:raycast(from, to, options) end

---Adds a body on the nearest free ground.
---@param npc table The keys of `[[npc]]`. With no `at`, beside the caller.
---@return string|string[] id A list, if `count` was given.
function world:spawn(npc) end

---They leave on the next tick, without dying.
---@param who npcsim.Who
function world:despawn(who) end

---The cheapest path, as the centre of every cell.
---@param from npcsim.Where
---@param to npcsim.Where|fun(x: number, y: number): boolean?
---@param options npcsim.SearchOptions?
---@return npcsim.Vector[]? path
---@return number|"unreachable"|"gave_up" cost
function world:find_path(from, to, options) end

---A path with fewer turns that is no dearer.
---@param path npcsim.Point[]
---@param options npcsim.SearchOptions?
---@return npcsim.Vector[] path
---@return number cost
function world:straighten_path(path, options) end

---Its corners only.
---@param path npcsim.Point[]
---@return npcsim.Vector[]
function world:simplify_path(path) end

---Every cell that can be reached within `max_cost`, cheapest first.
---@param from npcsim.Where
---@param options npcsim.SearchOptions?
---@return npcsim.Vector[] cells
---@return number[] costs
function world:flood_fill(from, options) end

---@param place npcsim.Where
---@param radius number
---@param filter (fun(x: number, y: number): boolean?)?
---@return npcsim.Vector?
function world:nearest_open(place, radius, filter) end

---The legal steps from a cell, for a search of your own.
---@param from npcsim.Where
---@param options npcsim.SearchOptions?
---@return npcsim.Vector[] cells
---@return number[] costs
function world:steps(from, options) end

---The way to the nearest of some goals from everywhere. It follows changes to the map, and may be
---kept in `memory`.
---@param goals npcsim.Where|npcsim.Where[]
---@param options npcsim.SearchOptions? Without functions.
---@return npcsim.FlowField
function world:flow_field(goals, options) end

---@param field npcsim.FlowField
---@param place npcsim.Where
---@return npcsim.Vector? next Nil on a goal, and off the field.
function world:step_at(field, place) end

---@param field npcsim.FlowField
---@param place npcsim.Where
---@return number?
function world:cost_at(field, place) end

---@param field npcsim.FlowField
---@param place npcsim.Where
---@return npcsim.Vector[]
function world:follow_field(field, place) end

---@param from npcsim.Where
---@param to npcsim.Where
---@return boolean
function world:line_of_sight(from, to) end

---The functions that the host, or the scenario's `[game]`, provides. They take and give plain data.
---@type table<string, fun(...: any): any>
game = {}
