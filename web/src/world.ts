// The simulated state, which is all that a step function sees.
import { type Core, toEntity } from "./core.js";
import { Layout } from "./layout.js";
import type {
    CharacterInput,
    Description,
    Entity,
    Fields,
    HeightField,
    Mesh,
    Motion,
    Quat,
    RayHit,
    RayOptions,
    Schema,
    Vec3,
    VehicleInput,
} from "./types.js";

const ZERO: Vec3 = { x: 0, y: 0, z: 0 };

/** A write returns false, and changes nothing, when this client doesn't simulate the entity. A bad value throws. */
export class World {
    readonly schema: Schema;
    /** @internal */
    readonly inputLayout: Layout;
    private readonly layouts = new Map<string, Layout>();

    /** @internal */
    constructor(
        private readonly core: Core,
        private readonly world: number,
    ) {
        const schema = core.c.rtk_world_schema(world);
        this.inputLayout = new Layout(core, schema, 0);
        for (let component = 1; component <= core.c.rtk_schema_count(schema); component++) {
            const layout = new Layout(core, schema, component);
            this.layouts.set(layout.name, layout);
        }
        const components = new Map([...this.layouts].map(([name, layout]) => [name, layout.fields]));
        this.schema = { input: this.inputLayout.fields, components };
    }

    /** The tick being stepped, or the last one stepped. */
    get tick(): number {
        return Number(this.core.c.rtk_current_tick(this.world));
    }

    get isReplaying(): boolean {
        return this.core.c.rtk_is_replaying(this.world) !== 0;
    }

    entities(): Entity[] {
        this.core.c.web_walk_entities(this.world);
        return this.finishWalk();
    }

    /** The avatars that this client simulates, in the order of their owners' ids. */
    players(): Entity[] {
        this.core.c.web_walk_players(this.world);
        return this.finishWalk();
    }

    /** The entities with a component that this client simulates. */
    simulatedWith(component: string): Entity[] {
        this.core.c.web_walk_with(this.world, this.layout(component).component);
        return this.finishWalk();
    }

    find(name: string): Entity | null {
        return toEntity(this.core.lendText(name, (copy) => this.core.c.rtk_find(this.world, copy)));
    }

    avatar(client: number): Entity | null {
        return toEntity(this.core.c.rtk_avatar(this.world, client));
    }

    exists(entity: Entity): boolean {
        return this.core.c.rtk_exists(this.world, entity) !== 0;
    }

    describe(entity: Entity): Description | undefined {
        return this.core.noted(() => this.core.c.web_note_entity(this.world, entity)) as Description | undefined;
    }

    /** A copy of a hull's or a mesh's geometry. */
    mesh(entity: Entity): Mesh | undefined {
        return this.core.noted(() => this.core.c.web_note_mesh(this.world, entity)) as Mesh | undefined;
    }

    /** A copy of a height field's samples. Its description has its size. */
    heightField(entity: Entity): HeightField | undefined {
        return this.core.noted(() => this.core.c.web_note_height_field(this.world, entity)) as HeightField | undefined;
    }

    /** Undefined when the entity lacks the component. */
    get(entity: Entity, component: string): Fields | undefined {
        return this.read(component, (id, struct) => this.core.c.rtk_get(this.world, entity, id, struct));
    }

    /** Changes the fields given, adding the component if need be. */
    set(entity: Entity, component: string, fields: Fields): boolean {
        const { c, memory } = this.core;
        const layout = this.layout(component);
        return this.wrote(
            this.core.lend(layout.blank(), (struct) => {
                if (c.rtk_has(this.world, entity, layout.component))
                    c.rtk_get(this.world, entity, layout.component, struct);
                layout.write(memory.bytes(struct, layout.size), fields);
                return c.rtk_set(this.world, entity, layout.component, struct);
            }),
        );
    }

    /** The owner's input for this tick. */
    input(entity: Entity): Fields {
        const struct = this.core.c.rtk_input_of(this.world, entity);
        return this.inputLayout.read(this.core.memory.bytes(struct, this.inputLayout.size));
    }

    /** Whether the button went down in this tick. */
    pressed(entity: Entity, button: string): boolean {
        return this.core.lendText(button, (copy) => this.core.c.rtk_pressed(this.world, entity, copy)) !== 0;
    }

    motion(entity: Entity): Motion {
        return this.core.noted(() => this.core.c.web_note_motion(this.world, entity)) as Motion;
    }

    setPosition(entity: Entity, { x, y, z }: Vec3): boolean {
        return this.wrote(this.core.c.web_set_position(this.world, entity, x, y, z));
    }

    setRotation(entity: Entity, { x, y, z, w }: Quat): boolean {
        return this.wrote(this.core.c.web_set_rotation(this.world, entity, x, y, z, w));
    }

    setVelocity(entity: Entity, { x, y, z }: Vec3): boolean {
        return this.wrote(this.core.c.web_set_velocity(this.world, entity, x, y, z));
    }

    /** Unlike `setPosition`, it is never smoothed. */
    teleport(entity: Entity, { x, y, z }: Vec3): boolean {
        return this.wrote(this.core.c.web_teleport(this.world, entity, x, y, z));
    }

    /** In radians a second, about the world's axes. */
    setAngularVelocity(entity: Entity, { x, y, z }: Vec3): boolean {
        return this.wrote(this.core.c.web_set_angular_velocity(this.world, entity, x, y, z));
    }

    /** In newtons, for the next physics step: at the centre of mass, or at a point in world space. */
    addForce(entity: Entity, force: Vec3, point?: Vec3): boolean {
        const add = (vectors: number) => this.core.c.web_add_force(this.world, entity, vectors, point !== undefined);
        return this.wrote(this.lendVectors([force, point], add));
    }

    /** The same in newton seconds. It changes the velocity at once. */
    addImpulse(entity: Entity, impulse: Vec3, point?: Vec3): boolean {
        const add = (vectors: number) => this.core.c.web_add_impulse(this.world, entity, vectors, point !== undefined);
        return this.wrote(this.lendVectors([impulse, point], add));
    }

    /** In newton metres, about the world's axes, for the next physics step. */
    addTorque(entity: Entity, { x, y, z }: Vec3): boolean {
        return this.wrote(this.core.c.web_add_torque(this.world, entity, x, y, z));
    }

    /** Drives a character for this tick. */
    moveCharacter(entity: Entity, input: CharacterInput): boolean {
        const { direction, forward, jump = false, run = false, crouch = false } = input;
        const move = (vectors: number) =>
            this.core.c.web_move_character(this.world, entity, vectors, jump, run, crouch);
        return this.wrote(this.lendVectors([direction, forward], move));
    }

    /** Drives a vehicle for this tick. */
    driveVehicle(entity: Entity, { throttle = 0, steer = 0, brake = 0, handbrake = false }: VehicleInput): boolean {
        return this.wrote(this.core.c.web_drive_vehicle(this.world, entity, throttle, steer, brake, handbrake));
    }

    /** Of a character, or of any wheel of a vehicle. */
    isOnGround(entity: Entity): boolean {
        return this.core.c.web_is_on_ground(this.world, entity) !== 0;
    }

    /** Whether two bodies touched in the latest physics step, or sleep in contact. */
    touching(a: Entity, b: Entity): boolean {
        return this.core.c.web_touching(this.world, a, b) !== 0;
    }

    /** The nearest body from `origin` to `origin` plus `translation`, or null. It throws without `physics`. */
    castRay(origin: Vec3, translation: Vec3, { layers = ~0, ignore = 0n }: RayOptions = {}): RayHit | null {
        const cast = (vectors: number) => this.core.c.web_cast_ray(this.world, vectors, layers, ignore);
        const hit = this.core.noted(() => this.wrote(this.lendVectors([origin, translation], cast))) as Partial<RayHit>;
        return hit.point ? (hit as RayHit) : null;
    }

    /** @internal */
    read(component: string, copyOut: (id: number, struct: number) => number): Fields | undefined {
        const layout = this.layout(component);
        return this.core.lend(layout.blank(), (struct) =>
            copyOut(layout.component, struct) === 0
                ? layout.read(this.core.memory.bytes(struct, layout.size))
                : undefined,
        );
    }

    private layout(component: string): Layout {
        const layout = this.layouts.get(component);
        if (layout) return layout;
        throw new TypeError(
            `the server has no component "${component}"; it has: ${[...this.layouts.keys()].join(", ")}`,
        );
    }

    private wrote(result: number): boolean {
        if (result === 0 || this.core.c.web_is_not_simulated(result)) return result === 0;
        throw new Error(this.core.memory.text(this.core.c.web_last_error(this.world)));
    }

    private lendVectors(vectors: (Vec3 | undefined)[], call: (copy: number) => number): number {
        const floats = Float32Array.from(vectors.flatMap(({ x, y, z } = ZERO) => [x, y, z]));
        return this.core.lend(new Uint8Array(floats.buffer), call);
    }

    private finishWalk(): Entity[] {
        const entities = [];
        for (let next; (next = toEntity(this.core.c.web_walk_on())) !== null; ) entities.push(next);
        return entities;
    }
}
