// Plays a script's sounds, as loud and as far to each side as app/window/mixer.c does.
import type { Camera, Sound } from "retick";

import { Decoded } from "./decoded.js";

const MAX_VOICES = 64;
const FULL_VOLUME_METRES = 10;
/** A jump in loudness would click. */
const GLIDE_SECONDS = 0.005;

interface Voice {
    sound: Sound;
    /** Once it has started. */
    nodes?: { source: AudioBufferSourceNode; sides: GainNode[] };
}

/** Left and right. */
function gainsOf({ volume, position }: Sound, camera: Camera | undefined): number[] {
    if (!position || !camera) return [volume, volume];
    const { eye, target } = camera;
    const [x, y, z] = [position.x - eye.x, position.y - eye.y, position.z - eye.z];
    const metres = Math.hypot(x, y, z);
    const level = Math.hypot(target.x - eye.x, target.z - eye.z);
    const toRight = level > 1e-4 ? (z * (target.x - eye.x) - x * (target.z - eye.z)) / level : x;
    // Within a metre it moves to the middle, so a sound at the camera doesn't flit between the ears.
    const pan = toRight / Math.max(metres, 1);
    const gain = (volume * FULL_VOLUME_METRES) / Math.max(metres, FULL_VOLUME_METRES);
    return [1 - pan, 1 + pan].map((share) => gain * Math.min(Math.max(share, 0), 1) || 0);
}

export class Speakers {
    private context: AudioContext | undefined;
    private camera: Camera | undefined;
    /** Oldest first. */
    private readonly voices = new Map<number, Voice>();
    private readonly clips = new Decoded("play_sound", ({ buffer }) => this.open().decodeAudioData(buffer));
    private hasBeenTouched = false;

    /** A browser keeps a page silent until the player has pressed something. */
    constructor() {
        const wake = () => {
            this.hasBeenTouched = true;
            void this.context?.resume();
        };
        for (const type of ["keydown", "pointerdown", "pointerup"]) addEventListener(type, wake, { capture: true });
    }

    play(sound: Sound): void {
        if (!("AudioContext" in globalThis)) return;
        const clip = this.clips.load(sound.file);
        // Sounds that waited for the first press would all come at once. A loop is still wanted then.
        if (!sound.loop && !this.hasBeenTouched && this.open().state !== "running") return;
        if (this.voices.size >= MAX_VOICES) {
            const voices = [...this.voices.values()];
            const least = voices.find((voice) => !voice.sound.loop) ?? voices[0];
            if (least) this.stop(least.sound.id);
        }
        const voice = { sound };
        this.voices.set(sound.id, voice);
        void clip.then((buffer) => {
            if (buffer && this.voices.has(sound.id)) this.start(voice, buffer);
            else this.voices.delete(sound.id);
        });
    }

    /** 0 stops all. */
    stop(id: number): void {
        for (const { sound, nodes } of this.voices.values()) {
            if (id !== 0 && id !== sound.id) continue;
            this.voices.delete(sound.id);
            if (!nodes) continue;
            this.glide(nodes.sides, [0, 0]);
            nodes.source.stop(this.open().currentTime + 6 * GLIDE_SECONDS);
        }
    }

    listen(camera: Camera): void {
        this.camera = camera;
        // A clock that stands still would pile up the changes.
        if (this.context?.state !== "running") return;
        for (const { sound, nodes } of this.voices.values())
            if (sound.position && nodes) this.glide(nodes.sides, gainsOf(sound, camera));
    }

    private open(): AudioContext {
        return (this.context ??= new AudioContext());
    }

    private glide(sides: readonly GainNode[], gains: readonly number[]): void {
        const now = this.open().currentTime;
        sides.forEach(({ gain }, side) => gain.setTargetAtTime(gains[side] ?? 0, now, GLIDE_SECONDS));
    }

    private start(voice: Voice, buffer: AudioBuffer): void {
        const context = this.open();
        const { sound } = voice;
        const source = new AudioBufferSourceNode(context, { buffer, loop: sound.loop, playbackRate: sound.pitch });
        // A sound in the world is mixed down to one channel, and any other keeps its two.
        const mixed = new GainNode(context, { channelCount: sound.position ? 1 : 2, channelCountMode: "explicit" });
        const splitter = source.connect(mixed).connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
        const merger = new ChannelMergerNode(context, { numberOfInputs: 2 });
        const sides = gainsOf(sound, this.camera).map((gain, side) => {
            const node = new GainNode(context, { gain });
            splitter.connect(node, sound.position ? 0 : side).connect(merger, 0, side);
            return node;
        });
        merger.connect(context.destination);
        source.onended = () => {
            merger.disconnect();
            this.voices.delete(sound.id);
        };
        source.start();
        voice.nodes = { source, sides };
    }
}
