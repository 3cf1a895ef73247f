-- One player steers a ball, a character or a car with the keys.

function on_fixed_update()
    for _, player in ipairs(players()) do
        local input = player:input()
        local way = input.move:limited(1):to_ground()
        if player:vehicle() then
            player:drive(input.move.y, input.move.x, { handbrake = input.jump })
        elseif player:character() then
            player:move(way, player:pressed("jump"))
        else
            player:add_force(way * 280)
            if player:pressed("jump") then player:add_impulse(vec3(0, 60, 0)) end
        end
    end
end

local function axis(less, more) return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0) end

function on_input() return { move = vec2(axis("a", "d"), axis("s", "w")), jump = is_key_down("space") } end
