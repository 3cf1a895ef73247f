-- A bot plays as a person does: it sees the drawn world, and changes its keys a few times a second.

local bot = { input = {} }

-- A round of the yard: up the stairs, down a ramp, over the plate and into the vault.
local ROUTE = {
    { -6, -2 }, { -12, -1 }, { -12, -11 }, { -12, -1 }, { -5, 3 }, { -5, 8 }, { 0, 8 }, { 0, 13 }, { 0, 7 },
    { 6, 3 }, { 12, 0 }, { 12, -11 }, { 12, 0 }, { 3, -5 },
}

local stop, seconds_to_look, seconds_to_give_up = nil, 0, 0

local function toward(from, to)
    local way = (to - from):to_stick()
    return way:normalized(), way:length()
end

local function nearest_foe(hero, here)
    local aim, nearest = nil, 12
    for _, other in ipairs(entities("Fighter")) do
        if other ~= hero and other:get("Fighter").health > 0 then
            local there = other:drawn_position()
            local direction, distance = toward(here, there)
            if distance < nearest and math.abs(there.y - here.y) < 1 then aim, nearest = direction, distance end
        end
    end
    return aim, nearest
end

function bot.think(hero, dt)
    seconds_to_look, seconds_to_give_up = seconds_to_look - dt, seconds_to_give_up - dt
    if seconds_to_look > 0 then return end
    seconds_to_look = 0.15 + 0.1 * math.random()

    local here = hero:drawn_position()
    stop = stop or math.random(#ROUTE)
    local move, distance = toward(here, vec3(ROUTE[stop][1], 0, ROUTE[stop][2]))
    if distance < 1.2 or seconds_to_give_up <= 0 then stop, seconds_to_give_up = stop % #ROUTE + 1, 5 end
    local aim, foe_distance = nearest_foe(hero, here)
    bot.input = {
        move = move,
        aim = aim or move,
        run = distance > 4,
        jump = math.random() < 0.06,
        fire = aim ~= nil,
        throw = aim ~= nil and foe_distance > 5 and math.random() < 0.15,
    }
end

return bot
