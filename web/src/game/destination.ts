// Where a script's `net_connect` leads from a page, and with which key and token.
import { type Credentials, readCredentials } from "../credentials.js";
import type { ConnectOptions } from "../options.js";
import type { Destination } from "./instance.js";

export type Secrets = Pick<ConnectOptions, "serverKey" | "token">;

/** What the script leaves out is the page's server's. */
export function serverOf(home: URL, { address, port }: Destination): URL {
    if (address === undefined && port === undefined) return home;
    const host = address?.includes(":") ? `[${address}]` : (address ?? home.hostname);
    const text = `${home.protocol}//${host}:${port ?? home.port}/`;
    if (/[/?#@\\]/.test(host) || !URL.canParse(text))
        throw new TypeError(`the address is "${host}"; use a host's name or number, such as "example.com"`);
    return new URL(text);
}

/** As the program treats its flags: the page's pin holds unless the script has one, and its token is for that pin. */
export function credentialsOf(page: Secrets, script: Secrets): Credentials | undefined {
    if (script.token !== undefined) return readCredentials(script.serverKey ?? page.serverKey, script.token);
    const usual = readCredentials(page.serverKey, page.token);
    const wanted = readCredentials(script.serverKey, undefined);
    return !wanted || wanted.serverKey.join() === usual?.serverKey.join() ? usual : wanted;
}

/** Whether that server's `--watch` may replace the scripts, which would show it the player's token. */
export function isTrusted(server: URL, publishers: readonly URL[]): boolean {
    const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.hostname);
    return isLocal || publishers.some(({ origin }) => origin === server.origin);
}
