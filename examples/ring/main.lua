-- Shove your way to the middle with W, A, S and D.

local START_METRES = 4

-- Each player starts at another point of a circle.
function on_player_joined(id)
    local angle = id * 2.4
    avatar(id):teleport(vec3(START_METRES * math.cos(angle), 1, START_METRES * math.sin(angle)))
end

function on_fixed_update()
    for _, wrestler in ipairs(players()) do
        wrestler:move(wrestler:input().move:to_ground(), false)
    end
end

-- A bot looks a few times a second. Mostly it pushes for the middle, and now and then it backs off for a run-up.
local bot = { move = vec2(), seconds_to_look = 0 }

function on_update(dt)
    local wrestler = local_player()
    if not (is_bot() and wrestler) then return end
    bot.seconds_to_look = bot.seconds_to_look - dt
    if bot.seconds_to_look > 0 then return end
    local here = wrestler:drawn_position()
    local heading = math.atan(here.z, -here.x) + math.random() - 0.5
    if math.random() < 0.3 then heading = heading + math.pi end
    bot.move = vec2(1, 0):rotated(heading)
    bot.seconds_to_look = 0.3 + 0.4 * math.random()
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    return { move = is_bot() and bot.move or vec2(axis("a", "d"), axis("s", "w")) }
end
