## Runs each method named test_* of the script that extends it. Matches play on loopback UDP, on virtual time.
## A test fails on a false check, and on any error or warning that it didn't expect.
extends SceneTree

const FRAME := 1.0 / 60.0
const Hero := preload("res://hero.gd")
const Shot := preload("res://shot.gd")


class Complaints:
	extends Logger
	var texts: Array[String] = []

	func _log_error(
		_function: String, _file: String, _line: int, code: String, rationale: String, _notify: bool, _type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		texts.append(code + rationale)


var complaints := Complaints.new()
var failures := 0
var games: Array[RetickMatch] = []
var hero_scene: PackedScene
var shot_scene: PackedScene


func check(holds: bool, text: String) -> void:
	if not holds:
		failures += 1
		printerr("FAILED: ", text, " at ", get_stack().slice(1, 3))


func check_near(value: Vector3, wanted: Vector3, most := 0.02) -> void:
	check(value.distance_to(wanted) <= most, "%s is not near %s" % [value, wanted])


## Takes the complaints that have the text, of which there must be one.
func expect_complaint(text: String) -> void:
	var others := complaints.texts.filter(func(each: String) -> bool: return not each.contains(text))
	check(others.size() < complaints.texts.size(), "nothing said '%s' among %s" % [text, complaints.texts])
	complaints.texts.assign(others)


func box(size := Vector3.ONE) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func add(parent: Node, child: Node3D, label: String, at := Vector3.ZERO, shape: Shape3D = null) -> Node3D:
	child.name = label
	child.position = at
	if shape:
		var holder := CollisionShape3D.new()
		holder.shape = shape
		add(child, holder, "Shape")
	if parent:
		parent.add_child(child)
	return child


func pack(top: Node) -> PackedScene:
	for child: Node in top.find_children("*", "", true, false):
		child.owner = top
	var scene := PackedScene.new()
	scene.pack(top)
	top.free()
	return scene


## A match with a floor, to which `build` adds. It isn't started.
func new_game(build := Callable()) -> RetickMatch:
	var game := RetickMatch.new()
	game.auto_start = false
	game.auto_advance = false
	game.port = 0
	game.player_scene = hero_scene
	game.spawnable_scenes = [shot_scene]
	add(game, StaticBody3D.new(), "Floor", Vector3(0, -0.5, 0), box(Vector3(400, 1, 400)))
	if build:
		build.call(game)
	root.add_child(game)
	games.append(game)
	return game


func new_host(build := Callable()) -> RetickMatch:
	var game := new_game(build)
	check(game.host() == OK, "hosting")
	run(0.1)
	return game


func new_server(build := Callable()) -> RetickMatch:
	var game := new_game(build)
	check(game.serve() == OK, "serving")
	return game


## Joins at 150 ms, and plays until its figures count.
func new_client(server: RetickMatch, build := Callable()) -> RetickMatch:
	var game := new_game(build)
	game.port = server.get_local_port()
	game.lag_rtt_ms = 150
	check(game.join() == OK, "joining")
	run(3.0)
	check(game.is_online(), "connecting")
	return game


func run(seconds: float) -> void:
	for frame: int in roundi(seconds / FRAME):
		for i: int in games.size():
			if is_instance_valid(games[i]) and games[i].is_running():
				games[i].advance(FRAME)


func body(game: RetickMatch, path: NodePath) -> RetickBody3D:
	return game.get_node(path)


func hero(game: RetickMatch, player := 0) -> Hero:
	return game.get_avatar(player)


func _initialize() -> void:
	await process_frame
	OS.add_logger(complaints)
	shot_scene = pack(add(null, Shot.new(), "Shot", Vector3.ZERO, box(Vector3.ONE * 0.2)))
	hero_scene = pack(add(null, Hero.new(), "Hero", Vector3(0, 1, 0), CapsuleShape3D.new()))
	var count := 0
	for method: Dictionary in get_method_list():
		var test: String = method["name"]
		if not test.begins_with("test_"):
			continue
		printerr("- ", test)
		count += 1
		await call(test)
		for i: int in games.size():
			if is_instance_valid(games[i]):
				games[i].free()
		games.clear()
		await process_frame
		check(complaints.texts.is_empty(), "it complained: %s" % [complaints.texts])
		complaints.texts.clear()
	OS.remove_logger(complaints)
	printerr("ALL PASSED" if failures == 0 and count > 0 else "%d FAILED" % failures)
	quit(mini(failures, 1))
