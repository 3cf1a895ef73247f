-- A bot runs down a lane of its own, which narrows for the see-saw. It jumps and ducks, but not always in time.

local bot = { input = {} }

local lane, seconds_to_look = nil, 0

function bot.think(runner, dt)
    seconds_to_look = seconds_to_look - dt
    if seconds_to_look > 0 then return end
    seconds_to_look = 0.2 + 0.2 * math.random()
    lane = lane or (math.random(2) * 2 - 3) * (0.3 + 0.7 * math.random())

    local here = runner:drawn_position()
    local aside = lane * (here.z > -17 and 3.5 or 1.1) - here.x
    local under_high_beam = here.z < -12 and here.z > -21
    bot.input = {
        move = vec2(math.max(-1, math.min(1, 0.7 * aside)), 1),
        crouch = under_high_beam and math.random() < 0.9,
        jump = not under_high_beam and not bot.input.jump and math.random() < (here.z > -31 and 0.6 or 0.1),
    }
end

return bot
