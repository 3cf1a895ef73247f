-- The first bot takes the sofa's front end, and then drives. The second takes the back, and rides. Any others watch.

local bot = {}

local LOOK_TICKS = 8 -- As a person does, it changes its keys only a few times a second.
local keys, looked = {}, 0

local function seen_from(body, point)
    return body:rotation():inverse() * (point - body:position())
end

-- The stick that walks to a place on a body's long axis, and whether it is there.
local function walk_to(mover, body, along)
    local way = (body:position() + body:rotation() * vec3(0, 0, along) - mover:position()):to_stick()
    if way:length() < 0.2 then return vec2(), true end
    return way:limited(1), false
end

local function drive(truck)
    local goal, speed = seen_from(truck, find("Driveway"):position()), truck:velocity():to_stick():length()
    if goal:to_stick():length() < 5 then return vec2(0, speed > 1 and -1 or 0) end
    return vec2(math.max(-1, math.min(1, math.atan(goal.x, -goal.z))), 1)
end

local function choose(mover, truck, sofa)
    local rank, carriers = 1, 0
    for _, other in ipairs(entities("Mover")) do
        if other:owner() < mover:owner() then rank = rank + 1 end
        if other:joint() then carriers = carriers + 1 end
    end
    if mover:parent() then return { move = carriers == 0 and drive(truck) or nil } end
    if rank > 2 or truck:get("Truck").driver then return {} end

    local side, carrying = rank == 1 and -1 or 1, mover:joint() ~= nil
    if seen_from(truck, sofa:position()).z < (carrying and 0.8 or 1.4) then
        return rank == 1 and { move = walk_to(mover, truck, -1), seat = not keys.seat } or {}
    elseif carrying then
        return { grab = true, move = carriers == 2 and walk_to(mover, truck, 0.3 + 1.55 * side) or nil }
    end
    local move, there = walk_to(mover, sofa, 1.6 * side)
    return { move = move, grab = there }
end

function bot.input(mover, truck, sofa)
    if mover and truck and sofa and math.abs(tick() - looked) >= LOOK_TICKS then
        keys, looked = choose(mover, truck, sofa), tick()
    end
    return keys
end

return bot
