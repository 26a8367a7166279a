extends SceneTree
## After "--" come scenarios, each as "TICKS PATH". Prints a line for each: its path, every tick's
## checksum, and the outcome's.


func _init() -> void:
	for scenario in OS.get_cmdline_user_args():
		var file := scenario.get_slice(" ", 1)
		var sim := NpcSimulation.new()
		sim.load("res://" + file)
		var words := PackedStringArray([file, _hex(sim.checksum())])
		for _tick in scenario.get_slice(" ", 0).to_int():
			sim.step()
			words.append(_hex(sim.checksum()))
		words.append(_hex(sim.full_checksum()))
		print(" ".join(words))
	quit()


func _hex(checksum: int) -> String:
	return String.num_uint64(checksum, 16).lpad(16, "0")
