## The match: scores each crate that reaches the goal, and shows the game.
extends RetickMatch

const CAMERA_OFFSET := Vector3(0, 6, 9)

@export_custom(PROPERTY_HINT_NONE, "replicated") var score := 0

var news := ""

@onready var camera: Camera3D = $Camera
@onready var status: Label = $Status


func _ready() -> void:
	player_joined.connect(_on_player_joined)
	effect_started.connect(_on_effect_started)
	($Goal as RetickArea3D).body_entered.connect(_on_goal_entered)
	disconnected.connect(func(reason: String) -> void: news = "Disconnected: " + reason)
	rolled_back.connect(func(explanation: String, _details: Dictionary) -> void: news = explanation)


func _process(delta: float) -> void:
	var avatar := get_avatar()
	if avatar:
		camera.position = camera.position.lerp(avatar.position + CAMERA_OFFSET, 1 - exp(-6 * delta))
	var lines: Array[String] = ["Crates in the goal: %d" % score, "WASD walks, Space jumps, E throws, Q pushes"]
	if not is_server():
		lines.append("%.0f ms, %.0f rollbacks" % [get_stat("rtt_ms"), get_stat("rollbacks")])
	status.text = "\n".join(lines + [news])


func _on_player_joined(id: int, avatar: RetickBody3D) -> void:
	avatar.position = Vector3(id % 6 * 2 - 3, 1, 4)


## Part of a tick. A wrong guess about a goal is worse than a short wait, so only the server decides.
func _on_goal_entered(body: Node3D) -> void:
	if is_server() and body.get_parent() == $Crates:
		var crate := body as RetickBody3D
		score += 1
		emit_effect("spark", crate.position, 3.0)
		crate.teleport(Vector3(random_float(-3, 3), 6, -2))
		crate.linear_velocity = Vector3.ZERO


func _on_effect_started(_effect: StringName, _source: Node3D, at: Vector3, strength: float, _id: int) -> void:
	var flash := MeshInstance3D.new()
	flash.mesh = SphereMesh.new()
	flash.position = at
	flash.scale = Vector3.ONE * strength * 0.6
	add_child(flash)
	var fade := flash.create_tween()
	fade.tween_property(flash, "scale", Vector3.ONE * 0.01, 0.25)
	fade.tween_callback(flash.queue_free)
