-- WASD walks and drives. Hold Space at an end of the sofa to carry it. E, at the cab, takes the wheel or leaves it.

local bot = require("bot")

local HANDS, SEAT = { 0, 0.2, -0.55 }, { -0.6, 0.85, -2.25 }
local REACH_METRES, CAB_METRES, DRIVEWAY_METRES = 0.9, 2.2, 5

-- A point of a body, in the world.
local function point_of(body, point)
    return body:position() + body:rotation() * point
end

-- The grip is a spring, so the sofa sags and sways, and each carrier feels the other pull.
local function grip(mover, sofa)
    for _, handle in ipairs({ { 0, 0.4, -1 }, { 0, 0.4, 1 } }) do
        if mover:position():distance(point_of(sofa, handle)) < REACH_METRES then
            mover:set_joint({ kind = "distance", b = sofa, anchor_a = HANDS, anchor_b = handle, limits = { 0, 0.05 },
                spring = { frequency = 2, damping = 1 }, collide = true })
            mover:set_character({ walk_speed = 1.5 })
        end
    end
end

local function walk(mover, input, sofa)
    if input.grab and not mover:joint() then
        grip(mover, sofa)
    elseif mover:joint() and not input.grab then
        mover:set_joint(nil)
        mover:set_character(nil)
    end
    local facing = mover:joint() and (sofa:position() - mover:position()) * vec3(1, 0, 1)
    mover:move(input.move:to_ground(), false, { forward = facing })
end

-- The driver becomes a child of the truck. Whoever else is aboard just stands on it.
local function change_seat(mover, truck)
    local driver = truck:get("Truck").driver
    if driver == mover then
        truck:set("Truck", { driver = false })
        mover:set_parent(nil)
        mover:teleport(point_of(truck, { -2, 0.5, -2.25 }))
    elseif not driver and not mover:joint() and mover:position():distance(point_of(truck, SEAT)) < CAB_METRES then
        truck:set("Truck", { driver = mover })
        mover:set_parent(truck)
        mover:set_transform({ position = SEAT, rotation = quat() })
    end
end

local function referee(job, sofa)
    local state, still = job:get("Job"), sofa:velocity():length() < 0.1
    if not state.delivered and still and sofa:position():distance(find("Driveway"):position()) < DRIVEWAY_METRES then
        job:set("Job", { delivered = true, time_left = 3 })
        print(("delivered, with %d of the vases broken"):format(#state.broken))
    end
end

function on_fixed_update()
    local truck, sofa = find("Truck"), find("Sofa")
    if not (truck and sofa) then return end
    for _, mover in ipairs(players()) do
        local input = mover:input()
        if mover:pressed("seat") then change_seat(mover, truck) end
        if mover:parent() then truck:drive(input.move.y, input.move.x) else walk(mover, input, sofa) end
    end
    for _, job in ipairs(simulated("Job")) do referee(job, sofa) end
end

function on_joint_broken(neck)
    for _, job in ipairs(simulated("Job")) do
        local broken = job:get("Job").broken
        broken[#broken + 1] = neck:whole()
        job:set("Job", { broken = broken })
    end
end

function on_update()
    local mover, job = local_player(), find("Job")
    if not job then return end
    local state = job:get("Job")
    if net_is_server() and state.time_left == 0 then restart_scene() end
    if not mover then return end
    set_camera({ follow = mover, position = { 5, 5, 8 }, target = { 0, 0, -1 } })
    local news = state.delivered and "Delivered!" or ("%d s to deliver the sofa"):format(math.ceil(state.time_left))
    draw_text(news, { x = 0.5, y = 0.04, size = 0.06, align = "center" })
    for _, vase in ipairs(state.broken) do
        if vase:exists() then draw_text("broken", { position = vase:drawn_position(), align = "center" }) end
    end
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    if is_bot() then return bot.input(local_player(), find("Truck"), find("Sofa")) end
    return { move = vec2(axis("A", "D"), axis("S", "W")), grab = is_key_down("Space"), seat = is_key_down("E") }
end
