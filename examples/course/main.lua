-- Race to the green deck. W, A, S and D run, Space jumps and C ducks.

local bot = require("bot")
local ragdoll = require("ragdoll")

local ISLAND_Z, FINISH_Z = -31, -43
local KNOCK_SPEED, SWIM_SECONDS = 3, 2
local COLORS = { "#2f86e8", "#ef7fb4", "#8f6be8", "#35b8a6", "#f28c28", "#9ccc3c", "#f4e04d", "#f5f5f5" }

local function color_of(runner)
    return COLORS[runner:owner() % #COLORS + 1]
end

-- Each player has a place of their own in two rows.
local function line_up(runner, z, width)
    local place = runner:owner() - 1
    runner:teleport({ (place % 8 - 3.5) / 8 * width, 1, z + place // 8 % 2 })
    runner:set_velocity(vec3())
end

function on_player_joined(id)
    avatar(id):set_color(color_of(avatar(id)))
    line_up(avatar(id), 3, 9)
end

-- Every lap slows the winner a little, which keeps the field together.
local function finish(runner)
    local laps = runner:get("Runner").laps + 1
    runner:set("Runner", { laps = laps })
    runner:set_character({ walk_speed = math.max(3, 4 - 0.2 * laps) })
    effect("finish", { source = runner })
    line_up(runner, 3, 9)
end

-- Whoever falls in swims for a moment, and is then put back on the island if they had reached it.
local function fish_out(runner)
    local swimming = runner:get("Runner").swimming
    if swimming == 0 then
        runner:set("Runner", { swimming = SWIM_SECONDS + 1 })
    elseif swimming < 1 then
        runner:set("Runner", { swimming = 0 })
        if runner:position().z < ISLAND_Z then line_up(runner, ISLAND_Z, 5.6) else line_up(runner, 3, 9) end
    end
end

local function run(runner)
    local input = runner:input()
    runner:move(input.move:to_ground(), input.jump, { crouch = input.crouch })
    if runner:in_water() then
        fish_out(runner)
    elseif runner:position().z < FINISH_Z and runner:on_ground() then
        finish(runner)
    end
end

function on_fixed_update()
    for _, torso in ipairs(simulated("Ragdoll")) do ragdoll.step(torso) end
    for _, runner in ipairs(players()) do
        if runner:describe().enabled then run(runner) end
    end
end

function on_contact(a, b, contact)
    local runner, beam = a, b
    if a:name() == "Beam" then runner, beam = b, a end
    if beam:name() ~= "Beam" or contact.speed < KNOCK_SPEED or not runner:is_simulated() then return end
    if not runner:has("Runner") or runner:get("Runner").safe > 0 or not runner:describe().enabled then return end
    local blow = beam:velocity_at(contact.point)
    ragdoll.knock_over(runner, color_of(runner), vec3(1.3 * blow.x, 3, 1.3 * blow.z))
    effect("knock", { source = runner })
end

function on_effect(phase, raised)
    if phase ~= "start" or not net_is_server() or not raised.source then return end
    print(("player %d %s"):format(raised.source:owner(), raised.name == "finish" and "finishes" or "is knocked over"))
end

function on_update(dt)
    local runner = local_player()
    if not runner then return end
    if is_bot() then bot.think(runner, dt) end
    set_camera({ follow = runner, position = { 2, 3.5, 7 }, target = { 0, -0.5, -3 } })
    draw_text("Laps: " .. runner:get("Runner").laps, { x = 0.5, y = 0.04, size = 0.06, align = "center" })
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    if is_bot() then return bot.input end
    return { move = vec2(axis("a", "d"), axis("s", "w")), jump = is_key_down("space"), crouch = is_key_down("c") }
end
