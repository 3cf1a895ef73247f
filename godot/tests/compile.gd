## Compiles every script of the project. The project's settings make each warning an error.
extends SceneTree


func _initialize() -> void:
	var failures := 0
	for file: String in DirAccess.get_files_at("res://"):
		if file.ends_with(".gd"):
			var script := load("res://" + file) as GDScript
			failures += int(script == null or not script.can_instantiate())
	quit(failures)
