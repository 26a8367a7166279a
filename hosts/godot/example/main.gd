extends Node2D
## Herd the sheep into the pen. On leaving, the game is recorded in user://sheepdog.replay, or in the
## file that is named after "--".

const HELP := "Arrows run, Space barks, Backspace undoes, Escape quits"

var _penned := 0
## Of when the last sheep was penned.
var _checkpoint: NpcCheckpoint

@onready var _world: NpcWorld = $World
@onready var _dog: Npc = $World/Dog


func _ready() -> void:
	_world.sim.provide("penned", func() -> int: return _penned)
	_world.before_tick.connect(_steer)
	_world.script_event.connect(_count)
	_world.start()
	_world.sim.record()
	_keep()


func _exit_tree() -> void:
	var arguments := OS.get_cmdline_user_args()
	var file := FileAccess.open(arguments[0] if arguments else "user://sheepdog.replay", FileAccess.WRITE)
	file.store_buffer(_world.sim.finish_recording())


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_select"):
		_world.sim.push({do = "noise", at = _dog.position, range = 200})
	elif event.is_action_pressed("ui_text_backspace"):
		_world.restore(_checkpoint)
	elif event.is_action_pressed("ui_cancel"):
		get_tree().quit()


func _steer() -> void:
	_dog.push("move", {direction = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")})


func _count(_who: String, event: String, _data: Variant) -> void:
	if event == "penned":
		_penned += 1
		_keep()


func _keep() -> void:
	_checkpoint = _world.sim.checkpoint()
	$Score.text = "%d of %d penned.  %s" % [_penned, get_tree().get_nodes_in_group("sheep").size(), HELP]
