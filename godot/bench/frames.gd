## Times the add-on's frame against the same frame in C, with 1,000 bodies of which 300 are awake.
## Each runs in whole turns of Godot's loop, since Godot passes a node's new transform on to its mesh late in the turn.
extends SceneTree

const BODIES := 1000
const AWAKE := 300
const FRAME := 1.0 / 60.0
const WARM_UP_FRAMES := 150
const ROUNDS := 41
const ROUND_FRAMES := 10

var c_start: Callable = Engine.get_meta("start")
var c_stop: Callable = Engine.get_meta("stop")
var c_advance: Callable = Engine.get_meta("advance")
var c_positions: Callable = Engine.get_meta("positions")
var cpu_seconds: Callable = Engine.get_meta("cpu_seconds")
var c_seconds := Vector3.ZERO
var has_failed := false


func add(game: RetickMatch, body: Node3D, at: Vector3, shape: Shape3D, mesh: Mesh) -> void:
	var collider := CollisionShape3D.new()
	collider.name = "Shape"
	collider.shape = shape
	body.add_child(collider)
	if mesh:
		var picture := MeshInstance3D.new()
		picture.mesh = mesh
		body.add_child(picture)
	body.name = "Body%d" % game.get_child_count()
	body.position = at
	game.add_child(body)


## Crates sleep on a floor. Beside them crates slide, or balls roll or bounce; those lose no speed, and never meet.
func new_game(motion: String, has_meshes: bool) -> RetickMatch:
	var game := RetickMatch.new()
	game.auto_start = false
	game.auto_advance = false
	game.port = 0
	var ground := BoxShape3D.new()
	ground.size = Vector3(400, 1, 400)
	add(game, StaticBody3D.new(), Vector3(0, -0.5, 0), ground, null)
	var shapes: Array[Shape3D] = [SphereShape3D.new(), BoxShape3D.new()]
	var meshes: Array[Mesh] = [SphereMesh.new(), BoxMesh.new()]
	for i: int in BODIES:
		var body := RetickRigidBody3D.new()
		var at := Vector3(i % 25 * 2, 0.5, floori(i / 25.0) * 2)
		if i < AWAKE:
			body.linear_damping = 0
			body.angular_damping = 0
			body.linear_velocity = Vector3(0, 0, -3)
		if i < AWAKE and motion == "bouncing":
			body.restitution = 1
			at.y += 0.5 + i % 17 * 0.1
		if i < AWAKE and motion == "sliding":
			body.friction = 0
		var kind := int(i >= AWAKE or motion == "sliding")
		add(game, body, at, shapes[kind], meshes[kind] if has_meshes else null)
	root.add_child(game)
	return game


## The CPU seconds of a turn of the loop that does this work.
func turn(work: Callable) -> float:
	var before: float = cpu_seconds.call()
	work.call()
	await process_frame
	return cpu_seconds.call() - before


## The mean of those turns. `serve` runs before each, in a turn that doesn't count.
func mean_turn(work: Callable, serve: Callable, frames: int) -> float:
	var sum := 0.0
	for frame: int in frames:
		if serve:
			await turn(serve)
		sum += await turn(work)
	return sum / frames


func median(values: Array[float]) -> float:
	values.sort()
	return values[values.size() >> 1]


func check(holds: bool, text: String) -> void:
	if not holds:
		has_failed = true
		printerr("godot: ", text)


## The two must have done the same work. Each client has its own clock, so theirs may be some ticks apart.
func check_alike(server: RetickMatch, timed: RetickMatch) -> void:
	check(server.get_stat("awake") == AWAKE, "%d bodies are awake" % server.get_stat("awake"))
	var drawn: Array = c_positions.call(timed != server)
	check(drawn.size() == BODIES, "C draws %d bodies" % drawn.size())
	var worst := 0.0
	for i: int in drawn.size():
		var place: Vector3 = drawn[i]
		worst = maxf(worst, place.distance_to((timed.get_child(i + 1) as Node3D).position))
	check(worst < (0.001 if timed == server else 0.5), "a node is %f m from its body in C" % worst)


## The median CPU seconds of a turn that does nothing.
func idle_turn() -> float:
	var times: Array[float] = []
	for each: int in ROUNDS:
		times.append(await mean_turn(func() -> void: pass, Callable(), ROUND_FRAMES))
	return median(times)


func run_c_frame(is_client: bool) -> void:
	c_seconds += c_advance.call(is_client, FRAME)


func compare(motion: String, is_client: bool, has_meshes: bool) -> void:
	var empty := await idle_turn()
	var server := new_game(motion, has_meshes)
	var timed := server
	c_start.call(server.get_children(), is_client)
	check((server.serve() if is_client else server.host()) == OK, "the match didn't start")
	if is_client:
		timed = new_game(motion, has_meshes)
		timed.port = server.get_local_port()
		check(timed.join() == OK, "the client didn't start")
	var serve := server.advance.bind(FRAME) if is_client else Callable()
	var c_serve := c_advance.bind(false, FRAME) if is_client else Callable()
	var updates: Array[float] = []
	var poses: Array[float] = []
	var extras: Array[float] = []
	for each: int in ROUNDS + 1:
		var frames := ROUND_FRAMES if each else WARM_UP_FRAMES
		var ours := await mean_turn(timed.advance.bind(FRAME), serve, frames)
		c_seconds = Vector3.ZERO
		var theirs := await mean_turn(run_c_frame.bind(is_client), c_serve, frames)
		if each:
			updates.append(c_seconds.x / frames)
			poses.append(c_seconds.y / frames)
			extras.append(ours - theirs)
	check_alike(server, timed)
	# What the nodes cost by just being there is in both kinds of turn.
	var added := median(extras) + maxf(await idle_turn() - empty, 0)
	print("godot %-8s %-6s %-6s update_us %5.0f  poses_us %4.0f  added_us %4.0f  added_pct %5.1f" % [
		motion, "client" if is_client else "host", "meshes" if has_meshes else "bare", median(updates) * 1e6,
		median(poses) * 1e6, added * 1e6, added / (median(updates) + median(poses)) * 100])
	c_stop.call()
	if is_client:
		timed.free()
	server.free()
	await process_frame


func _initialize() -> void:
	await process_frame
	for has_meshes: bool in [true, false]:
		for is_client: bool in [false, true]:
			for motion: String in ["sliding", "rolling", "bouncing"]:
				await compare(motion, is_client, has_meshes)
	quit(int(has_failed))
