-- Push the crates onto the green square. W, A, S and D move, and Shift runs.
-- Every peer runs this file; retick.d.lua describes all that it can call.

local CRATES = { "Crate1", "Crate2", "Crate3", "Crate4" }
local GOAL_METRES = 1.5
local WALK_NEWTONS, RUN_NEWTONS = 1500, 2400

local function length(x, z)
    return math.sqrt(x * x + z * z)
end

local function on_circle(radius, angle, height)
    return { x = radius * math.sin(angle), y = height, z = radius * math.cos(angle) }
end

-- On the server only.
function on_player_joined(id)
    avatar(id):teleport(on_circle(8, (id - 1) * 0.4, 0.8))
    print("Player " .. id .. " joined")
end

-- Every tick: on the server, and on each client, which predicts its own player.
function on_fixed_update()
    for _, player in ipairs(players()) do
        local input = player:input()
        local push = (input.run and RUN_NEWTONS or WALK_NEWTONS) / math.max(1, length(input.move.x, input.move.y))
        player:add_force({ x = input.move.x * push, y = 0, z = -input.move.y * push })
    end
end

-- The server alone keeps the score. Clients get it because the Board is networked.
function on_post_physics()
    if not net_is_server() then return end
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
    local dx, dz = there.x + step.x - here.x, there.z + step.z - here.z
    local distance = math.max(length(dx, dz), 1)
    return { x = dx / distance, y = -dz / distance }
end

local function axis(less, more)
    return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0)
end

function on_input()
    if is_bot() then return { move = local_player() and bot_move(local_player()) } end
    return { move = { x = axis("a", "d"), y = axis("s", "w") }, run = is_key_down("shift") }
end
