// Reads the scripts that a site has now. Those of a server with --watch follow its reloads.

async function fetchFresh(url: URL): Promise<Response> {
    const response = await fetch(url, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${url.href}: status ${response.status}`);
    return response;
}

export async function fetchScripts(site: URL): Promise<string[]> {
    const manifest = await fetchFresh(new URL("game/manifest.json", site));
    const { files } = (await manifest.json()) as { files: { path: string; kind: string }[] };
    const urls = files
        .filter(({ kind }) => kind === "script")
        .map(({ path }) => new URL(`game/files/${path.split("/").map(encodeURIComponent).join("/")}`, site));
    return Promise.all(urls.map(async (url) => (await fetchFresh(url)).text()));
}
