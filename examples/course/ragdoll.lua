-- A ragdoll stands in for a runner who was knocked over. It lies limp, gets up, and hands back to the runner.

local ragdoll = {}

local DOWN_SECONDS, RISING_SECONDS, SAFE_SECONDS = 2.5, 1.2, 2
local STANDING_METRES = 0.8 -- Of the torso above the ground.

function ragdoll.knock_over(runner, color, velocity)
    runner:set_enabled(false)
    spawn({ prefab = "Ragdoll", spawner = runner, owner = runner:owner(), color = color,
        position = runner:position(), rotation = runner:rotation(), velocity = velocity,
        components = { Ragdoll = { runner = runner, down = DOWN_SECONDS } } })
end

-- Springs straighten the limbs, while the torso turns upright and heaves itself onto them.
local function rise(torso)
    for _, limb in ipairs(torso:parts()) do limb:set_spring({ frequency = 4, damping = 1 }) end
    local up, spin = torso:rotation() * vec3(0, 1, 0), torso:angular_velocity()
    torso:add_torque(up:cross({ y = 300 }) - spin * vec3(30, 10, 30))
    local ground = cast({ origin = torso:position(), translation = { y = -STANDING_METRES }, layers = { 0 } })
    if ground then torso:add_force({ y = 400 + 1200 * (1 - ground.fraction) - 150 * torso:velocity().y }) end
end

function ragdoll.step(torso)
    local state = torso:get("Ragdoll")
    if not state.runner then return torso:despawn() end -- Its player has left.
    state.runner:set_position(torso:position())
    if state.down == 0 then
        state.runner:set_velocity(torso:velocity())
        state.runner:set_enabled(true)
        state.runner:set("Runner", { safe = SAFE_SECONDS })
        torso:despawn()
    elseif state.down < RISING_SECONDS then
        rise(torso)
    end
end

return ragdoll
