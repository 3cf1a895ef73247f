## A thrown ball, which lasts a few seconds.
extends RetickRigidBody3D

@export_custom(PROPERTY_HINT_NONE, "replicated,timer") var life := 4.0


func _tick(_delta: float) -> void:
	if life == 0:
		emit_effect("spark", position)
		despawn()
