## A shot that despawns itself.
extends RetickRigidBody3D

@export_custom(PROPERTY_HINT_NONE, "replicated,timer") var life := 1.0


func _tick(_delta: float) -> void:
	if life == 0:
		despawn()
