// The program's answers. A figure that isn't finite comes as null.

type Figure = number | null;

interface Page<Row> {
    total: number;
    /** Of its first row. */
    offset: number;
    /** The most rows that a page has. */
    size: number;
    rows: Row[];
}

interface Client {
    id: number;
    away: boolean;
    rtt_ms: Figure;
    jitter_ms: Figure;
    loss_pct: Figure;
    down_kbps: Figure;
    up_kbps: Figure;
    lead_ms: Figure;
    correction_max_m: Figure;
    predicted: number;
    full_sets: number;
    late_inputs: number;
    rollbacks: number;
}

interface State {
    /** Changes whenever the peer is replaced, or a client connects. */
    run: number;
    /** How many scenes have been loaded. */
    scenes: number;
    seconds: number;
    project: string;
    role: "client" | "server" | "host";
    editable: boolean;
    link: "idle" | "connecting" | "connected" | "lost" | "listening";
    reason: string;
    address: string;
    port: number;
    tick: number;
    tick_rate: number;
    entities: number;
    awake: number;
    script_errors: number;
    lag: { rtt_ms: number; jitter_ms: number; loss_pct: number };
    clients: Page<Client>;
    bytes: { name: string; bytes: number }[];
    events: { seconds: number; kind: string; client: number; text: string }[];
}

interface Rollback {
    /** When the program heard of it, by the clock of `State.seconds`. */
    seconds: number;
    tick: number;
    client: number;
    cause: string;
    id: string;
    entity: string;
    network_id: number;
    field: string;
    predicted: string;
    server: string;
    replayed_ticks: number;
    correction_m: Figure;
}

interface EntityRow {
    id: string;
    name: string;
    networked: boolean;
    network_id: number;
    owner: number;
    view: string;
    /** On a client, the view that a networked entity is in now. */
    shown: string | null;
    body: string;
    asleep: boolean;
    position: Figure[];
}

type FieldValue = Figure | Figure[] | boolean | string | { id: string; name: string };

interface Entity extends EntityRow {
    priority: Figure;
    room: number;
    sync_rotation: boolean;
    sync_scale: boolean;
    /** The knobs in force, when its view is `forecast`. */
    forecast: Record<string, Figure | string> | null;
    groups: { name: string; fields: { name: string; value: FieldValue }[] }[];
}

/** By path under /api/. */
interface Answers {
    state: State;
    settings: { section: string; key: string; value: string }[];
    rollbacks: { total: number; rows: Rollback[] };
    entities: Page<EntityRow>;
    entity: Entity | null;
}
