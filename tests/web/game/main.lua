-- Each player rolls along a lane of its own. Peers print what they see, for the tests to read.

local LANE_METRES, MOVED_METRES = 3, 2
local moved = {}

function on_player_joined(id)
    avatar(id):teleport({ x = 0, y = 0.5, z = LANE_METRES * id })
end

function on_player_left(id)
    print("player " .. id .. " left")
end

function on_fixed_update()
    for _, ball in ipairs(players()) do
        ball:add_force({ x = 20 * ball:input().move.x, y = 0, z = 0 })
        if ball:pressed("jump") then print("player " .. ball:owner() .. " jumped") end
    end
end

function on_input()
    return { move = { x = 1, y = 0 } }
end

function on_update()
    for id = 1, 3 do
        local ball = avatar(id)
        if ball and not moved[id] and ball:drawn_position().x > MOVED_METRES then
            moved[id] = true
            print("saw player " .. id .. " move")
        end
    end
end

function on_connected()
    print("connected")
end

function on_rpc(name, args, from)
    if name == "echo" then
        rpc("echoed", args, { to = from })
        return false
    end
    if name == "morph" and net_is_server() then
        avatar(from):set_shape({ box = { 2, 1, 1 } })
        avatar(from):set_model("van.glb")
        avatar(from):set_visible(args.visible)
        return false
    end
    if name ~= "hello" then return end
    if net_is_server() then
        local board = find("Board")
        local greeters = board:get("Tally").greeters
        if #greeters < 4 then table.insert(greeters, args.me) end
        board:set("Tally", { greeters = greeters })
        board:set("Tally", { greetings = board:get("Tally").greetings + 1, last = args.me, note = args.text })
    else
        print("player " .. from .. " said " .. args.text)
        rpc("welcome", { to = from })
    end
end
