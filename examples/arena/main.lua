-- W, A, S and D move, the mouse aims, Shift runs, Space jumps, a click fires and E throws a grenade.
-- The plate opens the vault, which heals. The first to three points wins the round.

local bot = require("bot")
local fight = require("fight")
local screen = require("screen")

local WINNING_SCORE = 3
local FERRY_METRES, FERRY_SECONDS = 6.4, 12
local DOOR_SECONDS, DOOR_METRES = 0.5, 2.6

function on_player_joined(id)
    fight.respawn(avatar(id))
end

function on_scene_loaded()
    if not net_is_server() then return end
    for _, hero in ipairs(entities("Fighter")) do fight.respawn(hero) end
end

local function move_ferry()
    local phase = tick() % (FERRY_SECONDS * tick_rate()) / (FERRY_SECONDS * tick_rate())
    find("Ferry"):set_position({ FERRY_METRES * math.sin(2 * math.pi * phase), 1.85, -12 })
end

local function is_occupied(origin, size)
    for _, body in ipairs(overlap({ origin = origin, shape = { box = size } })) do
        if body:is_simulated() and (body:has("Fighter") or body:name() == "Crate") then return true end
    end
    return false
end

-- A hero or a crate holds the plate down, and nobody is crushed or locked in. The door closes slowly, so there is
-- time to run for it. A client sees distant players in the past, so it predicts a press but leaves the release to the
-- server.
local function move_door(door, dt)
    local pressed = is_occupied(find("Plate"):position(), { 2.4, 0.6, 2.4 }) or is_occupied({ 0, 1, 13 }, { 6, 1.5, 7 })
    pressed = pressed or (door:get("Door").held and not net_is_server())
    local open = door:get("Door").open + (pressed and dt or -dt / 8) / DOOR_SECONDS
    door:set("Door", { held = pressed, open = math.max(0, math.min(1, open)) })
    door:set_position({ 0, 1.25 - DOOR_METRES * door:get("Door").open, 10 })
end

-- A hero with no health left is about to fall. It still moves as its player predicts, but can't fight or heal.
local function play(hero, health)
    local input = hero:input()
    hero:move(input.move:to_ground(), input.jump, { run = input.run, forward = input.aim:to_ground() })
    if health == 0 then return end
    if input.fire then fight.shoot(hero) end
    if hero:pressed("throw") then fight.throw(hero) end
    if hero:touching(find("Medicine")) then hero:set("Fighter", { health = 100 }) end
end

local function judge(round)
    if round:get("Round").winner ~= 0 then return end
    for _, hero in ipairs(players()) do
        if hero:get("Fighter").score >= WINNING_SCORE then
            round:set("Round", { winner = hero:owner(), pause = 3 })
            print("player " .. hero:owner() .. " wins the round")
            return
        end
    end
end

function on_fixed_update(dt)
    move_ferry()
    for _, door in ipairs(simulated("Door")) do move_door(door, dt) end
    for _, hero in ipairs(players()) do
        local fighter = hero:get("Fighter")
        if fighter.health > 0 or fighter.fall > 0 then
            play(hero, fighter.health)
        elseif not fighter.down then
            fight.fall(hero)
        elseif fighter.respawn == 0 then
            fight.respawn(hero)
        end
    end
    for _, grenade in ipairs(simulated("Grenade")) do
        if grenade:get("Grenade").fuse == 0 then fight.explode(grenade) end
    end
    if net_is_server() then judge(find("Round")) end
end

-- A dedicated server hears effects too, and has nobody to show them to.
function on_effect(phase, effect)
    if phase == "start" and local_player() and not is_bot() then screen.show_effect(effect) end
end

function on_update(dt)
    local round = find("Round") and find("Round"):get("Round")
    if net_is_server() and round.winner ~= 0 and round.pause == 0 then restart_scene() end
    local hero = local_player()
    if not hero then return end
    if is_bot() then bot.think(hero, dt) else screen.draw(hero, round, dt) end
end

function on_input()
    return is_bot() and bot.input or screen.read_input()
end
