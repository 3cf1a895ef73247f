-- Push the crates onto the green square. W, A, S and D move, Shift runs and Space jumps.
-- Every peer runs this file; retick.d.lua describes all that it can call.

local CRATES = { "Crate1", "Crate2", "Crate3", "Crate4" }
local GOAL_METRES = 1.5

local function on_circle(radius, angle, height)
    return vec3(radius * math.sin(angle), height, radius * math.cos(angle))
end

local function put_at_start(player)
    player:teleport(on_circle(8, (player:owner() - 1) * 0.4, 1))
end

-- On the server only.
function on_player_joined(id)
    put_at_start(avatar(id))
    print("Player " .. id .. " joined")
end

-- Every tick: on the server, and on each client, which predicts its own player.
function on_fixed_update()
    for _, player in ipairs(players()) do
        local input = player:input()
        local jumps = player:pressed("jump") and player:on_ground()
        player:move(input.move:to_ground(), jumps, { run = input.run })
        if jumps then effect("jump", { source = player, position = player:position() }) end
    end
end

-- An effect starts once on every machine: at once for the player who jumped, and for the others when they hear of it.
function on_effect(phase, raised)
    if phase == "start" and raised.name == "jump" then play_sound("jump.wav", { position = raised.position }) end
end

-- The server alone keeps the score. Clients get it because the Board is networked.
function on_post_physics()
    if not net_is_server() then return end
    for _, player in ipairs(players()) do
        if player:position().y < -10 then put_at_start(player) end
    end
    for _, name in ipairs(CRATES) do
        local crate = find(name)
        local at = crate:position()
        if math.abs(at.x) < GOAL_METRES and math.abs(at.z) < GOAL_METRES then
            local delivered = find("Board"):get("Score").crates + 1
            find("Board"):set("Score", { crates = delivered })
            crate:teleport(on_circle(6, math.random() * 2 * math.pi, 3))
            print("Crates delivered: " .. delivered)
        end
    end
end

-- Every frame.
function on_update()
    local board = find("Board")
    if board then draw_text("Crates delivered: " .. board:get("Score").crates) end
    draw_rect({ x = 0, y = 0.08, width = 1, height = 0.06, color = "#00000080" })
    draw_text("Push the crates onto the green square. WASD moves, Shift runs, Space jumps.",
        { x = 0.5, y = 0.092, align = "center" })
end

-- A bot walks round to the far side of its crate, then pushes it toward the goal.
local function bot_move(me)
    local crate = find(CRATES[me:owner() % #CRATES + 1])
    if not crate then return nil end
    local here, there = me:position(), crate:position()
    local bearing = math.atan(there.x, there.z)
    local around = math.atan(here.x - there.x, here.z - there.z)
    local turn = (bearing - around + math.pi) % (2 * math.pi) - math.pi
    local step = on_circle(math.abs(turn) < 0.4 and 0 or 1.6, around + math.max(-0.8, math.min(0.8, turn)), 0)
    return (there + step - here):to_stick():limited(1)
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    if is_bot() then return { move = local_player() and bot_move(local_player()) } end
    local move = vec2(axis("A", "D"), axis("S", "W"))
    return { move = move, run = is_key_down("Shift"), jump = is_key_down("Space") }
end
