-- Which waypoint a patrol is heading for. It is kept across interruptions.

local route = {}

---@param npc npcsim.Npc
---@return integer? index Nil when there is nowhere left to go.
function route.current(npc)
  local scratch, count = npc.scratch, npc.waypoint_count
  if scratch.route_over and scratch.route_over == count then
    return nil
  end
  if (scratch.route_index or math.huge) > count then
    scratch.route_index = npc.params.waypoint_mode == "random" and math.random(count) or 1
  end
  return scratch.route_index
end

---@param npc npcsim.Npc
function route.advance(npc)
  local scratch, count, mode = npc.scratch, npc.waypoint_count, npc.params.waypoint_mode
  local index = scratch.route_index or 1
  if count == 1 or (mode == "once" and index == count) then
    scratch.route_over = count
  elseif mode == "random" then
    scratch.route_index = (index + math.random(count - 1) - 1) % count + 1
  elseif mode == "ping_pong" then
    scratch.route_back = index == count or (index > 1 and scratch.route_back)
    scratch.route_index = index + (scratch.route_back and -1 or 1)
  else
    scratch.route_index = index % count + 1
  end
end

---@param npc npcsim.Npc
function route.restart(npc)
  npc.scratch.route_index, npc.scratch.route_over, npc.scratch.route_back = nil, nil, nil
end

return route
