## The tests' avatar. It walks, crouches and shoots, and then calls `extra`.
extends RetickCharacter3D

@export_custom(PROPERTY_HINT_NONE, "replicated") var shots := 0
@export_custom(PROPERTY_HINT_NONE, "input") var aim := Vector3.FORWARD

var extra := Callable()
var fired := 0


func _tick(_delta: float) -> void:
	move(Vector3(0, 0, get_axis("forward", "back")), false, true, is_action_pressed("crouch"))
	if is_action_just_pressed("fire"):
		shots += 1
		fired += 1
		var shot := spawn(get_match().spawnable_scenes[0], Transform3D(Basis(), position + aim + Vector3.UP))
		shot.linear_velocity = aim * 10
		emit_effect("bang", position, 2.0)
	if extra:
		extra.call()
