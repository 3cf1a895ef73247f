-- A bot drives at the side of the ball that faces its own goal, and backs out when it is stuck.

local bot = { input = {} }

local LOOK_SECONDS = 0.1
local seconds_to_look, seconds_stuck, seconds_to_reverse = 0, 0, 0

-- From further away it swings wider, so as to arrive pointing at the goal.
local function aim_point(here, ball, side)
    local from_goal = vec3(ball.x, 0, ball.z + side * 33):normalized()
    local point = ball + from_goal * math.min(7, 0.45 * (ball - here):to_stick():length())
    return vec3(math.max(-18, math.min(18, point.x)), here.y, math.max(-28, math.min(28, point.z)))
end

function bot.think(car, ball, side, dt)
    seconds_to_look, seconds_to_reverse = seconds_to_look - dt, seconds_to_reverse - dt
    if seconds_to_look > 0 then return end
    seconds_to_look = LOOK_SECONDS

    local here = car:drawn_position()
    local ahead = car:drawn_rotation():inverse() * (aim_point(here, ball:drawn_position(), side) - here)
    local angle, speed = math.atan(ahead.x, -ahead.z), car:velocity():to_stick():length()
    local steer = math.max(-1, math.min(1, 2 * angle))

    seconds_stuck = speed < 1 and seconds_stuck + LOOK_SECONDS or 0
    if seconds_stuck > 0.8 then seconds_stuck, seconds_to_reverse = 0, 0.8 + 0.6 * math.random() end
    if seconds_to_reverse > 0 then
        bot.input = { throttle = -1, steer = -steer }
    else
        local too_fast = math.abs(angle) > 0.7 and speed > 9
        bot.input = { throttle = too_fast and -1 or 1, steer = steer, boost = math.abs(angle) < 0.1 }
    end
end

return bot
