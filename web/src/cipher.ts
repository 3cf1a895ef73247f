// The functions of the core's src/link/cipher.h, on libsodium's JavaScript build.
import sodium from "libsodium-wrappers-sumo";

import type { Memory } from "./memory.js";

const KEY_BYTES = 32;
const HASH_BYTES = 32;
const SHORT_KEY_BYTES = 16;

/** Noise's layout: four zeros, then the counter, low byte first. */
function spellNonce(counter: bigint): Uint8Array {
    const nonce = new Uint8Array(12);
    new DataView(nonce.buffer).setBigUint64(4, counter, true);
    return nonce;
}

/** The library throws where its C original returns a failure. */
function succeeds(action: () => void): boolean {
    try {
        action();
        return true;
    } catch {
        return false;
    }
}

export async function cipherImports(memory: Memory): Promise<WebAssembly.ModuleImports> {
    await sodium.ready;
    const key = (pointer: number) => memory.bytes(pointer, KEY_BYTES);
    return {
        cipher_start: () => true,
        cipher_random: (out: number, size: number) => memory.write(out, sodium.randombytes_buf(size)),
        cipher_wipe: (secret: number, size: number) => sodium.memzero(memory.bytes(secret, size)),
        cipher_equal: (a: number, b: number, size: number) =>
            sodium.memcmp(memory.bytes(a, size), memory.bytes(b, size)),
        cipher_public_key: (out: number, secret: number) =>
            memory.write(out, sodium.crypto_scalarmult_base(key(secret))),
        cipher_agree: (out: number, secret: number, other: number) =>
            succeeds(() => memory.write(out, sodium.crypto_scalarmult(key(secret), key(other)))),
        cipher_hash_extend: (hash: number, data: number, size: number) => {
            const joined = new Uint8Array(HASH_BYTES + size);
            joined.set(memory.bytes(hash, HASH_BYTES));
            joined.set(memory.bytes(data, size), HASH_BYTES);
            memory.write(hash, sodium.crypto_hash_sha256(joined));
        },
        cipher_hmac: (out: number, secret: number, data: number, size: number) =>
            memory.write(out, sodium.crypto_auth_hmacsha256(memory.bytes(data, size), key(secret))),
        cipher_short_mac: (out: number, secret: number, data: number, size: number) =>
            memory.write(
                out,
                sodium.crypto_shorthash_siphashx24(memory.bytes(data, size), memory.bytes(secret, SHORT_KEY_BYTES)),
            ),
        cipher_seal: (secret: number, nonce: bigint, header: number, headerSize: number, text: number, size: number) =>
            memory.write(
                text,
                sodium.crypto_aead_chacha20poly1305_ietf_encrypt(
                    memory.bytes(text, size),
                    memory.bytes(header, headerSize),
                    null,
                    spellNonce(nonce),
                    key(secret),
                ),
            ),
        cipher_open: (
            secret: number,
            nonce: bigint,
            header: number,
            headerSize: number,
            sealed: number,
            size: number,
            text: number,
        ) =>
            succeeds(() =>
                memory.write(
                    text,
                    sodium.crypto_aead_chacha20poly1305_ietf_decrypt(
                        null,
                        memory.bytes(sealed, size),
                        memory.bytes(header, headerSize),
                        spellNonce(nonce),
                        key(secret),
                    ),
                ),
            ),
    };
}
