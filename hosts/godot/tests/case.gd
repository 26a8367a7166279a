extends SceneTree
## Runs each method whose name begins with "test_". A script's error only prints, so whoever runs
## this must look at the output too.

var _failures := 0


func _process(_delta: float) -> bool:
	for method in get_method_list():
		if method.name.begins_with("test_"):
			call(method.name)
			for child in root.get_children():
				child.free()
			print("ran ", method.name)
	quit(1 if _failures else 0)
	return false


func equal(found: Variant, expected: Variant) -> void:
	if typeof(found) != typeof(expected) or found != expected:
		_failures += 1
		push_error("expected %s, found %s" % [var_to_str(expected), var_to_str(found)])


func contains(text: String, part: String) -> void:
	equal(part if part in text else text, part)
