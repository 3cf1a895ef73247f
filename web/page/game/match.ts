// Plays a game with its own scripts: gives them the devices, and shows and sounds what they ask for.
import type { Game, Link, Picture } from "retick";

import { element, showText } from "../dom.js";
import { fitCanvas } from "../graphics.js";
import { habitsOfScripts } from "../input/layout.js";
import type { Progress } from "../loading.js";
import type { Credentials, Match, Setting } from "../match.js";
import { clearScriptErrors, showScriptError } from "../notices.js";
import { type Figures, type Rows, showName } from "../panels.js";
import { Hud } from "./hud.js";
import { Lens } from "./lens.js";
import { Renderer } from "./renderer.js";
import { fetchScripts } from "./scripts.js";
import { Speakers } from "./speakers.js";

const OWN_KEYS: Rows = [
    ["F2, Enter", "chat"],
    ["F3", "link figures"],
    ["Right drag, wheel", "turn, zoom the camera"],
    ["F4", "put the camera back"],
];
const MOST_HUD_PIXELS = 3840 * 2160;

export class ScriptedMatch implements Match {
    hasQuit = false;
    private game!: Game;
    private reloads = 0;
    private renderer: Renderer | undefined;
    private readonly view = element("view") as HTMLCanvasElement;
    private readonly overlay = element("hud") as HTMLCanvasElement;
    private readonly hud = new Hud(this.overlay);
    private readonly speakers = new Speakers();

    private constructor(private readonly setting: Setting) {}

    static async load(setting: Setting, progress: Progress): Promise<ScriptedMatch> {
        const { retick, site, server, options, controls, chat } = setting;
        const { input, desktop } = controls;
        const match = new ScriptedMatch(setting);
        const loading = retick.loadGame(site, {
            ...options,
            server,
            progress,
            readKey: (name) => input.ask(name),
            readDevices: () => input.readDevices(),
            playSound: (sound) => match.speakers.play(sound),
            stopSound: (id) => match.speakers.stop(id),
            dropGeometry: (geometry) => match.renderer?.drop(geometry),
            chat: (from, text, color) => chat.add(from, text, color),
            scriptError: showScriptError,
            reloaded: () => void match.followReload(),
            quit: () => {
                match.hasQuit = true;
                match.speakers.stop(0);
            },
        });
        // The shaders compile while the files come.
        const [game] = await Promise.all([loading, Promise.resolve().then(() => match.openRenderer())]);
        match.game = game;
        showName(game.name);
        controls.adopt(habitsOfScripts(game.scripts, game.world.schema.input), OWN_KEYS);
        desktop.shortcuts.set("F4", () => game.resetOrbit());
        chat.say = (text) => game.chat(text);
        return match;
    }

    get link(): Link {
        return this.game.link;
    }

    join(credentials: Credentials): Promise<void> {
        return this.game.connect(credentials);
    }

    frame(): void {
        const { controls } = this.setting;
        this.orbit();
        const picture = this.game.frame();
        const { capturesMouse } = picture.camera;
        controls.endFrame(capturesMouse);
        // A notice's button needs the pointer.
        controls.desktop.capturePointer(capturesMouse && element("notice").hidden);
        showText("hint", controls.desktop.awaitsClick ? "Click to aim   F1 help" : "F1 help   F2 chat   F3 network");
        this.speakers.listen(picture.camera);
        this.draw(picture);
    }

    figures(): Figures | undefined {
        const { game } = this;
        return game.id === 0 ? undefined : { id: game.id, transport: game.transport, stats: game.stats() };
    }

    private async followReload(): Promise<void> {
        const { controls, site } = this.setting;
        const reload = ++this.reloads;
        clearScriptErrors();
        controls.doubtKeys();
        // They only name the buttons, so the old ones will do if the site can't be reached.
        const scripts = await fetchScripts(site).catch(() => undefined);
        if (scripts && reload === this.reloads)
            controls.adopt(habitsOfScripts(scripts, this.game.world.schema.input), OWN_KEYS);
    }

    /** A phone takes the context from a page that isn't in use, and gives it back later. */
    private openRenderer(): void {
        const { quality } = this.setting;
        const gl = this.view.getContext("webgl2", { alpha: false, antialias: quality.antialias });
        if (!gl) throw new Error("the browser gave no WebGL context");
        this.renderer = new Renderer(gl, quality);
        this.view.addEventListener("webglcontextlost", (event) => {
            event.preventDefault();
            this.renderer = undefined;
        });
        this.view.addEventListener("webglcontextrestored", () => (this.renderer = new Renderer(gl, quality)));
    }

    private orbit(): void {
        const { input } = this.setting.controls;
        const { devices, pinch } = input;
        const right = input.peek("MouseRight");
        const drags = (right.down || right.justReleased) && !input.asked.has("MouseRight");
        this.game.orbit(drags ? devices.mouseMotion : pinch.dragPixels, devices.wheel + pinch.notches);
    }

    private draw({ camera, batches, drawings }: Picture): void {
        fitCanvas(this.view, this.setting.quality.mostPixels);
        fitCanvas(this.overlay, MOST_HUD_PIXELS);
        const lens = new Lens(camera, this.view.width / this.view.height);
        this.renderer?.draw(batches, lens);
        this.hud.draw(drawings, lens);
    }
}
