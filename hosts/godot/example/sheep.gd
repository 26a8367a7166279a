extends Npc

@export_group("Params")
## How near the dog may come before it runs, in px.
@export var wariness := 80.0


func _ready() -> void:
	state_changed.connect(_show_state)
	world.restored.connect(func() -> void: _show_state("", ask("body").state))


func _show_state(_from: String, to: String) -> void:
	modulate = {"scared": Color.LIGHT_PINK, "penned": Color.PALE_GREEN}.get(to, Color.WHITE)
