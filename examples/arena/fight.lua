-- Weapons, damage and respawns. All of it runs in the tick. A client predicts its shots and grenades, and leaves
-- damage to the server. Whatever moves a hero is known to its client in time to be predicted.

local fight = { RANGE_METRES = 40, BLAST_METRES = 3.5 }

-- A client is ahead of the server, and hears of a death a round trip too late to predict it. So the server only starts
-- a timer, and the hero falls when that ends, on every peer at the same tick. It must outlast a player's `lead_ms`.
local FALL_SECONDS = 0.5

local STARTS = { { -6, 1, 3 }, { 0, 1, 5 }, { 6, 1, -3 }, { -12, 3, -11 }, { 6, 1, 3 }, { 12, 3, -11 }, { 0, 1, -6 } }

local function facing(hero)
    return hero:rotation() * vec3(0, 0, -1)
end

-- The place follows from the player and the tick, so a client predicts its own respawn.
function fight.respawn(hero)
    hero:set("Fighter", { health = 100, down = false })
    hero:set_enabled(true)
    hero:set_velocity(vec3())
    hero:teleport(STARTS[(hero:owner() + tick() // 512) % #STARTS + 1])
end

function fight.fall(hero)
    hero:set("Fighter", { down = true, respawn = 2 })
    hero:set_enabled(false)
    effect("down", { source = hero, position = hero:position() })
end

local function hurt(victim, points, attacker)
    local fighter = victim:get("Fighter")
    if not (fighter and net_is_server()) or fighter.health == 0 then return end
    victim:set("Fighter", { health = math.max(0, fighter.health - points) })
    if fighter.health > points then return end
    victim:set("Fighter", { fall = FALL_SECONDS })
    if attacker and attacker ~= victim then attacker:set("Fighter", { score = attacker:get("Fighter").score + 1 }) end
end

-- `seen_by` makes the server test the shot against the world as the shooter saw it.
function fight.shoot(hero)
    if hero:get("Fighter").reload > 0 then return end
    hero:set("Fighter", { reload = 0.4 })
    local origin, direction = hero:position(), facing(hero)
    local hit = cast({ origin = origin, translation = direction * fight.RANGE_METRES, ignore = hero,
        shape = { sphere = 0.1 }, seen_by = hero })
    local reach = fight.RANGE_METRES * (hit and hit.fraction or 1)
    effect("shot", { source = hero, position = origin + direction * reach })
    if not (hit and hit.entity) then return end
    hurt(hit.entity, 25, hero)
    if hit.entity:name() == "Crate" then hit.entity:add_impulse(direction * 40, hit.point) end
end

function fight.throw(hero)
    if hero:get("Fighter").rearm > 0 then return end
    hero:set("Fighter", { rearm = 2 })
    local direction = facing(hero)
    local velocity = hero:velocity() + direction * 7 + vec3(0, 4, 0)
    spawn({ prefab = "Grenade", position = hero:position() + direction * 0.55, velocity = velocity,
        spawner = hero, components = { Grenade = { fuse = 1.5, thrower = hero } } })
end

function fight.explode(grenade)
    local centre, thrower = grenade:position(), grenade:get("Grenade").thrower
    effect("blast", { source = thrower, position = centre })
    grenade:despawn()
    for _, body in ipairs(overlap({ origin = centre, shape = { sphere = fight.BLAST_METRES } })) do
        if body:has("Fighter") or body:name() == "Crate" then
            local away = body:position() - centre
            local distance = away:length()
            local strength = math.max(0.2, 1 - distance / fight.BLAST_METRES)
            local kick = vec3(0, 0.8, 0) + away / math.max(distance, 0.1)
            body:add_impulse(kick * (8 * strength * body:describe().mass))
            hurt(body, math.floor(80 * strength), thrower)
        end
    end
end

return fight
