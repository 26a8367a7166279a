-- Flies straight until it meets a wall or a body of the other side.

---@param npc npcsim.Npc
local function fly(npc)
  npc:move(npc.angle, { speed = 400 })
end

---@param npc npcsim.Npc
---@param hit { other: string? }
local function land(npc, hit)
  if hit.other then
    npc:hurt(hit.other, 8, { push = npc.velocity / 4 })
  end
  world:despawn(npc)
end

---@type npcsim.Behaviour
return { states = { fly = { enter = fly, on = { bumped = land, hit_wall = land } } } }
