## What scripts do to a running match through Godot's own properties and tree.
extends "res://suite.gd"

const Ledger := preload("res://ledger.gd")


## A box that rests at 3 m on a shelf, or at 0.5 m once it falls through.
func with_shelf(game: RetickMatch) -> void:
	var shelf: RetickRigidBody3D = add(game, Ledger.new(), "Shelf", Vector3(5, 2, 0), box())
	shelf.kinematic = true
	add(game, RetickRigidBody3D.new(), "Box", Vector3(5, 3, 0), box())


func holder(game: RetickMatch, path := "Shelf") -> CollisionShape3D:
	return game.get_node(path + "/Shape")


func check_box(height: float) -> void:
	run(2.0)
	for game: RetickMatch in games:
		var found := body(game, "Box").position.y
		check(absf(found - height) < 0.05, "the box is at %f, not %f" % [found, height])


func drop_box(server: RetickMatch) -> void:
	body(server, "Box").teleport(Vector3(5, 5, 0))


func new_pair(build: Callable = with_shelf) -> RetickMatch:
	var server := new_server(build)
	new_client(server, build)
	return server


func test_layers_change_on_every_peer() -> void:
	var server := new_pair()
	var shelf := body(server, "Shelf")
	shelf.collision_layer = 0
	check_box(0.5)
	shelf.set_collision_layer_value(1, true)
	drop_box(server)
	check_box(3)
	body(server, "Box").set_collision(1, 2)
	check(body(server, "Box").collision_mask == 2, "the property follows set_collision")
	body(server, "Box").collision_mask = 1
	check_box(3)
	shelf.set_collision(0, 0)
	server.stop()
	check(shelf.collision_layer == 1 and shelf.collision_mask == 1, "a stop gives it its first layers")


func test_one_crate_among_many_takes_its_layers_at_once() -> void:
	var server := new_server(
		func(game: RetickMatch) -> void:
			for i: int in 1000:
				add(game, RetickRigidBody3D.new(), "Crate%d" % i, Vector3(i % 40 * 2, 0.5, floorf(i / 40.0) * 2), box())
	)
	run(0.1)
	body(server, "Crate500").collision_layer = 0
	body(server, "Crate500").collision_mask = 0
	run(0.5)
	check(body(server, "Crate500").position.y < 0, "it falls through the floor")
	check(body(server, "Crate501").position.y > 0.4, "its neighbour stays")


func test_shapes_change_on_every_peer() -> void:
	var server := new_pair()
	var shape := holder(server)
	shape.disabled = true
	check_box(0.5)
	shape.disabled = false
	drop_box(server)
	check_box(3)
	(shape.shape as BoxShape3D).size.y = 3
	drop_box(server)
	check_box(4)
	shape.shape = box(Vector3(2, 2, 2))
	check_box(3.5)
	shape.position.y = -0.5
	check_box(3)
	shape.position.y = -1
	check_box(2.5)
	shape.disabled = true
	check_box(0.5)
	var added := shape.duplicate() as CollisionShape3D
	added.disabled = false
	added.position.y = 0.5
	body(server, "Shelf").add_child(added)
	drop_box(server)
	check_box(4)
	new_client(server, with_shelf)
	check(not games[2].cast_ray(Vector3(5.9, 3.4, -5), Vector3(5.9, 3.4, 5)).is_empty(), "a late joiner has it")
	added.free()
	check_box(0.5)


func test_a_dynamic_body_takes_new_shapes() -> void:
	var server := new_pair()
	var shape := holder(server, "Box")
	shape.position.y = 0.25
	check_box(2.75)
	shape.position.y = -0.25
	drop_box(server)
	check_box(3.25)
	shape.disabled = true
	check_box(3.25)
	shape.disabled = false
	shape.position.y = 0
	check_box(3)


func test_a_vehicle_and_water_take_a_new_size() -> void:
	var server := new_server(
		func(game: RetickMatch) -> void:
			add(game, RetickVehicle3D.new(), "Car", Vector3(0, 1, 0), box(Vector3(2, 0.5, 4)))
			add(game, RetickWater3D.new(), "Pool", Vector3(20, 1, 0), box(Vector3(2, 2, 2)))
			add(game, RetickRigidBody3D.new(), "Box", Vector3(24, 0.5, 0), box())
	)
	run(0.5)
	check(body(server, "Box").get_submersion() == 0, "dry at first")
	holder(server, "Car").shape = box(Vector3(2, 0.5, 8))
	holder(server, "Pool").shape = box(Vector3(12, 2, 2))
	run(0.2)
	check(server.cast_ray(Vector3(0, 5, 3.5), Vector3(0, -1, 3.5))["collider"] == body(server, "Car"), "a longer car")
	check(body(server, "Box").get_submersion() > 0, "a wider pool")


func test_a_shape_that_starts_disabled_can_be_enabled() -> void:
	var server := new_pair(
		func(game: RetickMatch) -> void:
			with_shelf(game)
			holder(game).disabled = true
	)
	check_box(0.5)
	holder(server).disabled = false
	drop_box(server)
	check_box(3)


func test_an_area_notices_with_a_shape_off_its_origin() -> void:
	var server := new_server(
		func(game: RetickMatch) -> void:
			with_shelf(game)
			add(game, RetickArea3D.new(), "Goal", Vector3(5, 8, 0), box())
			holder(game, "Goal").position.y = -5
	)
	run(0.2)
	check(body(server, "Goal").is_touching(body(server, "Box")), "from the start")
	holder(server, "Goal").disabled = true
	run(0.2)
	check(not body(server, "Goal").is_touching(body(server, "Box")), "and no longer")


func test_a_tick_predicts_a_shape_with_update_shapes() -> void:
	var server := new_pair()
	var opening := server.get_tick() + 60
	var rollbacks: Array[String] = []
	games[1].rolled_back.connect(func(text: String, _details: Dictionary) -> void: rollbacks.append(text))
	var predicted: Array[bool] = []
	for game: RetickMatch in games:
		var own := CapsuleShape3D.new()
		holder(game, hero(game, 1).name).shape = own
		hero(game, 1).extra = func() -> void:
			own.height = 2.0 if game.get_tick() < opening else 3.0
			predicted.append(hero(game, 1).update_shapes())
	run(2.0)
	check(rollbacks.is_empty() and not predicted.has(false), "%s" % [rollbacks])
	for game: RetickMatch in games:
		var at := hero(game, 1).position
		var hit := game.cast_ray(at + Vector3.UP * 5, at)
		check_near(hit["position"], Vector3(at.x, 3, at.z), 0.05)
		check(absf(at.y - 1) < 0.05, "its node stays over its feet, not at %f" % at.y)


func test_a_spawn_has_the_present_size_of_a_shared_shape() -> void:
	var server := new_server()
	var first := server.spawn(shot_scene, Transform3D(Basis(), Vector3(5, 2, 0)))
	var shared := holder(server, first.name).shape as BoxShape3D
	shared.size = Vector3.ONE
	run(0.1)
	var second := server.spawn(shot_scene, Transform3D(Basis(), Vector3(9, 2, 0)))
	run(FRAME)
	check(server.cast_ray(Vector3(9.4, 2, -5), Vector3(9.4, 2, 5)).get("collider") == second, "it is as wide")
	shared.size = Vector3.ONE * 0.2


func test_a_door_does_not_wait_behind_many_crates() -> void:
	var server := new_server(
		func(game: RetickMatch) -> void:
			for i: int in 200:
				add(game, RetickRigidBody3D.new(), "Crate%d" % i, Vector3(i * 1.5 - 150, 0.5, 9), box())
			with_shelf(game)
	)
	holder(server).disabled = true
	holder(server, "Crate199").disabled = true
	run(FRAME)
	check(server.cast_ray(Vector3(5, 2, -2), Vector3(5, 2, 2)).is_empty(), "the door is open after a frame")
	run(1.0)
	check(server.cast_ray(Vector3(148.5, 0.5, 7), Vector3(148.5, 0.5, 11)).is_empty(), "the last crate has its turn")


func test_what_cannot_change_says_so() -> void:
	var server := new_host(
		func(game: RetickMatch) -> void:
			with_shelf(game)
			(add(game, RetickJoint3D.new(), "Joint") as RetickJoint3D).node_a = ^"../Box"
			for i: int in 4:
				add(game, StaticBody3D.new(), "Wall%d" % i, Vector3(20, 0, i), box())
	)
	body(server, "Box").axis_lock_linear_y = true
	holder(server, "Hero").disabled = true
	holder(server, "Wall0").disabled = true
	(server.get_node("Wall1") as Node3D).position.y = 3
	(server.get_node("Wall2") as StaticBody3D).collision_layer = 0
	server.get_node("Wall3").free()
	(server.get_node("Joint") as RetickJoint3D).node_a = ^"../Shelf"
	add(server, StaticBody3D.new(), "Late", Vector3.ZERO, box())
	add(server, Area3D.new(), "Goal", Vector3.ZERO, box())
	run(0.2)
	check(complaints.texts.size() == 9, "each is said once: %s" % [complaints.texts])
	for i: int in 4:
		expect_complaint("Wall%d is part of the level" % i)
	for text: String in ["Box: an axis lock", "CapsuleShape3D", "node_a can't change", "Late was added", "RetickArea3D"]:
		expect_complaint(text)


func test_a_body_out_of_the_tree_is_out_of_the_match() -> void:
	var server := new_pair()
	var shelf := body(server, "Shelf")
	server.remove_child(shelf)
	check_box(0.5)
	check(not body(games[1], "Shelf").visible, "a client no longer draws it")
	server.add_child(shelf)
	drop_box(server)
	check_box(3)
	check(shelf.visible and body(games[1], "Shelf").visible, "it is back")
	var copy := body(games[1], "Shelf")
	games[1].remove_child(copy)
	check_box(3)
	expect_complaint("Shelf left the tree, but stays in the match")
	copy.free()


func test_a_joint_out_of_the_tree_lets_go() -> void:
	var server := new_pair(
		func(game: RetickMatch) -> void:
			add(game, RetickRigidBody3D.new(), "Box", Vector3(5, 3, 0), box())
			(add(game, RetickJoint3D.new(), "Joint", Vector3(5, 4, 0)) as RetickJoint3D).node_a = ^"../Box"
	)
	check_box(3)
	var joint := server.get_node("Joint")
	server.remove_child(joint)
	check_box(0.5)
	joint.free()


func test_a_reparented_body_is_put_back() -> void:
	var server := new_pair()
	var crate := body(server, "Box")
	crate.reparent(hero(server, 1))
	hero(server, 1).despawn()
	run(1.0)
	await process_frame
	expect_complaint("Box: its parent can't change")
	check_box(3)
	crate.reparent(add(server, Node3D.new(), "Folder"))
	run(0.5)
	check(crate.get_parent().name == "Folder" and crate.enabled, "a plain node of the match may hold it")
