## What a newcomer from Godot's own physics and networking tries first.
extends "res://suite.gd"

const Ledger := preload("res://ledger.gd")


func with_crate(game: RetickMatch) -> void:
	add(game, Ledger.new(), "Crate", Vector3(5, 3, 0), box())


func test_godots_own_physics_nodes_get_a_warning() -> void:
	var types: Array[String] = ["Area3D", "RigidBody3D", "CharacterBody3D", "VehicleBody3D", "PinJoint3D", "RayCast3D"]
	var game := new_game()
	var debris := add(game, Node3D.new(), "Debris")
	debris.add_to_group("godot_physics")
	add(debris, RigidBody3D.new(), "Chip")
	for type: String in types:
		add(game, ClassDB.instantiate(type), "Plain" + type)
	var shot := add(null, Shot.new(), "Shot", Vector3.ZERO, box())
	add(shot, Area3D.new(), "Blast")
	game.spawnable_scenes = [pack(shot)]
	check(game.get_problems().size() == types.size(), "%s" % game.get_problems())
	check(game.serve() == OK, "it still starts")
	expect_complaint("Blast is Godot's own Area3D")
	for type: String in types:
		expect_complaint("Plain%s is Godot's own %s" % [type, type])
	game.spawn(game.spawnable_scenes[0], Transform3D())


func test_a_shape_that_is_no_direct_child_gets_a_warning() -> void:
	var game := new_game()
	for made: Node3D in [RetickRigidBody3D.new(), StaticBody3D.new()]:
		add(add(game, made, made.get_class()), Node3D.new(), "Model", Vector3.ZERO, box())
	add(game, RetickRigidBody3D.new(), "Bare")
	check(body(game, "RetickRigidBody3D").get_problems().size() == 1, "the editor shows it")
	game.serve()
	expect_complaint("RetickRigidBody3D/Model/Shape is left out")
	expect_complaint("StaticBody3D/Model/Shape is left out")
	expect_complaint("Bare has no shape")


func test_nodes_arrive_from_any_depth_of_an_rpc() -> void:
	var server := new_server(with_crate)
	var client := new_client(server, with_crate)
	var heard := []
	server.rpc_received.connect(func(_rpc: StringName, _sender: int, values: Array) -> void: heard.assign(values))
	var nested := func(game: RetickMatch) -> Array:
		var crate := game.get_node("Crate")
		var typed: Array[Node] = [crate, null, game.get_node("Floor")]
		var named: Dictionary[String, Node] = {"crate": crate}
		return [null, [crate], {"a": null, [1]: {"b": [2, crate]}}, typed, named, crate, [7] as Array[int]]
	var sent: Array = nested.call(client)
	check(client.send_rpc("nested", sent) and sent == nested.call(client), "the sender's values stay")
	run(0.5)
	check(heard == nested.call(server), "%s" % [heard])
	var numbers: Array = heard.back()
	check(numbers.get_typed_builtin() == TYPE_INT, "an array of values keeps its type")
	var circle := []
	circle.append(circle)
	var refused := {"outside": [{"a": box()}], "key": {hero(client): 1}, "Callable": [run], "holds itself": circle}
	for text: String in refused:
		check(not client.send_rpc("bad", [0, refused[text]]), text)
		check(complaints.texts[0].contains("argument 1"), complaints.texts[0])
		expect_complaint(text)
	circle.clear()


func test_the_rollback_check_names_the_node_and_the_ways_out() -> void:
	var game := new_host(func(game: RetickMatch) -> void: game.check_rollback = true)
	var found: Array[String] = []
	game.rollback_check_failed.connect(found.append)
	hero(game).extra = func() -> void: hero(game).shots = randi() % 1000000
	run(0.1)
	check(found == complaints.texts, "the error is the signal's text, and comes once")
	for text: String in ["%s: hero.gd.shots" % hero(game).get_path(), "\"replicated\"", "random_float"]:
		check(found[0].contains(text), found[0])
	expect_complaint("shots")


func test_a_server_hears_of_a_clients_rollback() -> void:
	var server := new_server()
	new_client(server)
	var players: Array[int] = []
	server.rolled_back.connect(func(_text: String, details: Dictionary) -> void: players.append(details["player"]))
	hero(server, 1).shots = 40
	run(2.0)
	check(players == [1], "%s" % [players])


func test_an_address_may_have_a_port() -> void:
	var server := new_server()
	var port := server.get_local_port()
	for pattern: String in ["127.0.0.1:%d", "[127.0.0.1]:%d"]:
		var client := new_game()
		check(client.join(pattern % port) == OK, pattern)
		run(0.5)
		check(client.is_online(), pattern)
	for address: String in ["127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:1x", ":7636", "[::1]7636"]:
		check(new_game().join(address) != OK, address)
		expect_complaint("the address \"%s\" is wrong" % address)
	server.stop()
	server.listen_address = "127.0.0.1:%d" % port
	check(server.serve() == OK and server.get_local_port() == port, "so may a server's")


func test_a_match_plays_without_a_motor_or_joint_that_it_cannot_use() -> void:
	var game := new_game(with_crate)
	var hinge: RetickJoint3D = add(game, RetickJoint3D.new(), "Hinge", Vector3(5, 3, 0))
	hinge.kind = RetickJoint3D.KIND_HINGE
	hinge.node_a = ^"../Crate"
	hinge.motor_speed = 1
	var cone: RetickJoint3D = add(game, RetickJoint3D.new(), "Cone")
	cone.kind = RetickJoint3D.KIND_CONE
	cone.node_a = ^"../Crate"
	check(" ".join(hinge.get_problems()).contains("Hinge: motor_max_force is 0"), "%s" % hinge.get_problems())
	check(game.serve() == OK, "it starts")
	expect_complaint("Hinge: motor_max_force is 0; give the motor a force. The match plays without this motor.")
	expect_complaint("a cone needs swing")
	run(0.5)
	check(not hinge.is_broken() and cone.is_broken(), "the hinge still holds")
	hinge.motor_speed = 1
	hinge.motor_max_force = -1
	expect_complaint(" motor_max_force ")
	hinge.motor_max_force = 100
	run(0.5)
	check(hinge.get_joint_position() > 0.4, "and turns once it has a force")
