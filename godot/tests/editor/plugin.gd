## Edits the example as a user would, and reloads the extension under it.
@tool
extends EditorPlugin

const EXTENSION := "res://addons/retick/retick.gdextension"

var failures := 0


func check(holds: bool, text: String) -> void:
	if not holds:
		failures += 1
		printerr("FAILED: ", text)


func settle() -> void:
	for frame: int in 10:
		await get_tree().process_frame


func _enter_tree() -> void:
	await settle()
	while EditorInterface.get_resource_filesystem().is_scanning():
		await settle()
	EditorInterface.open_scene_from_path("res://main.tscn")
	await settle()
	# Untyped, since the classes go and come back.
	var game: Node = EditorInterface.get_edited_scene_root()
	var crate: Node = game.get_node("Crates").get_child(0)
	check(not game.call("is_running"), "a match runs in the editor")
	crate.set("mass", 12.5)
	game.set("tick_rate", 30)
	EditorInterface.inspect_object(crate)
	for turn: int in 3:
		check(GDExtensionManager.reload_extension(EXTENSION) == GDExtensionManager.LOAD_STATUS_OK, "reloading")
		await settle()
		check(crate.get_class() == "RetickRigidBody3D" and crate.get("mass") == 12.5, "a body's properties last")
		check(game.get("tick_rate") == 30 and game.get("player_scene") is PackedScene, "the match's last")
		check(str(game.get_node("Hinge").get("node_a")) != "", "a joint's last")
		check(crate.call("get_problems") == PackedStringArray(), "a good body has no warning")
		game.get_node("Crates").get_child(-1).free()
	crate.set("scale", Vector3(-1, 1, 1))
	check(crate.call("get_problems") != PackedStringArray(), "a mirrored body has a warning")
	game.get_node("Seesaw").free()
	check(game.get_node("Hinge").call("get_problems") != PackedStringArray(), "a joint without its body has one")
	await settle()
	printerr("EDITOR PASSED" if failures == 0 else "EDITOR FAILED")
	get_tree().quit(failures)
