## A player: walks, jumps, throws a predicted ball, and pushes things from afar with a lag-compensated ray.
extends RetickCharacter3D

const BALL := preload("res://ball.tscn")
const PUSH_REACH := 12.0

@export_custom(PROPERTY_HINT_NONE, "replicated,timer") var cooldown := 0.0
@export_custom(PROPERTY_HINT_NONE, "replicated") var throws := 0

@onready var hand: Marker3D = $Hand
@onready var label: Label3D = $Label


func _ready() -> void:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = Color.from_hsv(fmod(player * 0.38, 1.0), 0.6, 0.9)
	($MeshInstance3D as MeshInstance3D).material_override = paint


func _process(_delta: float) -> void:
	label.text = "%s: %d" % ["You" if is_local_player() else "Player %d" % player, throws]


func _tick(_delta: float) -> void:
	var stick := get_vector("left", "right", "forward", "back")
	move(Vector3(stick.x, 0, stick.y), is_action_pressed("jump"), true)
	if cooldown > 0:
		return
	if is_action_pressed("throw"):
		cooldown = 0.3
		throws += 1
		var ball := spawn(BALL, hand.global_transform)
		if ball:
			ball.linear_velocity = -basis.z * 14 + Vector3.UP * random_float(2, 4)
	elif is_action_just_pressed("push"):
		cooldown = 0.5
		var hit := cast_ray(position, position - basis.z * PUSH_REACH)
		var target := hit.get("collider") as RetickRigidBody3D
		if target:
			target.apply_central_impulse(-basis.z * 60 + Vector3.UP * 20)
			emit_effect("spark", hit["position"])
