// The package's public names.
export { type Client } from "./client.js";
export { connect } from "./connect.js";
export * from "./game/types.js";
export { loadGame } from "./load_game.js";
export type { ConnectOptions } from "./options.js";
export * from "./types.js";
export { type World } from "./world.js";
