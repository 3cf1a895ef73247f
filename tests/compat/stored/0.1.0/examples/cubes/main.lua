-- Roll a ball through the cubes with W, A, S and D.

local PUSH_NEWTONS = 280
local FIELD_METRES = 15 -- Bots aim for places this near the middle; the cubes reach 17.4 m.

-- Each player starts at another point of a spiral.
function on_player_joined(id)
    local place = (id - 1) % 64
    local radius, angle = 2 * math.sqrt(place + 1), place * 2.4
    avatar(id):teleport({ x = radius * math.cos(angle), y = 1.5, z = radius * math.sin(angle) })
end

function on_fixed_update()
    for _, ball in ipairs(players()) do
        local move = ball:input().move
        local scale = PUSH_NEWTONS / math.max(1, math.sqrt(move.x * move.x + move.y * move.y))
        ball:add_force({ x = move.x * scale, y = 0, z = -move.y * scale })
    end
end

-- A bot plays as a person does: it heads for some place, holds the keys that point there, and looks again
-- a few times a second.
local bot = { keys = { x = 0, y = 0 }, seconds_to_look = 0, seconds_to_give_up = 0 }

local function key_toward(distance, whole_distance)
    if math.abs(distance) < 0.38 * whole_distance then return 0 end
    return distance > 0 and 1 or -1
end

local function look(here)
    local dx, dz = (bot.x or here.x) - here.x, (bot.z or here.z) - here.z
    while dx * dx + dz * dz < 4 * 4 or bot.seconds_to_give_up <= 0 do
        bot.x, bot.z = (math.random() * 2 - 1) * FIELD_METRES, (math.random() * 2 - 1) * FIELD_METRES
        bot.seconds_to_give_up = 8
        dx, dz = bot.x - here.x, bot.z - here.z
    end
    local distance = math.sqrt(dx * dx + dz * dz)
    bot.keys = { x = key_toward(dx, distance), y = key_toward(-dz, distance) }
    bot.seconds_to_look = 0.2 + 0.2 * math.random()
end

function on_update(dt)
    local ball = local_player()
    if not (is_bot() and ball) then return end
    bot.seconds_to_look, bot.seconds_to_give_up = bot.seconds_to_look - dt, bot.seconds_to_give_up - dt
    if bot.seconds_to_look <= 0 then look(ball:drawn_position()) end
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    return { move = is_bot() and bot.keys or { x = axis("a", "d"), y = axis("s", "w") } }
end
