// A small game for tests of the monitor and of hosting. The server shoves each ball twice a second, which no client
// can predict.

import { Program, writeProject } from "./program.mjs";

const PROJECT = `
[input]
move = "vec2"

[component.Cargo]
label = "string"
weight = "int"
`;

const SCENE = `
[[entity]]
name = "Floor"
body = "static"
shape = { box = [400, 1, 400] }
position = [0, -0.5, 0]

[[entity]]
name = "Crate"
body = "dynamic"
shape = { box = [1, 1, 1] }
position = [30, 0.5, 0]
networked = true
components = { Cargo = { label = "apples", weight = 42 } }

[prefab.Ball]
body = "dynamic"
shape = { sphere = 0.5 }
position = [0, 0.5, 0]
`;

const SCRIPT = `
function on_connected() print("connected") end
function on_disconnected(reason) print("disconnected: " .. reason) end
function on_player_joined(id) avatar(id):teleport({ x = 0, y = 0.5, z = 3 * id }) end
function on_player_left(id) print("left " .. id) end
function on_fixed_update()
    if not net_is_server() or tick() % 32 ~= 0 then return end
    for _, ball in ipairs(players()) do ball:set_velocity({ x = tick() % 64 == 0 and 3 or -3, y = 0, z = 0 }) end
end
`;

/** `scene` and `script` are added to the game's own. */
export function writeYard(t, { name = "Yard", scene = "", script = "" } = {}) {
    return writeProject(t, {
        "project.toml": `[project]\nname = ${JSON.stringify(name)}\nplayer = "Ball"\n${PROJECT}`,
        "scene.toml": SCENE + scene,
        "main.lua": SCRIPT + script,
    });
}

/** Returns once the server listens. `join` starts a bot, and returns once it is in. */
export async function serveYard(t, flags, { environment, ...additions } = {}) {
    const project = writeYard(t, additions);
    const server = new Program(t, project, `--server --port any ${flags}`.trim(), environment);
    const port = await server.gamePort();
    const join = async (botFlags = "") => {
        const bot = new Program(t, project, `--bot --port ${port} ${botFlags}`.trim());
        await bot.waitFor(/^connected$/m);
        return bot;
    };
    return { project, server, port, join };
}
