---@meta
-- The types of places and bodies, for lua-language-server. Units are pixels, seconds and degrees.

---@alias npcsim.Point npcsim.Vector|{ [integer]: number, x: number?, y: number? } `{ 10, 20 }`. Those that the API gives have `x` and `y` too.
---@alias npcsim.Place npcsim.Point|{ tile: integer[] }|{ area: number[] }|string
---@alias npcsim.Who npcsim.Npc|string|{ tag: string } A body, its id, or any body with a tag.
---@alias npcsim.Where npcsim.Place|npcsim.Who
---@alias npcsim.Facing "up"|"down"|"left"|"right"|"up_left"|"up_right"|"down_left"|"down_right"
---@alias npcsim.Status "standing"|"planning"|"walking"|"waiting"|"stuck"|"giving_way"|"arrived"|"unreachable"|"blocked"|"falling"|"asleep"|"frozen"

---A point that the API gave.
---@class npcsim.Vector
---@field [integer] number
---@field x number
---@field y number
---@operator add(npcsim.Point|npcsim.Npc): npcsim.Vector
---@operator sub(npcsim.Point|npcsim.Npc): npcsim.Vector
---@operator mul(number): npcsim.Vector
---@operator div(number): npcsim.Vector
---@operator unm: npcsim.Vector
local Vector = {}

---@return number
function Vector:length() end

---Of length 1, or zero for zero.
---@return npcsim.Vector
function Vector:unit() end

---In degrees, from -180 to 180.
---@return number
function Vector:angle() end

---@class npcsim.ClaimOptions
---@field capacity integer? How many may hold it. The default is 1.
---@field queue boolean? If it is full, wait for the event `claimed`.
---@field line boolean? Queue, and stand in a line meanwhile.

---@class npcsim.SpotOptions
---@field within number? On foot. The default is 320.
---@field hidden_from npcsim.Where?
---@field in_sight_of npcsim.Where?
---@field away_from npcsim.Where?
---@field distance number? The least, from `away_from`. The default is 160.
---@field score (fun(x: number, y: number): number?)? The highest wins, and nil refuses.

---@class npcsim.WalkOptions
---@field speed number?
---@field reach number? How near is near enough.
---@field nearest boolean? With no way there, go as near as possible before `unreachable`.

---@class npcsim.AwayOptions
---@field speed number?
---@field distance number?

---The data of `arrived`, `unreachable` and `blocked`.
---@class npcsim.WalkEnd
---@field to npcsim.Point?
---@field at npcsim.Point? Of `arrived`, where the body is, if that is not `to`.
---@field input boolean? The walk was ordered by an input, and not by the script.
---@field why "too_wide"|"too_high"|"too_deep"|"walled_off"|"no_ground"|nil Of `unreachable`, across platforms.
---@field gap_from npcsim.Point? The near side of the gap that `why` blames.
---@field gap_to npcsim.Point? Its far side.

---A body: an NPC or the player.
---@class npcsim.Npc
---@field id string
---@field exists boolean False once it has left the world, when nothing else can be read.
---@field x number
---@field y number
---@field position npcsim.Vector
---@field velocity npcsim.Vector
---@field facing npcsim.Facing|number Writable, also with degrees.
---@field angle number Its facing, clockwise from the right. Writable.
---@field radius number Writable. One that does not fit is refused.
---@field speed number Writable. Orders that named no speed follow it.
---@field acceleration number? In px/s². Writable.
---@field turn_rate number? In degrees a second. Writable.
---@field solid boolean If false, it and other bodies pass through each other. Writable.
---@field passes string[] The tags of those that it passes through. Writable, as a whole.
---@field immovable boolean Writable.
---@field avoid boolean Writable.
---@field opens_doors boolean Writable.
---@field terrain table? The cost of each kind of ground, or false for a wall. Writable.
---@field visibility number Multiplies the range at which others see it. Writable.
---@field jump_height number In a side view, the highest jump that it plans. Writable.
---@field step_height number In a side view, the highest step that it walks. Writable.
---@field climbs boolean In a side view, whether it uses ladders. Writable.
---@field max_drop number? In a side view, the longest fall that it plans. Writable.
---@field flies boolean In a side view, whether gravity leaves it alone. Writable.
---@field health number Writable.
---@field state string?
---@field previous_state string?
---@field state_time number? Seconds since it entered its innermost state. Nil with no behaviour.
---@field status npcsim.Status Why it is not moving.
---@field order string? The name of the call that gave its order.
---@field post npcsim.Point Where it idles. Writable.
---@field post_facing npcsim.Facing|number Which way it looks there, in degrees. Writable, also with a name.
---@field tags string[]
---@field think_rate number? Writable. Nil with no behaviour.
---@field waypoint_count integer Of its `waypoints` param.
---@field params table<string, any> Its own, and writable.
---@field meters table<string, number> Each from 0 to 1, and writable.
---@field memory table Yours alone.
---@field scratch table For reusable states to keep their data apart from `memory`.
---@field has_scratch boolean Whether `scratch` has been made yet. Asking does not make it.
local Npc = {}

---Walks there by path. Ends in `arrived`, `unreachable` or `blocked`.
---@param place npcsim.Where
---@param options npcsim.WalkOptions?
function Npc:go_to(place, options) end

---Follows by path, seen or not, until touching or within `reach`.
---@param who npcsim.Who
---@param options npcsim.WalkOptions?
function Npc:follow(who, options) end

---Runs by path to somewhere farther away, whenever it is within `distance` (160).
---@param what npcsim.Where
---@param options npcsim.AwayOptions?
function Npc:flee_from(what, options) end

---Backs off whenever it is within `distance` (48).
---@param what npcsim.Where
---@param options npcsim.AwayOptions?
function Npc:keep_away(what, options) end

---Keeps facing a body, a place or a direction. With nil, it faces the way it walks.
---@param what (npcsim.Where|npcsim.Facing|number)?
function Npc:face(what) end

---Moves by a mix of steering forces, such as `{ seek = "player", separation = 2 }`.
---@param forces table<string, any>
function Npc:steer(forces) end

---Holds a direction. A wall gives `hit_wall`.
---@param direction npcsim.Facing|number|npcsim.Point
---@param options { speed: number? }?
function Npc:move(direction, options) end

---Swings its cone through that whole angle and back, again and again. With no degrees, it stops.
---@param degrees number?
---@param seconds number?
function Npc:sweep(degrees, seconds) end

---Knockback, stopped by walls and bodies. Its order then goes on.
---@param velocity npcsim.Point In px/s.
---@param seconds number
function Npc:push(velocity, seconds) end

---Puts it and its post there at once, or as near as it fits.
---@param place npcsim.Where
function Npc:teleport(place) end

function Npc:stop() end

---In a side view, walks its platform from end to end.
---@param options { speed: number? }?
function Npc:pace(options) end

---In a side view, jumps if it is on the ground.
---@param speed number? Upwards. With none, enough for its `jump_height`, or else two and a half tiles.
function Npc:jump(speed) end

---In a side view, drops through a one-way floor, or lets go of a ladder.
function Npc:drop() end

---Moves at once, but never into a wall.
---@param dx number
---@param dy number
function Npc:nudge(dx, dy) end

---Plans its walk afresh.
function Npc:repath() end

---Centre to centre. For an absent body, `math.huge`.
---@param what npcsim.Where
---@return number
function Npc:distance_to(what) end

---@param what npcsim.Where
---@param range number?
---@param cone number? The whole angle.
---@return boolean
---@return npcsim.Npc? seen Only for a tag: the nearest in sight.
function Npc:sees(what, range, cone) end

---The one to attend to, of those in sight: the one that its order or its facing is on, until that
---is lost or another is clearly nearer.
---@param who npcsim.Who
---@param range number?
---@return npcsim.Npc? chosen
---@return boolean is_kept Whether its order or its facing is on that body already.
function Npc:choose(who, range) end

---Where they were when `sees`, or a condition, last found them.
---@param who npcsim.Who
---@return npcsim.Vector? place Nil if it has never seen them.
function Npc:last_seen(who) end

---Seconds since then, or `math.huge`.
---@param who npcsim.Who
---@return number
function Npc:unseen_for(who) end

---The other bodies within `range`, nearest first, through walls too.
---@param range number
---@param tag string?
---@return npcsim.Npc[]
function Npc:nearby(range, tag) end

---@param area npcsim.Place
---@return boolean
function Npc:is_in(area) end

---Whether that state is active, as the innermost or as one round it.
---@param name string
---@return boolean
function Npc:in_state(name) end

---@param tag string
---@return boolean
function Npc:has_tag(tag) end

---Evaluates one built-in condition. Calling the condition does the same, and for combinations too.
---@param condition npcsim.Condition
---@return boolean
function Npc:meets(condition) end

---What is left of its walk; or with a place, a path to there by its own size and doors.
---@param place npcsim.Where?
---@param options npcsim.SearchOptions?
---@return npcsim.Vector[]? path
---@return (number|"unreachable"|"gave_up")? cost Only with a place.
function Npc:path(place, options) end

---What is left of its way, or with a place, its way to there, by how each part is travelled.
---@param place npcsim.Where?
---@return npcsim.PathSegment[]? segments
---@return (number|"unreachable")? cost Only with a place.
function Npc:path_segments(place) end

---One of its `waypoints`, from 1.
---@param index integer
---@return { [integer]: number, x: number?, y: number?, dwell: number? }? waypoint Nil past the last.
function Npc:waypoint(index) end

---In a side view, the ends of the platform on which it stands.
---@return npcsim.Vector? left
---@return npcsim.Vector? right
function Npc:platform() end

---Somewhere in an area where it fits and to which it can walk.
---@param area (npcsim.Place|boolean)? With none, the whole map.
---@return npcsim.Vector?
function Npc:random_place(area) end

---The nearest point within reach that passes, or the best by `score`.
---@param options npcsim.SpotOptions?
---@return npcsim.Vector?
function Npc:find_spot(options) end

---Takes a place or a body until it is released, or the state ends. Gives nil if it is full.
---@param what npcsim.Where
---@param options npcsim.ClaimOptions?
---@return (npcsim.Vector|npcsim.Npc)?
function Npc:claim(what, options) end

---Gives up a claim or a turn in a queue, or with no argument, all of them.
---@param what npcsim.Where?
function Npc:release(what) end

---Sends itself an event later, unless it leaves the state first.
---@param seconds number
---@param event string
---@param data any
function Npc:after(seconds, event, data) end

---Cancels its timers for an event.
---@param event string
function Npc:cancel(event) end

---Tells the host, the trace, the snapshot and, on the next tick, its own handlers.
---@param event string
---@param data any
function Npc:emit(event, data) end

---Sends an event to another script, for the next tick.
---@param who npcsim.Who
---@param event string
---@param data any
function Npc:send(who, event, data) end

---Sends an event to every other body within `range`, through walls too.
---@param range number
---@param event string
---@param data any
function Npc:broadcast(range, event, data) end

---@param who npcsim.Who
---@param amount number
---@param data any
function Npc:hurt(who, amount, data) end

---Everybody else that the sound reaches within `range` gets `heard`.
---@param range number
---@param data any
function Npc:noise(range, data) end

---@param tag string
---@param on boolean? With none, true.
function Npc:set_tag(tag, on) end
