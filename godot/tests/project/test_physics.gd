## Shapes, the level, layers, joints, vehicles, areas and water.
extends "res://suite.gd"


func drop(game: RetickMatch, label: String, at: Vector3, shape: Shape3D = box()) -> RetickRigidBody3D:
	return add(game, RetickRigidBody3D.new(), label, at, shape)


func height_under(game: RetickMatch, x: float, z: float) -> float:
	var point: Vector3 = game.cast_ray(Vector3(x, 50, z), Vector3(x, -50, z))["position"]
	return snappedf(point.y, 0.05)


func test_each_shape_rests_at_its_own_height() -> void:
	var heights := {"Box": 0.5, "Sphere": 0.5, "Capsule": 1.0, "Cylinder": 1.0, "Hull": 0.5, "Scaled": 1.0, "Pair": 1.5}
	var game := new_host(
		func(game: RetickMatch) -> void:
			drop(game, "Box", Vector3(5, 2, 0))
			drop(game, "Sphere", Vector3(10, 2, 0), SphereShape3D.new())
			drop(game, "Capsule", Vector3(15, 2, 0), CapsuleShape3D.new()).set_axis_lock(
				PhysicsServer3D.BODY_AXIS_ANGULAR_X | PhysicsServer3D.BODY_AXIS_ANGULAR_Z, true
			)
			drop(game, "Cylinder", Vector3(20, 2, 0), CylinderShape3D.new())
			drop(game, "Hull", Vector3(25, 2, 0), BoxMesh.new().create_convex_shape())
			drop(game, "Scaled", Vector3(30, 2, 0)).scale = Vector3(3, 2, 3)
			var foot: CollisionShape3D = add(drop(game, "Pair", Vector3(35, 2, 0)), CollisionShape3D.new(), "Foot", Vector3.DOWN)
			foot.shape = box(Vector3(2, 1, 2))
	)
	run(3.0)
	for label: String in heights:
		check(absf(body(game, label).position.y - heights[label]) < 0.03, "%s is at %s" % [label, body(game, label).position])
	check_near(body(game, "Scaled").scale, Vector3(3, 2, 3), 1e-3)
	check(body(game, "Box").is_touching(game.get_node("Floor")), "a sleeper touches the level")
	check(game.overlap_shape(box(), Transform3D(Basis(), Vector3(35, 1, 0))) == [body(game, "Pair")], "one node")
	check(game.cast_shape(box(), Transform3D(Basis(), Vector3(5, 9, 0)), Vector3(0, -20, 0))["collider"] == body(game, "Box"), "cast")


func test_the_level_is_where_godot_has_it() -> void:
	var game := new_host(
		func(game: RetickMatch) -> void:
			var plane := PlaneMesh.new().create_trimesh_shape()
			add(game, StaticBody3D.new(), "Mesh", Vector3(10, 2, 0), plane)
			add(game, StaticBody3D.new(), "Mirrored", Vector3(20, 3, 0), plane).scale = Vector3(-1, 1, 1)
			var hills := HeightMapShape3D.new()
			hills.map_width = 3
			hills.map_data = [0, 1, 2, 0, 1, 6]
			add(add(game, Node3D.new(), "Group", Vector3(30, 1, 0)), StaticBody3D.new(), "Hills", Vector3.ZERO, hills).scale *= 2
			(add(game, CSGBox3D.new(), "Block", Vector3(40, 4, 0)) as CSGBox3D).use_collision = true
			add(game, StaticBody3D.new(), "Deep", Vector3(0, -20, 0), WorldBoundaryShape3D.new())
	)
	var found := [[10, 0], [20, 0], [30, 0], [31.99, -0.999], [31.999, 0.999], [40, 0], [300, 0]].map(
		func(at: Array) -> String: return "%.1f" % height_under(game, at[0], at[1])
	)
	check(found == ["2.0", "3.0", "3.0", "5.0", "13.0", "4.5", "-20.0"], "%s" % [found])
	check(game.cast_ray(Vector3(10, 9, 0), Vector3(10, 0, 0))["collider"] == game.get_node("Mesh"), "a hit names its node")
	var shot := game.spawn(shot_scene, Transform3D(Basis(), Vector3(10, 3, 0)))
	var mirrored := game.spawn(shot_scene, Transform3D(Basis(), Vector3(20, 4, 0)))
	run(0.9)
	check(shot.position.y > 2 and mirrored.position.y > 3, "meshes face up")


func test_a_character_stands_on_its_capsule() -> void:
	var avatar: Hero = add(null, Hero.new(), "Hero", Vector3(0, 2, 0), CapsuleShape3D.new())
	(avatar.get_node("Shape") as Node3D).position.y = 1
	var feet := pack(avatar)
	var game := new_host(func(game: RetickMatch) -> void: game.player_scene = feet)
	run(2.0)
	check(hero(game).is_on_floor() and absf(height_under(game, 0, 0) - 2) < 0.01, "its head is the capsule's")
	check_near(hero(game).position, Vector3.ZERO)
	game.set_action("crouch")
	run(1.0)
	check(hero(game).is_crouched() and height_under(game, 0, 0) < 1.5, "it crouches")
	check_near(hero(game).position, Vector3.ZERO)


func test_layers_and_masks_act_as_godots() -> void:
	var game := new_host(
		func(game: RetickMatch) -> void:
			drop(game, "Ghost", Vector3(5, 1, 0)).collision_mask = 2
			drop(game, "Unseen", Vector3(10, 1, 0)).collision_layer = 0
			(game.get_node("Floor") as StaticBody3D).collision_mask = 0
	)
	run(1.5)
	check(body(game, "Ghost").position.y < -2, "a body falls through what its mask lacks")
	check(body(game, "Unseen").position.y > 0.4, "and is stopped by what it has, whatever the other's mask")
	body(game, "Unseen").set_collision(1, 0)
	run(1.0)
	check(body(game, "Unseen").position.y < -2, "a change counts")


func test_properties_change_a_running_body() -> void:
	var build := func(game: RetickMatch) -> void: drop(game, "Crate", Vector3(9, 0.5, 0))
	var server := new_server(build)
	var client := new_client(server, build)
	var crate: RetickRigidBody3D = body(server, "Crate")
	crate.mass = 50
	crate.position = Vector3(12, 0.5, 3)
	crate.rotation.y = 0.5
	hero(server, 1).run_speed = 9
	run(2.0)
	check((body(client, "Crate") as RetickRigidBody3D).mass == 50 and hero(client).run_speed == 9, "options replicate")
	check_near(body(client, "Crate").position, Vector3(12, 0.5, 3), 0.03)
	check_near(body(client, "Crate").rotation, Vector3(0, 0.5, 0))
	crate.gravity_scale = 2
	expect_complaint("gravity_scale can't change during a match")
	crate.mass = -1
	expect_complaint("mass is -1")
	check(crate.mass == 50 and crate.gravity_scale == 1, "refusals change nothing")


func test_a_motor_turns_a_hinge_on_every_peer() -> void:
	var build := func(game: RetickMatch) -> void:
		drop(game, "Door", Vector3(11, 2, 0))
		var joint: RetickJoint3D = add(game, RetickJoint3D.new(), "Hinge", Vector3(10, 2, 0))
		joint.kind = RetickJoint3D.KIND_HINGE
		joint.node_a = ^"../Door"
		joint.motor_max_force = 1000
	var server := new_server(build)
	var client := new_client(server, build)
	var hinge: RetickJoint3D = server.get_node("Hinge")
	hinge.motor_target = PI / 2
	run(3.0)
	check(absf(hinge.get_joint_position() - PI / 2) < 0.02, "it is at its target")
	check_near(body(client, "Door").position, Vector3(10, 2, 1), 0.05)
	var forces: Array[float] = []
	hinge.broke.connect(forces.append)
	hinge.break_force = 1
	run(2.0)
	check(forces.size() == 1 and (client.get_node("Hinge") as RetickJoint3D).is_broken(), "it breaks: %s" % [forces])
	check(body(client, "Door").position.y < 0.6, "and the door falls")


func test_a_spawned_scene_keeps_its_parts() -> void:
	var top: RetickRigidBody3D = add(null, RetickRigidBody3D.new(), "Lamp", Vector3(1, 2, 3), box())
	top.kinematic = true
	add(top, RetickRigidBody3D.new(), "Bulb", Vector3(0, -2, 0), box())
	var rope: RetickJoint3D = add(top, RetickJoint3D.new(), "Rope")
	rope.kind = RetickJoint3D.KIND_DISTANCE
	rope.node_a = ^"../Bulb"
	rope.node_b = ^".."
	var lamp := pack(top)
	var build := func(game: RetickMatch) -> void: game.spawnable_scenes = [lamp]
	var server := new_server(build)
	var client := new_client(server, build)
	var made := server.spawn(lamp, Transform3D(Basis(), Vector3(20, 8, 0)))
	run(2.0)
	check_near(body(client, "Lamp/Bulb").global_position, Vector3(20, 6, 0), 0.05)
	made.despawn()
	run(5.0)
	await process_frame
	check(not client.has_node("Lamp") and not is_instance_valid(made), "all of it goes")


func test_a_vehicle_drives_on_its_wheels() -> void:
	var script := GDScript.new()
	script.source_code = "extends RetickVehicle3D\nfunc _tick(_delta: float) -> void: drive(get_action_strength(&'forward'), 0)"
	script.reload()
	var car: RetickVehicle3D = add(null, RetickVehicle3D.new(), "Car", Vector3(0, 1, 0), box(Vector3(1.8, 0.5, 4)))
	car.set_script(script)
	for i: int in 4:
		add(car, RetickWheel3D.new(), "Wheel%d" % i, Vector3(0.9 if i & 1 else -0.9, -0.2, 1.5 if i & 2 else -1.5))
	var scene := pack(car)
	var build := func(game: RetickMatch) -> void: game.player_scene = scene
	var client := new_client(new_server(build), build)
	client.set_action("forward")
	run(3.0)
	var wheel: Node3D = client.get_avatar().get_node("Wheel0")
	check(client.get_avatar().position.z < -15 and client.get_stat("rollbacks") == 0, "it drives, as predicted")
	check(absf(wheel.global_position.y - 0.35) < 0.05 and wheel.basis.y != Vector3.UP, "a wheel rolls on the ground")


func test_an_area_notices_and_water_buoys() -> void:
	var game := new_host(
		func(game: RetickMatch) -> void:
			add(game, RetickArea3D.new(), "Gate", Vector3(10, 4, 0), box())
			drop(game, "Falling", Vector3(10, 7, 0))
			add(game, RetickWater3D.new(), "Pool", Vector3(20, 2, 0), box(Vector3.ONE * 4))
			drop(game, "Floating", Vector3(20, 4, 0)).mass = 500
	)
	var heard: Array[String] = []
	body(game, "Gate").body_entered.connect(func(other: Node3D) -> void: heard.append("in " + other.name))
	body(game, "Gate").body_exited.connect(func(other: Node3D) -> void: heard.append("out " + other.name))
	body(game, "Falling").body_entered.connect(
		func(other: Node3D) -> void:
			var normal: Vector3 = body(game, "Falling").get_contacts()[0]["normal"]
			heard.append("on %s %.0f" % [other.name, normal.y])
	)
	run(5.0)
	check(heard == ["in Falling", "out Falling", "on Floor 1"], "%s" % [heard])
	check(absf(body(game, "Floating").get_submersion() - 0.5) < 0.1, "half of it is under water")


func test_godots_physics_sees_only_the_bodies_that_ask() -> void:
	var game := new_host(
		func(game: RetickMatch) -> void:
			drop(game, "Seen", Vector3(5, 3, 0)).in_godot_physics = true
			drop(game, "Unseen", Vector3(10, 3, 0))
	)
	run(2.0)
	for frame: int in 3:
		await physics_frame
	var space := game.get_world_3d().direct_space_state
	var seen := space.intersect_ray(PhysicsRayQueryParameters3D.create(Vector3(5, 9, 0), Vector3(5, -1, 0)))
	var unseen := space.intersect_ray(PhysicsRayQueryParameters3D.create(Vector3(10, 9, 0), Vector3(10, -1, 0)))
	check(seen["collider"] == body(game, "Seen") and unseen["collider"] == game.get_node("Floor"), "who is hit")
	check_near(seen["position"], Vector3(5, 1, 0), 0.05)
