-- W and S drive, A and D steer, Space is the handbrake and Shift boosts. Odd players are red, and even ones blue.

local bot = require("bot")

local GOAL_METRES = 31.2 -- The whole ball is over the line.
local BOOST_NEWTONS, BOOST_TOP_SPEED = 6000, 28
local RED, BLUE = "#e8483f", "#2f86e8"

-- The sign of Z in the car's own half.
local function side_of(car)
    return car:owner() % 2 == 1 and 1 or -1
end

local function put(body, position, yaw)
    body:teleport(position)
    body:set_rotation(quat.from_vector({ y = yaw }))
    body:set_velocity(vec3())
    body:set_angular_velocity(vec3())
end

local function line_up(car)
    local place, side = (car:owner() - 1) // 2, side_of(car)
    put(car, { (place + 2) % 5 * 6 - 12 + side, 1, side * (14 + place // 5 % 3 * 5) }, side == 1 and 0 or math.pi)
end

function on_player_joined(id)
    local car = avatar(id)
    car:set_color(side_of(car) == 1 and RED or BLUE)
    line_up(car)
    spawn({ name = "Cabin", parent = car, position = { 0, 0.5, 0.3 }, shape = { box = { 1.4, 0.45, 1.5 } },
        collides_with = {}, color = "#27303a", networked = true })
end

-- A car that has lain on its side or roof for a while is put back on its wheels.
local function keep_upright(car)
    if (car:rotation() * vec3(0, 1, 0)).y > 0.5 then
        if car:get("Driver").righting > 0 then car:set("Driver", { righting = 0 }) end
    elseif car:get("Driver").righting == 0 then
        car:set("Driver", { righting = 2 })
    elseif car:get("Driver").righting < 0.5 then
        local back = car:rotation() * vec3(0, 0, 1)
        put(car, car:position() + vec3(0, 1, 0), math.atan(back.x, back.z))
    end
end

local function drive(car)
    local input = car:input()
    car:drive(input.throttle, input.steer, { handbrake = input.brake })
    if input.boost and car:velocity():to_stick():length() < BOOST_TOP_SPEED then
        car:add_force(car:rotation() * vec3(0, 0, -BOOST_NEWTONS))
    end
    keep_upright(car)
end

local function referee(match, ball)
    local state, z = match:get("Match"), ball:position().z
    if state.scored and state.kickoff == 0 then
        match:set("Match", { scored = false })
        put(ball, { 0, 3, 0 }, 0)
        for _, car in ipairs(players()) do line_up(car) end
    elseif not state.scored and math.abs(z) > GOAL_METRES then
        local team = z < 0 and "red" or "blue"
        match:set("Match", { [team] = state[team] + 1, scored = true, kickoff = 2 })
        if net_is_server() then print(team .. " scores") end
    end
end

function on_fixed_update()
    for _, car in ipairs(players()) do drive(car) end
    for _, match in ipairs(simulated("Match")) do
        if find("Ball") then referee(match, find("Ball")) end
    end
end

local camera_yaw

-- The camera swings in behind the car.
local function follow(car, dt)
    local back = car:drawn_rotation() * vec3(0, 0, 1)
    local yaw = math.atan(back.x, back.z)
    camera_yaw = camera_yaw or yaw
    camera_yaw = camera_yaw + ((yaw - camera_yaw + math.pi) % (2 * math.pi) - math.pi) * (1 - math.exp(-4 * dt))
    local turn = quat.from_vector({ y = camera_yaw })
    set_camera({ follow = car, position = turn * vec3(0, 4.5, 9), target = turn * vec3(0, 0.5, -5) })
end

function on_update(dt)
    local car, ball, match = local_player(), find("Ball"), find("Match")
    if not (car and ball and match) then return end
    if is_bot() then return bot.think(car, ball, side_of(car), dt) end
    follow(car, dt)
    local state = match:get("Match")
    draw_text(tostring(state.red), { x = 0.47, y = 0.04, size = 0.08, align = "right", color = RED })
    draw_text(tostring(state.blue), { x = 0.53, y = 0.04, size = 0.08, color = BLUE })
    if state.scored then draw_text("Goal!", { x = 0.5, y = 0.3, size = 0.12, align = "center" }) end
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    if is_bot() then return bot.input end
    return { throttle = axis("S", "W"), steer = axis("A", "D"), brake = is_key_down("Space"),
        boost = is_key_down("Shift") }
end
