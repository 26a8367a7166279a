@tool
extends EditorExportPlugin
## Adds the project's Lua scripts, maps and scenarios to an exported game.

const EXTENSIONS := ["lua", "tmx", "tsx", "tx", "tmj", "tsj", "tj", "world", "tiled-project", "ldtk", "ldtkl", "map"]

## By extension, what shows a file to be a scenario or Tiled's. Any other may be a tool's settings,
## which must not be shipped.
const MARKS := {
	"toml": r"(?m)^\s*(\[\s*map\s*[\].]|map\s*[.=])",
	"xml": r"<(map|tileset|template)[\s>]",
	"json": r'"type"\s*:\s*"(map|tileset|template)"',
}


func _get_name() -> String:
	return "npcsim"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_add_folder("res://")


func _add_folder(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if _is_needed(path):
			add_file(path, FileAccess.get_file_as_bytes(path), false)
	for inner in DirAccess.get_directories_at(folder):
		if not inner.begins_with("."):
			_add_folder(folder.path_join(inner))


func _is_needed(path: String) -> bool:
	var extension := path.get_extension().to_lower()
	if extension in MARKS:
		return RegEx.create_from_string(MARKS[extension]).search(FileAccess.get_file_as_string(path)) != null
	return extension in EXTENSIONS
