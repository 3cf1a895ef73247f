## Prediction, replays and the tools that explain them.
extends "res://suite.gd"

const Ledger := preload("res://ledger.gd")


func tap(game: RetickMatch, action: StringName) -> void:
	game.set_action(action)
	run(FRAME * 2)
	game.set_action(action, 0)


func test_a_lone_character_has_no_rollback() -> void:
	var server := new_server()
	var client := new_client(server)
	var start := hero(client).position
	client.set_action("forward")
	run(0.1)
	check(hero(client).position.z < start.z - 0.01, "the client moves at once")
	check(hero(server, 1).position.z == 0, "before the server has heard")
	for turn: int in 10:
		client.set_action("forward", turn % 3 * 0.37)
		client.set_action("crouch", turn % 2)
		run(0.7)
	client.set_action("crouch", 0)
	run(2.0)
	check(hero(client).position.z < -5, "it walked")
	check_near(hero(client).position, hero(server, 1).position)
	check(client.get_stat("rollbacks") == 0, "%s" % client.get_stats())
	check(absf(client.get_stat("rtt_ms") - 165) < 25, "the lag simulator delays: %s" % client.get_stats())


func test_a_predicted_shot_is_one_node_however_often_it_is_replayed() -> void:
	var server := new_server()
	var client := new_client(server)
	var made: Array[Node] = []
	var effects: Array[String] = []
	var shown: Array[bool] = []
	client.child_entered_tree.connect(
		func(shot: RetickBody3D) -> void:
			made.append(shot)
			shot.appeared.connect(shown.append.bind(true))
	)
	client.effect_started.connect(
		func(effect: StringName, source: Node3D, _at: Vector3, strength: float, _id: int) -> void:
			effects.append("%s %s %.0f" % [effect, source == hero(client), strength])
	)
	client.effect_confirmed.connect(func(effect: StringName, _id: int) -> void: effects.append(str(effect)))
	# The client can't foresee this, so every snapshot rolls it back.
	hero(server, 1).extra = func() -> void: hero(server, 1).apply_central_impulse(Vector3(20, 0, 0))
	run(0.5)
	tap(client, "fire")
	run(FRAME * 2)
	check(made.size() == 1 and hero(server, 1).shots == 0, "the shot comes before the server knows")
	run(0.6)
	check((made[0] as Shot).visible and (made[0] as Shot).position.z < -4, "the same node flies on")
	run(4.0)
	await process_frame
	check(hero(client).fired > 3, "its tick ran %d times" % hero(client).fired)
	check(made.size() == 1 and shown.size() == 1, "it made %d nodes, shown %d times" % [made.size(), shown.size()])
	check(not is_instance_valid(made[0]), "the node is freed in the end")
	check(hero(client).shots == 1, "the count rolled back")
	check(effects == ["bang true 2", "bang"], "effects: %s" % [effects])


func test_a_shot_that_the_server_never_made_goes() -> void:
	var server := new_server()
	var client := new_client(server)
	var made: Array[Node] = []
	var cancelled: Array[StringName] = []
	client.effect_cancelled.connect(func(effect: StringName, _id: int) -> void: cancelled.append(effect))
	client.child_entered_tree.connect(made.append)
	var tick := client.get_tick() + 5
	hero(client).extra = func() -> void:
		if client.get_tick() == tick:
			hero(client).spawn(shot_scene, Transform3D(Basis(), Vector3(5, 5, 5)))
			hero(client).emit_effect("wrong")
	run(5.0)
	await process_frame
	check(made.size() == 1 and not is_instance_valid(made[0]), "its node came and went")
	check(cancelled == [&"wrong"], "its effect was cancelled")


func test_an_input_variable_reaches_the_server() -> void:
	var server := new_server()
	var client := new_client(server)
	check(hero(server, 1).aim == Vector3.FORWARD, "it starts as the script has it")
	hero(client).aim = Vector3.RIGHT
	tap(client, "fire")
	run(0.6)
	check(hero(server, 1).aim == Vector3.RIGHT and hero(client).aim == Vector3.RIGHT, "both have the aim")
	check(body(server, "Shot").position.x > 3, "the shot followed it")
	check(client.get_stat("rollbacks") == 0, "and was predicted")


func test_a_rollback_is_explained() -> void:
	var server := new_server()
	var client := new_client(server)
	var heard: Array[Dictionary] = []
	client.rolled_back.connect(func(text: String, details: Dictionary) -> void: heard.append(details.merged({"text": text})))
	hero(server, 1).shots = 40
	run(1.0)
	check(hero(client).shots == 40 and heard.size() == 1, "%s" % [heard])
	check(heard[0]["node"] == hero(client) and heard[0]["server"] == "40", "%s" % [heard])
	check(str(heard[0]["text"]).contains("hero.gd.shots"), "%s" % [heard])


func test_the_rollback_check_finds_an_unmarked_variable() -> void:
	var game := new_host(
		func(game: RetickMatch) -> void:
			game.check_rollback = true
			add(game, Ledger.new(), "Ledger", Vector3(5, 0.5, 0), box())
	)
	var ledger: Ledger = game.get_node("Ledger")
	var found: Array[String] = []
	game.rollback_check_failed.connect(found.append)
	ledger.rule = func() -> void: ledger.fuel += 0.25
	game.set_action("forward")
	tap(game, "fire")
	run(1.5)
	check(found.is_empty() and ledger.fuel > 20 and hero(game).shots == 1, "a sound game passes: %s" % [found])
	ledger.rule = func() -> void:
		ledger.unmarked += 1
		ledger.health = ledger.unmarked
	run(0.1)
	check(not found.is_empty() and found[0].contains("Ledger") and found[0].contains("health"), "%s" % [found])
	expect_complaint("health")


func test_a_cast_hits_what_its_player_saw() -> void:
	var build := func(game: RetickMatch) -> void:
		var mover: RetickRigidBody3D = add(game, RetickRigidBody3D.new(), "Mover", Vector3(-30, 1, -20), box())
		mover.kinematic = true
		mover.view = RetickBody3D.VIEW_INTERPOLATED
		mover.linear_velocity = Vector3(8, 0, 0)
	var server := new_server(build)
	var client := new_client(server, build)
	var hits: Array[Variant] = []
	var shooter := hero(server, 1)
	shooter.extra = func() -> void:
		if shooter.is_action_just_pressed("back"):
			hits.append(shooter.cast_ray(shooter.position, shooter.position + shooter.aim * 2).get("collider"))
			hits.append(server.cast_ray(shooter.position + shooter.aim / 2, shooter.position + shooter.aim * 2).get("collider"))
	hero(client).aim = body(client, "Mover").position - hero(client).position
	tap(client, "back")
	run(0.5)
	check(hits == [body(server, "Mover"), null], "only the compensated cast hits: %s" % [hits])


func test_clients_follow_a_pause() -> void:
	var server := new_server()
	var client := new_client(server)
	server.paused = true
	run(1.0)
	var tick := client.get_tick()
	run(1.0)
	check(client.paused and client.get_tick() == tick, "the client stands still")
	server.time_scale = 0.5
	server.paused = false
	run(1.0)
	tick = server.get_tick()
	run(2.0)
	check(client.time_scale == 0.5 and absi(server.get_tick() - tick - 64) <= 1, "half speed")


func test_a_client_joins_in_a_pause() -> void:
	var server := new_server()
	run(0.5)
	server.paused = true
	run(0.5)
	var client := new_client(server)
	check(client.paused and client.get_tick() == server.get_tick(), "it stands at the server's tick")
	check(hero(client) != null, "it has its avatar")


func test_the_debugger_has_the_figures() -> void:
	var server := new_server()
	new_client(server)
	check(Performance.get_custom_monitor("Retick/clients") == 1, "clients")
	check(Performance.get_custom_monitor("Retick/rtt_ms") > 140, "the round trip")
	server.stop()
	check(not Performance.has_custom_monitor("Retick/rtt_ms"), "they go with the match")
