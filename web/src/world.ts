// The simulated state, which is all that a step function sees.
import { type Core, toEntity } from "./core.js";
import { Layout } from "./layout.js";
import type { Description, Entity, Fields, HeightField, Mesh, Motion, Quat, Schema, Vec3 } from "./types.js";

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

    private finishWalk(): Entity[] {
        const entities = [];
        for (let next; (next = toEntity(this.core.c.web_walk_on())) !== null; ) entities.push(next);
        return entities;
    }
}
