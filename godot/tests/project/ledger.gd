## A body with a replicated variable of each type, and whose tick is `rule`.
extends RetickRigidBody3D

@export_custom(PROPERTY_HINT_NONE, "replicated") var flag := false
@export_custom(PROPERTY_HINT_NONE, "replicated, max:100") var health := 7
@export_custom(PROPERTY_HINT_NONE, "replicated,precision:0.25") var fuel := 0.0
@export_custom(PROPERTY_HINT_NONE, "replicated") var stick := Vector2.ZERO
@export_custom(PROPERTY_HINT_NONE, "replicated") var spot := Vector3.ZERO
@export_custom(PROPERTY_HINT_NONE, "replicated") var turn := Quaternion.IDENTITY
@export_custom(PROPERTY_HINT_NONE, "replicated") var title := ""
@export_custom(PROPERTY_HINT_NONE, "replicated") var state := &"idle"
@export_custom(PROPERTY_HINT_NONE, "replicated") var target: Node3D
@export_custom(PROPERTY_HINT_NONE, "replicated,count:4") var cards: Array[int] = []
@export_custom(PROPERTY_HINT_NONE, "replicated,send:owner") var secret := 0

var unmarked := 0
var rule := Callable()


func _tick(_delta: float) -> void:
	if rule:
		rule.call()
