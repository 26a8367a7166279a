extends SceneTree
## Runs the scenarios that are named after "--" and a folder. For each, it writes there the bytes of
## every tick's checksum, and prints the rest of its line of checksums.txt.


func _init() -> void:
	var arguments := OS.get_cmdline_user_args()
	for scenario in arguments.slice(1):
		var file := scenario.get_slice(" ", 1)
		var sim := NpcSimulation.new()
		sim.load("res://" + file)
		var sums := PackedInt64Array([sim.checksum()])
		for _tick in scenario.get_slice(" ", 0).to_int():
			sim.step()
			sums.append(sim.checksum())
		FileAccess.open(arguments[0].path_join(file.replace("/", "_")), FileAccess.WRITE).store_buffer(
			sums.to_byte_array()
		)
		print("%s %5d %s" % [String.num_uint64(sim.full_checksum(), 16).lpad(16, "0"), sim.tick(), file])
	quit()
