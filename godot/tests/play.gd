## Plays the project's main scene as its command line says, with keys that are pressed for it.
## The server says when to play and when to report, and each peer then prints where it draws every body.
extends SceneTree

const PLAY_SECONDS := 3.0

var game: RetickMatch
var worst_loss_pct := 0.0


func argument(flag: String) -> String:
	for word: String in OS.get_cmdline_user_args():
		if word.begins_with(flag + "="):
			return word.get_slice("=", 1)
	return ""


func bodies() -> Array[Node]:
	return game.find_children("*", "RetickBody3D", true, false).filter(
		func(body: RetickBody3D) -> bool: return body.exists()
	)


func picture() -> String:
	var places := {"score": [game.get("score")]}
	for body: RetickBody3D in bodies():
		var at := body.global_position
		places["Player %d" % body.player if body.player else str(body.name)] = [at.x, at.y, at.z]
	return JSON.stringify(places)


func wait_ticks(seconds: float) -> void:
	var end := game.get_tick() + roundi(seconds * game.tick_rate)
	while game.get_tick() < end:
		await process_frame
		worst_loss_pct = maxf(worst_loss_pct, game.get_stat("loss_pct"))


func serve() -> void:
	printerr("PORT ", game.get_local_port())
	while game.get_players().size() < argument("--players").to_int():
		await process_frame
	printerr("START ", picture())
	await wait_ticks(1.0)
	game.send_rpc("play")
	await wait_ticks(PLAY_SECONDS + 1.0)
	while not bodies().all(func(body: RetickBody3D) -> bool: return body.is_sleeping() or body is RetickArea3D):
		await process_frame
	await wait_ticks(2.0)
	printerr("END ", picture())
	game.send_rpc("report")
	while not game.get_players().is_empty():
		await process_frame


func play() -> void:
	await game.rpc_received
	var actions := argument("--press").split(",")
	for action: String in actions:
		Input.action_press(action)
	await wait_ticks(PLAY_SECONDS)
	for action: String in actions:
		Input.action_release(action)
	var stats := game.get_stats()
	await game.rpc_received
	printerr("END ", picture())
	stats["worst_loss_pct"] = worst_loss_pct
	printerr("STATS ", JSON.stringify(stats))


func _initialize() -> void:
	game = (load(str(ProjectSettings.get_setting("application/run/main_scene"))) as PackedScene).instantiate()
	root.add_child(game)
	while not game.is_running():
		await process_frame
	if game.is_server():
		await serve()
	else:
		await play()
	quit()
