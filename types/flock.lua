---@meta
-- The types of flocks and capabilities, for lua-language-server. They build on npcsim.lua.

---@alias npcsim.Progress "starting"|"running"|"complete"

---@class npcsim.TaskOptions
---@field speed number? With none, the slowest member sets the pace.
---@field flank boolean? Split over distinct routes, and arrive together.
---@field gather boolean? Stop short of each chokepoint, until `rush` is called.
---@field breachers npcsim.Npc[]? Members who can open a wall. With any, routes may lead through one.

---@class npcsim.TravelOptions: npcsim.TaskOptions
---@field formation ("herd"|"line"|"column"|"wedge")?

---@class npcsim.SpreadOptions: npcsim.TaskOptions
---@field radius number?

---What a capability is asked about.
---@class npcsim.Situation
---@field kind "target"|"chokepoint"|"wall"|"door"
---@field at npcsim.Point? Nil when the flock asks about walls in general, to plan its routes.
---@field from npcsim.Point? The last open ground before an obstacle.
---@field target npcsim.Npc? The flock's target.
---@field [string] any Whatever `act` keeps from one call to the next.

---What lies next in the way of one party.
---@class npcsim.Obstacle: npcsim.Situation
---@field party integer
---@field at npcsim.Point
---@field from npcsim.Point
---@field width number
---@field distance number From the party's foremost member, on foot.
---@field gathered boolean The party stands ready before it.
---@field waited number Seconds since the party came to it.
---@field early boolean Going on now would bring it to the goal before the other parties.

---What `scripts/capabilities/NAME.lua` returns.
---@class npcsim.Capability
---@field check fun(npc: npcsim.Npc, situation: npcsim.Situation): number? How much it would help. Nil or 0: not at all.
---@field act fun(npc: npcsim.Npc, situation: npcsim.Situation): npcsim.Progress? Called at each thought until it is complete.

---@class npcsim.Offer
---@field member npcsim.Npc
---@field capability string
---@field help number
---@field place integer Breaks ties.

---@class npcsim.Npc
---@field flock npcsim.Flock?
---@field capabilities string[] Of a flock, all that its members have.
local Npc = {}

---Becomes a member, leaving any other flock. It gets the event `joined`.
---@param flock npcsim.Flock|string
function Npc:join(flock) end

---Leaves its flock. It gets the event `left`.
function Npc:leave() end

---An order: the flock steers it from now on.
function Npc:fall_in() end

---One mind with many bodies. Its position is its centre. It takes no order that moves a body.
---@class npcsim.Flock: npcsim.Npc
---@field size integer
---@field leader npcsim.Npc? Nil while it is disorganised or empty.
---@field target npcsim.Npc?
---@field target_at npcsim.Point? Where the target was last known to be.
---@field target_age number Seconds since then. Infinite with no target.
---@field activity ("travel"|"surround"|"search")?
---@field progress npcsim.Progress
---@field distance number How far its foremost member has to walk. Infinite with no route.
local Flock = {}

---Oldest first.
---@return npcsim.Npc[]
function Flock:members() end

---The members who have a capability.
---@param capability string
---@param near npcsim.Where? Sorts them, nearest first.
---@return npcsim.Npc[]
function Flock:holders(capability, near) end

---Makes a member the leader now.
---@param member npcsim.Who
function Flock:elect(member) end

---@param seconds number For which it is disorganised when its leader dies.
function Flock:set_election_delay(seconds) end

---Looks through every member's eyes. Whoever is seen, nearest to a member, becomes the target.
---@param who npcsim.Who
---@param range number?
---@param cone number?
---@return npcsim.Npc?
function Flock:look_for(who, range, cone) end

---Makes a body the target, known to be where it is now. Nil forgets the target.
---@param who npcsim.Who?
function Flock:set_target(who) end

---Goes there, or keeps after a body.
---@param where npcsim.Where
---@param options npcsim.TravelOptions?
---@return npcsim.Progress
function Flock:travel(where, options) end

---Closes in rings, of which the first is `radius` out, or all but touching.
---@param where npcsim.Where
---@param options npcsim.SpreadOptions?
---@return npcsim.Progress
function Flock:surround(where, options) end

---Spreads out over the ground within `radius` (320) on foot.
---@param where npcsim.Where
---@param options npcsim.SpreadOptions?
---@return npcsim.Progress
function Flock:search(where, options) end

---Ends its activity.
function Flock:halt() end

---One for each party that has something in its way.
---@return npcsim.Obstacle[]
function Flock:obstacles() end

---Sends a party through the chokepoint in its way.
---@param party integer
function Flock:rush(party) end

---How many bodies that are neither members nor the target stand in a cell. Infinite in a wall.
---@param where npcsim.Where
---@return number
function Flock:density(where) end

---The clearest of a fan of rays from its centre, in degrees.
---@param towards npcsim.Where
---@param length number? 160.
---@return number? Nil if `towards` is its centre.
function Flock:clearest_heading(towards, length) end
