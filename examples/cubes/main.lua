-- Roll a ball through the cubes with W, A, S and D.

local PUSH_NEWTONS = 280
local FIELD_METRES = 15 -- Bots aim for places this near the middle; the cubes reach 17.4 m.

-- Each player starts at another point of a spiral.
function on_player_joined(id)
    local place = (id - 1) % 64
    local radius, angle = 2 * math.sqrt(place + 1), place * 2.4
    avatar(id):teleport(vec3(radius * math.cos(angle), 1.5, radius * math.sin(angle)))
end

function on_fixed_update()
    for _, ball in ipairs(players()) do
        ball:add_force(ball:input().move:limited(1):to_ground() * PUSH_NEWTONS)
    end
end

-- A bot plays as a person does: it heads for some place, holds the keys that point there, and looks again
-- a few times a second.
local bot = { keys = vec2(), seconds_to_look = 0, seconds_to_give_up = 0 }

local function key_toward(distance, whole_distance)
    if math.abs(distance) < 0.38 * whole_distance then return 0 end
    return distance > 0 and 1 or -1
end

local function look(here)
    while not bot.goal or here:distance(bot.goal) < 4 or bot.seconds_to_give_up <= 0 do
        bot.goal = vec2(math.random() * 2 - 1, 1 - math.random() * 2) * FIELD_METRES
        bot.seconds_to_give_up = 8
    end
    local way = bot.goal - here
    bot.keys = vec2(key_toward(way.x, way:length()), key_toward(way.y, way:length()))
    bot.seconds_to_look = 0.2 + 0.2 * math.random()
end

function on_update(dt)
    local ball = local_player()
    if not (is_bot() and ball) then return end
    bot.seconds_to_look, bot.seconds_to_give_up = bot.seconds_to_look - dt, bot.seconds_to_give_up - dt
    if bot.seconds_to_look <= 0 then look(ball:drawn_position():to_stick()) end
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    return { move = is_bot() and bot.keys or vec2(axis("a", "d"), axis("s", "w")) }
end
