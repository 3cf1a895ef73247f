-- What only a person needs: keys, the camera, scores and flashes. None of it is simulated.

local fight = require("fight")

local screen = {}

local RADIANS_A_PIXEL = 0.004
local yaw = 0

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function screen.read_input()
    return {
        move = vec2(axis("A", "D"), axis("S", "W")):limited(1):rotated(-yaw),
        aim = vec2(0, 1):rotated(-yaw),
        jump = is_key_down("Space"),
        run = is_key_down("Shift"),
        fire = is_key_down("MouseLeft"),
        throw = is_key_down("E"),
    }
end

local function flash(keys, seconds)
    spawn(keys):despawn_after(seconds)
end

local function show_tracer(from, to)
    local length = math.max(0.1, from:distance(to))
    flash({ position = from:lerp(to, 0.5), rotation = from:equals(to) and quat() or quat.look_along(to - from),
        shape = { box = { 0.05, 0.05, length } }, color = "#fff2a0d0" }, 0.08)
end

function screen.show_effect(effect)
    if effect.name == "shot" and effect.source then
        show_tracer(effect.source:drawn_position(), effect.position)
    elseif effect.name == "blast" then
        flash({ position = effect.position, shape = { sphere = fight.BLAST_METRES / 2 }, color = "#ff9a3c80" }, 0.2)
    elseif effect.name == "down" then
        flash({ position = effect.position, shape = { capsule = { 0.3, 0.3 } }, color = "#ffffff70" }, 0.6)
    end
end

local function draw_scores(own)
    for row, hero in ipairs(entities("Fighter")) do
        local fighter = hero:get("Fighter")
        draw_text(("Player %d    %d"):format(hero:owner(), fighter.score),
            { x = 0.98, y = 0.04 * row, align = "right", color = hero == own and "#ffe070" or "#ffffff" })
        if fighter.health > 0 and hero ~= own then
            local above = hero:drawn_position() + vec3(0, 1.1, 0)
            draw_text(tostring(fighter.health), { position = above, align = "center" })
        end
    end
end

function screen.draw(hero, round, dt)
    yaw = yaw + RADIANS_A_PIXEL * mouse().dx + 2.5 * dt * axis("Left", "Right")
    local ahead = vec2(0, 1):rotated(-yaw):to_ground()
    set_camera({ follow = hero, position = vec3(0, 3.5, 0) - ahead * 5, target = ahead * 4, capture_mouse = true })
    draw_scores(hero)
    local health = hero:get("Fighter").health
    draw_text(health > 0 and "Health " .. health or "Respawning", { x = 0.5, y = 0.9, size = 0.045, align = "center" })
    if round and round.winner ~= 0 then
        draw_text(("Player %d wins"):format(round.winner), { x = 0.5, y = 0.3, size = 0.08, align = "center" })
    end
end

return screen
