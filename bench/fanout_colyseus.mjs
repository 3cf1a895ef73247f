// Compares the fanout case with Colyseus, with everything visible and with interest. It prints a line of JSON for each
// set-up and server: the CPU time to encode, encrypt and send a snapshot, and the bytes.
import { execFileSync } from "node:child_process";
import process from "node:process";
import { URL, fileURLToPath } from "node:url";

const [bench, ...sizes] = process.argv.slice(2);
const [clients = 128, bodies = 1000, snapshots = 64] = sizes.map(Number);
if (!bench || sizes.length > 3 || ![clients, bodies, snapshots].every((size) => Number.isInteger(size) && size > 0)) {
    process.stderr.write("usage: node bench/fanout_colyseus.mjs PATH_TO_RETICK_BENCH [CLIENTS [BODIES [SNAPSHOTS]]]\n");
    process.exit(2);
}

// The cap is off, since Colyseus has none. Reading acks counts, since TCP does that work for Colyseus.
function runRetick(visible) {
    const options = Object.entries({ clients, bodies, snapshots, visible, moving: 100, cap: 0, workers: 1 });
    const words = options.flatMap(([name, value]) => [`--${name}`, String(value)]);
    const result = JSON.parse(execFileSync(bench, ["fanout", ...words, "--json"], { encoding: "utf8" }));
    const { cpu_us, us_per_snapshot, floor_us, ratio_to_floor, wire_bytes_per_client, visible_bodies } = result;
    return { us: cpu_us, us_per_snapshot, floor_us, ratio_to_floor, wire_bytes_per_client, visible_bodies };
}

// Each run has a process of its own, so that V8 compiles for that one schema.
function runColyseus(match) {
    const server = fileURLToPath(new URL("colyseus/server.mjs", import.meta.url));
    return JSON.parse(execFileSync(process.execPath, [server, JSON.stringify(match)], { encoding: "utf8" }));
}

const print = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);

for (const [setup, visible] of Object.entries({ everything: 0, interest: Math.ceil(bodies / 10) })) {
    const retick = runRetick(visible);
    print({ setup, server: "retick", ...retick });
    for (const quantized of [false, true]) {
        const colyseus = runColyseus({ clients, bodies, visible, snapshots, quantized });
        if (Math.abs(colyseus.visible_bodies / retick.visible_bodies - 1) > 0.15)
            throw new Error(`clients see ${colyseus.visible_bodies} bodies, but Retick's ${retick.visible_bodies}`);
        print({
            setup,
            server: quantized ? "colyseus, quantized" : "colyseus, floats",
            ...colyseus,
            cpu_over_retick: colyseus.us / retick.us,
            bytes_over_retick: colyseus.wire_bytes_per_client / retick.wire_bytes_per_client,
        });
    }
}
