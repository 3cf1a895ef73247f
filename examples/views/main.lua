-- The server throws five balls alike, without warning. A client shows each in another view.

local LANES = {
    { view = "predicted", note = "now; replayed when wrong", color = "#8ff0b0" },
    { view = "forecast", note = "now; steered", color = "#d9b3ff" },
    { view = "auto", note = "predicted only near a player", color = "#ffd08a" },
    { view = "interpolated", note = "the recent past", color = "#9ccbff" },
    { view = "snap", note = "the last snapshot", color = "#ffa9a3" },
}
local START_X, ROUND_TICKS, THROW_TICK = -7, 320, 48

local function start_of(lane)
    return vec3(START_X, 0.45, (lane - 3) * 2.4)
end

function on_fixed_update()
    if not net_is_server() then return end
    local phase = tick() % ROUND_TICKS
    if phase == 0 then
        for lane, each in ipairs(LANES) do
            local ball = find(each.view)
            ball:teleport(start_of(lane))
            ball:set_velocity(vec3())
            ball:set_angular_velocity(vec3())
        end
    elseif phase == THROW_TICK then
        local velocity = vec3(5 + 3 * math.random(), 6 + 2 * math.random(), 0)
        for _, each in ipairs(LANES) do find(each.view):set_velocity(velocity) end
    end
end

function on_update()
    set_camera({ position = vec3(-0.5, 14, 17), target = vec3(-0.5, 1, 0), fov_deg = 45 })
    draw_text("One throw, five views", { x = 0.5, y = 0.05, size = 0.05, align = "center" })
    if net_is_server() then
        draw_text("The server shows all five alike. Join with a client to compare them.",
            { x = 0.5, y = 0.11, size = 0.028, align = "center" })
    end
    for lane, each in ipairs(LANES) do
        local z = start_of(lane).z
        local name_at, note_at = vec3(-8.4, 0, z - 0.2), vec3(-8.4, 0, z + 0.65)
        draw_text(each.view, { position = name_at, size = 0.032, align = "right", color = each.color })
        draw_text(each.note, { position = note_at, size = 0.02, align = "right" })
    end
end
