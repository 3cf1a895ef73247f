// What the Colyseus server and its clients share: the schema, and the settings of TLS.
import { schema, t } from "@colyseus/schema";

export const FIELDS = ["x", "y", "z", "qx", "qy", "qz", "qw"];

// A shared key needs no certificate, and changes only the handshake. AES-GCM is the quickest cipher on a server.
export const TLS = { ciphers: "TLS_AES_128_GCM_SHA256", minVersion: "TLSv1.3" };

/** Quantized fields are the nearest to Retick's precision: 16 bits a coordinate, and 8 a part of the rotation. */
export function defineState({ quantized, visible, reachMetres }) {
    const field = (index) => {
        if (!quantized) return t.float32();
        return t.quantized(
            index < 3 ? { min: -reachMetres, max: reachMetres, bits: 16 } : { min: -1, max: 1, bits: 8 },
        );
    };
    const Body = schema(Object.fromEntries(FIELDS.map((name, index) => [name, field(index)])), "Body");
    const World = schema({ bodies: visible ? t.map(Body).view() : t.map(Body) }, "World");
    return { Body, World };
}
