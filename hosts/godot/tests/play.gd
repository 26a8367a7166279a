extends SceneTree
## Plays the example's main scene by its keys, frame by frame. Run it with --fixed-fps 60.
## A second argument after "--" names a screenshot.


func _initialize() -> void:
	change_scene_to_file("res://main.tscn")
	await _hold(KEY_UP, 20)
	await _hold(KEY_BACKSPACE, 2)
	await _hold(KEY_RIGHT, 130)
	await _hold(KEY_SPACE, 40)
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() > 1:
		root.get_texture().get_image().save_png(arguments[1])
	await _hold(KEY_ESCAPE, 2)
	push_error("Escape did not end the game")
	quit(1)


func _hold(key: Key, frames: int) -> void:
	for pressed: bool in [true, false]:
		await process_frame
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = pressed
		Input.parse_input_event(event)
		for _frame in frames if pressed else 0:
			await process_frame
