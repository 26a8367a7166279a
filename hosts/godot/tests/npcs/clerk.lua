return {
  params = { price = 0, greeting = "" },
  states = { open = {} },
  on = {
    buy = function(npc, item)
      npc:emit("died", { left = game.pay(npc, npc.params.price), item = item })
    end,
    hire = function()
      world:spawn({ id = "help", count = 2, at = { 80, 80 } })
    end,
  },
}
