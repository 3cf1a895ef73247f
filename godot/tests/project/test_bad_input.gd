## Shapes that can't be used, scripts that fail, and nodes that are freed at the worst moment.
extends "res://suite.gd"

const Ledger := preload("res://ledger.gd")


func check_problem(node: Node3D, text: String) -> void:
	root.add_child(node)
	var problems: PackedStringArray = node.call("get_problems")
	check(problems.is_empty() if text == "" else " ".join(problems).contains(text), "'%s' in %s" % [text, problems])
	node.free()


func rigid(shape: Shape3D, scaling := Vector3.ONE) -> Node3D:
	var made := add(null, RetickRigidBody3D.new(), "Crate", Vector3(9, 1, 0), shape)
	made.scale = scaling
	return made


func test_what_cannot_be_used_is_a_configuration_warning() -> void:
	check_problem(rigid(box(), Vector3(1, 2, 3)), "")
	check_problem(rigid(SeparationRayShape3D.new()), "Crate/Shape is a SeparationRayShape3D")
	check_problem(rigid(BoxMesh.new().create_trimesh_shape()), "use convex shapes")
	check_problem(rigid(HeightMapShape3D.new()), "use convex shapes")
	check_problem(rigid(ConvexPolygonShape3D.new()), "too few points")
	complaints.texts.erase("Failed to build convex hull")
	check_problem(rigid(SphereShape3D.new(), Vector3(1, 2, 1)), "oval")
	check_problem(rigid(CylinderShape3D.new(), Vector3(2, 1, 1)), "oval")
	check_problem(rigid(box(), Vector3(-1, 1, 1)), "mirrored")
	check_problem(rigid(box(Vector3(1, 0, 1))), "size")
	var sheared := rigid(box(), Vector3(1, 2, 1))
	(sheared.get_node("Shape") as Node3D).rotation.x = 0.5
	check_problem(sheared, "sheared")
	check_problem(add(null, RetickCharacter3D.new(), "Hero", Vector3.ZERO, box()), "CapsuleShape3D")
	var climber: RetickCharacter3D = add(null, RetickCharacter3D.new(), "Hero", Vector3.ZERO, CapsuleShape3D.new())
	climber.step_height = 2
	check_problem(climber, "step_height")
	check_problem(add(null, RetickWater3D.new(), "Pool", Vector3.ZERO, SphereShape3D.new()), "BoxShape3D")
	check_problem(add(null, RetickJoint3D.new(), "Joint"), "node_a")
	check_problem(add(null, RetickWheel3D.new(), "Wheel"), "RetickVehicle3D")
	var game := RetickMatch.new()
	add(game, StaticBody3D.new(), "Wall", Vector3.ZERO, SeparationRayShape3D.new())
	check_problem(game, "Wall/Shape is a SeparationRayShape3D")


func test_a_match_plays_without_the_shapes_that_it_cannot_use() -> void:
	var game := new_host(func(game: RetickMatch) -> void: game.add_child(rigid(SeparationRayShape3D.new())))
	expect_complaint("Crate/Shape is a SeparationRayShape3D")
	run(1.0)
	check(hero(game).is_on_floor() and body(game, "Crate").exists(), "the rest works")


func test_the_inspector_has_the_tables_ranges() -> void:
	var hints := {}
	for type: StringName in [&"RetickMatch", &"RetickRigidBody3D"]:
		for info: Dictionary in ClassDB.class_get_property_list(type):
			hints[info["name"]] = info["hint_string"]
	check(hints["tick_rate"] == "1.000000,1000.000000,1,suffix:/s", hints["tick_rate"])
	check(hints["view"] == "Auto,Predicted,Forecast,Interpolated,Snap", hints["view"])
	# Saving a scene and reloading the extension set every property to what it reads.
	for type: StringName in ClassDB.get_class_list():
		if type.begins_with("Retick") and ClassDB.can_instantiate(type):
			var made: Node = ClassDB.instantiate(type)
			var stored := made.get_property_list().filter(
				func(info: Dictionary) -> bool: return info["usage"] & PROPERTY_USAGE_STORAGE
			)
			var before := stored.map(func(info: Dictionary) -> Variant: return made.get(info["name"]))
			var copy := made.duplicate()
			check(stored.map(func(info: Dictionary) -> Variant: return copy.get(info["name"])) == before, type)
			made.free()
			copy.free()


func test_a_script_error_is_reported_and_the_match_goes_on() -> void:
	var script := GDScript.new()
	script.source_code = "extends RetickMatch\nvar lost: Node\nfunc _tick(_delta: float) -> void: lost.queue_free()"
	script.reload()
	var game := new_host(func(game: RetickMatch) -> void: game.set_script(script))
	game.set_action("forward")
	run(0.5)
	expect_complaint("null")
	check(hero(game).position.z < -1, "the other scripts still run")


func test_wrong_calls_are_explained() -> void:
	var server := new_server()
	var client := new_client(server)
	check(server.spawn(pack(Node.new()), Transform3D()) == null, "an unknown scene")
	expect_complaint("spawnable_scenes")
	check(client.spawn(shot_scene, Transform3D()) == null, "a client outside a tick")
	expect_complaint("tick")
	check(not hero(client).is_action_pressed("jmup"), "an unknown action")
	expect_complaint("no action \"jmup\"")
	check(not hero(server, 1).apply_central_impulse(Vector3(NAN, 0, 0)), "not a number")
	expect_complaint("Hero")
	var loose: RetickRigidBody3D = add(server, RetickRigidBody3D.new(), "Loose")
	expect_complaint("use spawn")
	check(not loose.apply_central_force(Vector3.UP), "a body outside the match")
	expect_complaint("needs a running match")
	var plain := pack(Node3D.new())
	check(new_game(func(game: RetickMatch) -> void: game.player_scene = plain).host() != OK, "a plain avatar")
	expect_complaint("make its root a Retick body")


func test_every_method_survives_without_a_match() -> void:
	for type: StringName in ClassDB.get_class_list():
		if not type.begins_with("Retick") or not ClassDB.can_instantiate(type):
			continue
		var made: Node = ClassDB.instantiate(type)
		var count := 0
		var layer := type
		while layer.begins_with("Retick"):
			for method: Dictionary in ClassDB.class_get_method_list(layer, true):
				if not method["flags"] & METHOD_FLAG_VIRTUAL:
					var infos: Array = method["args"]
					made.callv(method["name"], infos.map(func(info: Dictionary) -> Variant: return type_convert(null, info["type"])))
					count += 1
			layer = ClassDB.get_parent_class(layer)
		check(count > 5, "%s has its methods" % type)
		made.free()
	complaints.texts.clear()


func with_crates(game: RetickMatch) -> void:
	add(game, Ledger.new(), "Ledger", Vector3(0, 0.6, -2), box())
	add(game, RetickRigidBody3D.new(), "Crate", Vector3(0, 0.6, -4), box())
	(add(game, RetickJoint3D.new(), "Joint") as RetickJoint3D).node_a = ^"../Crate"


## Calls `harm` once, at that moment, on the server or on a client.
func play_with(on_server: bool, moment: String, harm: Callable) -> void:
	var holder := add(root, Node3D.new(), "Holder")
	var server := new_server(with_crates)
	var client := new_game(with_crates)
	var game := server if on_server else client
	if not on_server:
		game.reparent(holder)
	client.port = server.get_local_port()
	client.lag_rtt_ms = 100
	client.join()
	run(1.0)
	var done: Array[bool] = []
	var once := func(..._ignored: Array) -> void:
		if done.is_empty():
			done.append(true)
			harm.call(game)
	(game.get_node("Ledger") as Ledger).target = game.get_node("Crate")
	match moment:
		"tick": hero(game, 1).extra = once
		"contact": body(game, "Ledger").body_entered.connect(once)
		"effect": game.effect_started.connect(once)
		"spawn": game.child_entered_tree.connect(once)
		"frame": once.call()
	client.set_action("forward")
	client.set_action("fire")
	run(1.5)
	await process_frame
	run(0.5)
	check(done.size() == 1, "the %s came" % moment)
	for i: int in games.size():
		if is_instance_valid(games[i]):
			games[i].free()
	games.clear()
	holder.free()


func test_any_node_can_be_freed_at_any_time() -> void:
	var harms: Array[Callable] = [
		func(game: RetickMatch) -> void: game.get_node("Crate").free(),
		func(game: RetickMatch) -> void: game.get_node("Floor").free(),
		func(game: RetickMatch) -> void: game.get_node("Joint").free(),
		func(game: RetickMatch) -> void: game.get_node("Ledger").queue_free(),
		func(game: RetickMatch) -> void: game.get_avatar(1).queue_free(),
		func(game: RetickMatch) -> void: game.queue_free(),
		func(game: RetickMatch) -> void: game.stop(),
		func(game: RetickMatch) -> void: game.host(),
		func(game: RetickMatch) -> void: game.advance(FRAME),
	]
	for on_server: bool in [true, false]:
		for moment: String in ["tick", "contact", "effect", "spawn", "frame"]:
			for harm: Callable in harms:
				await play_with(on_server, moment, harm)
	complaints.texts.clear()


func test_freeing_a_body_on_the_server_despawns_it() -> void:
	var server := new_server(with_crates)
	var client := new_client(server, with_crates)
	server.get_node("Ledger").free()
	run(1.0)
	check(not body(client, "Ledger").exists() and not body(client, "Ledger").visible, "clients lose it too")
