-- Keeps bodies flying, and prints what every networked entity is like after each tick.
local thrown = {}

local function list(v)
    return string.format(v.w and "[%.9g, %.9g, %.9g, %.9g]" or "[%.9g, %.9g, %.9g]", v.x, v.y, v.z, v.w)
end

function on_player_joined(id)
    rpc("large", { ("0123456789"):rep(900) }, { to = id, stream = 5 })
    rpc("small", nil, { to = id })
end

function on_fixed_update()
    for _, e in ipairs(players()) do
        local move = e:input().move
        e:move({ move.x, 0, move.y })
    end
    for _, e in ipairs(entities("Tag")) do
        local digits = {}
        for digit in tostring(tick() // 5):gmatch(".") do digits[#digits + 1] = tonumber(digit) end
        e:set("Tag", { count = tick() // 5, digits = digits })
    end
    if tick() % 16 > 0 then return end
    thrown[#thrown + 1] = spawn({
        prefab = "Wedge",
        view = tick() % 32 == 0 and "forecast" or "auto",
        position = { 5, 2, 10 },
        velocity = { math.random(-3, 3), 5, math.random(-3, 3) },
        angular_velocity = { math.random(-9, 9), 2, math.random(-9, 9) },
    })
    effect("thrown", { position = { 1, 2, 3 }, strength = 0.5 })
    if #thrown > 6 then table.remove(thrown, 1):despawn() end
end

function on_post_physics()
    for _, e in ipairs(entities()) do
        if e:describe().networked then
            local tag = e:get("Tag")
            local fields = tag and string.format(', "count": %d, "label": "%s", "mark": %d, "secret": %d',
                tag.count, tag.label, tag.mark, tag.secret) .. ', "digits": [' .. table.concat(tag.digits, ",") .. "]"
            print(string.format(
                '{"tick": %d, "ordinal": %d, "position": %s, "rotation": %s, "velocity": %s, "spin": %s%s}',
                tick(), (e:network_id() - 1) & 0xfffff, list(e:position()), list(e:rotation()), list(e:velocity()),
                list(e:angular_velocity()), fields or ""))
        end
    end
end
