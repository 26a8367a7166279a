extends SceneTree
## What reading 10,000 roaming bodies and the events adds to a tick. It needs a release build.

const BODIES := 10000
## In tiles: four for each body.
const SIDE := 200
const TICKS := 600


func _init() -> void:
	var rows := (".".repeat(SIDE) + "\n").repeat(SIDE)
	var roamers := {id = "n", count = BODIES, at = Rect2(0, 0, 32 * SIDE, 32 * SIDE), params = {roam = true}}
	var sim := NpcSimulation.new()
	sim.load({map = {rows = rows}, npc = [roamers]})
	var ticks := []
	var reads := []
	for _tick in TICKS:
		var before := Time.get_ticks_usec()
		sim.step()
		var stepped := Time.get_ticks_usec()
		sim.handles()
		sim.positions()
		sim.states()
		sim.event_kinds()
		sim.event_handles()
		reads.append(Time.get_ticks_usec() - stepped)
		ticks.append(stepped - before)
	var tick := _median(ticks)
	print(
		"medians: a tick %d µs, reading %d µs, which adds %.1f %%" % [tick, _median(reads), 100 * _median(reads) / tick]
	)
	quit()


func _median(times: Array) -> float:
	times.sort()
	return times[times.size() >> 1]
