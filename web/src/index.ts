// The package's public names.
export { type Client } from "./client.js";
export { connect, type ConnectOptions } from "./connect.js";
export * from "./types.js";
export { type World } from "./world.js";
