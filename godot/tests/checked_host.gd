## Hosts the project's main scene under the rollback check, on virtual time, and holds each action in turn.
extends SceneTree


func _initialize() -> void:
	await process_frame
	var scene := load(str(ProjectSettings.get_setting("application/run/main_scene"))) as PackedScene
	var game: RetickMatch = scene.instantiate()
	game.port = 0
	game.auto_advance = false
	game.check_rollback = true
	game.rollback_check_failed.connect(func(explanation: String) -> void: push_error(explanation))
	root.add_child(game)
	var status := game.host()
	game.advance(0.0)
	game.child_entered_tree.connect(func(node: Node) -> void: print("SPAWNED " if node is RetickBody3D else "", node))
	for action: StringName in InputMap.get_actions():
		if action.begins_with("ui_"):
			continue
		game.set_action(action)
		for frame: int in 40:
			game.advance(1.0 / 60.0)
			await process_frame
		game.set_action(action, 0.0)
	quit(status)
