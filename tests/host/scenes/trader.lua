return {
  params = { stock = { 3 } },
  states = {
    trading = {
      enter = function(npc)
        world.memory.ledger = world.memory.ledger or { field = world:flow_field("g") }
        npc.memory.ledger = world.memory.ledger
        npc.memory.met = { self = npc.memory }
      end,
      update = function(npc)
        local ledger, other = npc.memory.ledger, npc:nearby(64)[1]
        ledger[npc] = (ledger[npc] or 0) + math.random(3)
        npc.memory.met[other or npc] = { tick = world.tick, way = world:cost_at(ledger.field, npc) }
        npc.params.stock[1] = ledger[npc] % 7
        world.memory.wage = rawget(_G, "WAGE")
        if not npc.order or math.random(20) == 1 then
          npc:go_to(world:step_at(ledger.field, npc) or "t")
        end
        if math.random(60) == 1 then
          world:set_tile({ tile = { 5, 2 } }, "+")
        end
      end,
      on = {
        hire = function(_, which)
          world:spawn({ behaviour = which == 0 and "porter" or "crier" })
        end,
      },
    },
  },
}
