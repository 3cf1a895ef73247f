## Replicated variables, RPCs, and a match's life.
extends "res://suite.gd"

const Ledger := preload("res://ledger.gd")


func with_ledger(game: RetickMatch) -> void:
	add(game, Ledger.new(), "Ledger", Vector3(20, 0.5, 0), box())
	add(game, RetickRigidBody3D.new(), "Crate", Vector3(30, 3, 0), box())


func test_each_type_replicates_also_to_a_late_joiner() -> void:
	var server := new_server(with_ledger)
	var early := new_client(server, with_ledger)
	var values := {
		"flag": true, "health": -3, "fuel": 1.25, "stick": Vector2(1, 2), "spot": Vector3(3, 4, 5), "title": "Zoë",
		"state": &"angry"
	}
	var ledger: Ledger = server.get_node("Ledger")
	for key: String in values:
		ledger.set(key, values[key])
	ledger.fuel = 1.3
	ledger.turn = Quaternion(Vector3.UP, 1)
	ledger.target = server.get_node("Crate")
	ledger.cards.append_array([4, 5])
	ledger.secret = 9
	ledger.unmarked = 9
	for game: RetickMatch in [server, early, new_client(server, with_ledger)]:
		var copy: Ledger = game.get_node("Ledger")
		for key: String in values:
			check(copy.get(key) == values[key], "%s is %s" % [key, copy.get(key)])
		check(copy.turn.angle_to(ledger.turn) < 0.01 and copy.cards == [4, 5], "a rotation and a list")
		check(copy.target == game.get_node("Crate"), "a node is that peer's own")
		check(game == server or (copy.secret == 0 and copy.unmarked == 0), "the rest stays on the server")


func test_a_client_cannot_change_what_it_does_not_simulate() -> void:
	var server := new_server(with_ledger)
	var client := new_client(server, with_ledger)
	var ledger: Ledger = client.get_node("Ledger")
	ledger.health = 50
	ledger.position = Vector3(1, 9, 1)
	run(0.5)
	check(ledger.health == 7, "the variable is back")
	check_near(ledger.position, Vector3(20, 0.5, 0), 0.03)


func test_a_value_that_does_not_fit_is_refused_alone() -> void:
	var game := new_host(with_ledger)
	var ledger: Ledger = game.get_node("Ledger")
	var cases := {"max": ["health", 101], "32 bits": ["health", 1 << 40], "capacity": ["title", "x".repeat(64)]}
	for text: String in cases:
		ledger.set(cases[text][0], cases[text][1])
		ledger.fuel += 1
		run(0.1)
		expect_complaint("health" if text == "max" else text)
	ledger.cards = [1, 2, 3, 4, 5]
	ledger.spot = Vector3(NAN, 0, 0)
	run(0.1)
	expect_complaint("raise its count")
	expect_complaint("spot")
	check([ledger.health, ledger.title, ledger.cards, ledger.fuel] == [7, "", [], 3.0], "the others changed")


func test_a_bad_mark_keeps_the_match_from_starting() -> void:
	var cases := {
		"\"replicated\") var bag := {}": "its type can't be sent",
		"\"replicated\") var skin: Material": "its type can't be sent",
		"\"replicated,presicion:1\") var fuel := 0.0": "\"presicion\" is unknown",
		"\"replicated,timer\") var left := 0": "a timer must be a float",
		"\"replicated,send:never\") var left := 0": "never",
		"\"input\") var fire := 0": "has that name",
	}
	for line: String in cases:
		var script := GDScript.new()
		script.source_code = "extends RetickMatch\n@export_custom(PROPERTY_HINT_NONE, " + line
		script.reload()
		var game := new_game(func(game: RetickMatch) -> void: game.set_script(script))
		check(game.host() != OK and not game.is_running(), line)
		expect_complaint(cases[line])


func test_rpcs_carry_values_and_nodes() -> void:
	var server := new_server(with_ledger)
	var first := new_client(server, with_ledger)
	var second := new_client(server, with_ledger)
	var heard := {}
	for game: RetickMatch in games:
		game.rpc_received.connect(func(rpc: StringName, sender: int, values: Array) -> void: heard[game] = [rpc, sender, values])
	first.send_rpc("say", ["hi", first.get_node("Crate"), {"at": Vector3.UP}])
	run(0.5)
	check(heard == {server: [&"say", 1, ["hi", server.get_node("Crate"), {"at": Vector3.UP}]]}, "%s" % heard)
	heard.clear()
	server.relay_rpcs = true
	first.send_rpc("say")
	run(0.5)
	check(heard.get(second) == [&"say", 1, []] and not heard.has(first), "relayed: %s" % heard)
	check(not first.send_rpc("say", [RefCounted.new()]), "another object is refused")
	expect_complaint("outside this match")


func test_stopping_puts_the_scene_back_so_that_it_can_join_again() -> void:
	var server := new_server(with_ledger)
	var client := new_client(server, with_ledger)
	server.get_node("Ledger").set("health", 50)
	body(server, "Crate").despawn()
	run(4.0)
	check(not body(client, "Crate").visible and not body(client, "Crate").exists(), "the crate is gone")
	var avatar := hero(client)
	var left: Array[int] = []
	server.player_left.connect(func(id: int, _reason: String) -> void: left.append(id))
	client.stop()
	run(1.0)
	await process_frame
	check(not is_instance_valid(avatar), "what was spawned is freed")
	check(left == [1], "the server heard of it")
	check(body(client, "Crate").visible and client.get_node("Ledger").get("health") == 7, "the scene is as it was")
	check_near(body(client, "Crate").position, Vector3(30, 3, 0), 0)
	client.join()
	run(2.0)
	check(hero(client) != null and client.get_node("Ledger").get("health") == 50, "it plays again")
	check(not body(client, "Crate").visible, "without the crate")


func test_a_body_leaves_and_enters_a_players_interest() -> void:
	var build := func(game: RetickMatch) -> void:
		with_ledger(game)
		game.interest_radius = 10
	var server := new_server(build)
	var client := new_client(server, build)
	for near: bool in [false, true, false, true]:
		hero(server, 1).teleport(Vector3(17 if near else 0, 1, 0))
		server.get_node("Ledger").set("health", server.get_tick() % 100)
		run(4.0)
		check(body(client, "Ledger").visible == near, "it is shown only when near")
		check(not near or client.get_node("Ledger").get("health") == server.get_node("Ledger").get("health"), "in step")


func test_another_scene_is_refused_with_a_reason() -> void:
	var client := new_game(with_ledger)
	var reasons: Array[String] = []
	client.disconnected.connect(reasons.append)
	client.port = new_server().get_local_port()
	client.join()
	run(1.0)
	check(reasons.size() == 1 and reasons[0].contains("ledger.gd"), "%s" % [reasons])
	complaints.texts.clear()


func test_a_port_in_use_is_an_error() -> void:
	var second := new_game()
	second.port = new_server().get_local_port()
	check(second.host() == ERR_CANT_CREATE and not second.is_running(), "it is refused")
	expect_complaint(str(second.port))
	games[1].port = second.port
	check(games[1].host() == OK, "a match can start again on its own port")


func test_a_server_with_an_issuer_takes_only_its_tokens() -> void:
	var server := new_game()
	var issuer := server.generate_secret_key()
	server.issuer_key = server.get_public_key(issuer, true)
	check(server.serve() != OK, "tokens need a key")
	expect_complaint("needs a secret_key")
	server.secret_key = server.generate_secret_key()
	check(server.serve() == OK, "serving")
	var public := server.get_public_key(server.secret_key)
	var good := server.issue_token(issuer, public, 42)
	var forged := server.issue_token(server.generate_secret_key(), public, 43)
	for token: String in ["", forged, good, good]:
		var client := new_game()
		client.port = server.get_local_port()
		client.token = token
		client.join()
		run(1.0)
	check(server.get_players() == PackedInt64Array([42]) and games[3].is_online(), "%s" % [server.get_players()])
	expect_complaint("refused")


func test_a_client_with_a_key_joins_only_that_server() -> void:
	var server := new_server()
	var client := new_game()
	client.port = server.get_local_port()
	client.server_key = "nonsense"
	check(client.join() != OK, "a bad key")
	expect_complaint("server_key is no key")
	client.server_key = client.get_public_key(client.generate_secret_key())
	client.join()
	run(2.0)
	check(not client.is_online() and server.get_players().is_empty(), "another key")
	complaints.texts.clear()


func test_a_server_spawns_as_it_starts_and_gives_a_player_a_new_avatar() -> void:
	var server := new_game()
	var spare: Array[Hero] = []
	server.started.connect(func() -> void: spare.append(server.spawn(hero_scene, Transform3D(Basis(), Vector3(9, 1, 0)))))
	server.serve()
	var client := new_client(server)
	hero(server, 1).despawn()
	spare[0].player = 1
	spare[0].make_avatar()
	run(1.0)
	check(hero(client).is_local_player() and hero(client).aim == Vector3.FORWARD, "it is the player's, with its own aim")
	client.set_action("forward")
	run(1.0)
	check_near(spare[0].position, Vector3(9, 1, -3.5), 1.5)
