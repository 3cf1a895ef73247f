---@meta
-- What Retick gives a script, for the Lua language server. This file is never run.
-- Units are metres, seconds, kilograms and radians; +Y is up.
-- The keys of an entity and of its parts are written by scripts/options.py, from the library's tables.

---@class Vec2
---@field x number
---@field y number
---@operator add(Vec2|number[]): Vec2
---@operator sub(Vec2|number[]): Vec2
---@operator mul(Vec2|number): Vec2
---@operator div(Vec2|number): Vec2
---@operator unm: Vec2
local Vec2 = {}

---@class Vec3
---@field x number
---@field y number
---@field z number
---@operator add(Vec3|number[]): Vec3
---@operator sub(Vec3|number[]): Vec3
---@operator mul(Vec3|number): Vec3
---@operator div(Vec3|number): Vec3
---@operator unm: Vec3
local Vec3 = {}

---@class Quat
---@field x number
---@field y number
---@field z number
---@field w number
---@operator mul(Quat): Quat
---@operator mul(Vec3): Vec3
local Quat = {}

---@alias Vector Vec3|number[] An axis that is left out is 0.
---@alias Rotation Quat|number[]
---@alias Color string|number[] "#rrggbb", "#rrggbbaa", or 3 or 4 numbers from 0 to 1.
---@alias BodyType "none"|"static"|"kinematic"|"dynamic"
---@alias View "auto"|"predicted"|"forecast"|"interpolated"|"snap"
---@alias EaseMode "default"|"off"|"interpolate"|"extrapolate"|"hermite"

---@class Transform
---@field position Vec3
---@field rotation Quat
---@field scale Vec3

---@class HeightField
---@field image? string A PNG file. Black is height 0, and white is 1.
---@field heights? (number|false)[][] In place of `image`: rows from -Z, each from -X. False is a hole.
---@field size? Vector Its width, what the heights are multiplied by, and its depth. Default for `heights`: 1 m a step.

---@class Shape
---@field box? Vector The full size.
---@field sphere? number The radius.
---@field capsule? number[] The radius and the half height.
---@field cylinder? number[] The radius and the half height.
---@field height_field? HeightField
---@field mesh? string A model file, as triangles.
---@field hull? string A model file, as a convex hull.

---@class JointMotor
---In rad/s, or m/s for a slider. With a `target`, the most that it goes either way, where 0 is no limit. Default 0.
---Range: -100,000 to 100,000.
---@field speed? number
---The position that it goes to and holds. Left out, it keeps to `speed`. Default 0. Range: -500,000 to 500,000.
---@field target? number
---@field max_force number At which it stalls: newton metres, or newtons for a slider. Range: 0 to 1e12.

---@class JointSpring
---@field frequency number How fast it swings, whatever the two bodies weigh. 0 is no spring. Range: 0.01 to 1,000 Hz.
---@field damping? number 0 swings on, and 1 just fails to overshoot. Default 0. Range: 0 to 100.

---@class Joint
---@field kind "none"|"fixed"|"hinge"|"ball"|"distance"|"slider"|"cone" How the two ends may move against each other.
---@field a? Entity|string One end. Without it, the entity that holds the joint.
---@field b? Entity|string The other end. Without it, the world.
---@field anchor_a? Vector The joined point, in the space of `a`. Default `[0, 0, 0]`. Range: -500,000 to 500,000 m.
---The same in the space of `b`. Left out, it is the same point as `anchor_a`, but for a distance joint. Default `[0, 0,
---0]`. Range: -500,000 to 500,000 m.
---@field anchor_b? Vector
---Of a hinge, slider, cone, or ball joint with `limits`, in the space of `a`. Default `[0, 1, 0]`. Range: -500,000 to
---500,000.
---@field axis? Vector
---A distance joint's lengths, or the radians or metres that `b` may move against `a` from where the joint is made. A
---hinge's span at most a whole turn. A cone or ball joint twists about `axis` between the two, each within half a turn,
---and a ball joint's `axis` swings as far as the larger. Range: -500,000 to 500,000.
---@field limits? number[]
---@field collide? boolean Whether the two bodies still touch. Default `false`.
---@field swing? number How far a cone's `axis` may tilt. A cone needs it. Default 0. Range: 0 to 3.1416 rad.
---@field break_force? number The force between its ends at which it breaks. 0 is never. Default 0. Range: 0 to 1e12 N.
---@field motor? JointMotor Drives a hinge, slider or cone.
---Pulls a hinge, slider or cone to position 0 or to its motor's `target`, or a distance joint to within its `limits`.
---@field spring? JointSpring

---@class EntityKeys
---@field name? string It need not be unique. Range: up to 63 bytes.
---A table of keys starts from all of that prefab's keys. A C def takes only its components and joint; `rtk_prefab_def`
---gives the rest.
---@field prefab? string
---@field enabled? boolean A disabled entity keeps its state, but has no body and isn't drawn. Default `true`.
---@field components? table<string, table> A table of fields for each component.
---@field color? Color Without one, the renderer chooses.
---@field model? string A model file to draw in place of the shape. Range: up to 255 bytes.
---@field visible? boolean An invisible entity and its children aren't drawn, but still collide. Default `true`.
---@field body? BodyType A child's counts only once it is detached. Default `"none"`.
---A child's shape is a collider of its ancestor's body. With no body at all, it is only drawn. Range: 0.001 to 500,000
---m.
---@field shape? Shape
---@field mass? number Of a dynamic body. Default 1. Range: 1e-6 to 1e12 kg.
---How much it resists sliding. Below the default, characters and tyres slip on it. Default 0.5. Range: 0 to 100.
---@field friction? number
---@field restitution? number How much it bounces. Default 0. Range: 0 to 1.
---@field linear_damping? number The fraction of its speed that it loses a second. Default 0.05. Range: 0 to 1,000 /s.
---@field angular_damping? number The same for its spin. Default 0.05. Range: 0 to 1,000 /s.
---@field gravity_scale? number It multiplies the world's gravity. Default 1. Range: -1,000 to 1,000.
---@field layer? integer Its collision layer. Default 0. Range: 0 to 31.
---@field layers? integer[] In place of `layer`: all the layers that it is in, which may be none.
---@field collides_with? integer[] Two bodies touch when each lists a layer of the other. Default all.
---@field sensor? boolean It reports contacts, and pushes nothing. Default `false`.
---Its motion is swept when it is fast, so that it can't pass through things. False is cheaper. Default `true`.
---@field continuous? boolean
---@field joint? Joint The joint that it holds.
---@field character? CharacterOptions Makes it a character. The table may be empty.
---@field vehicle? VehicleOptions Makes it a vehicle. The table may be empty.
---@field water? WaterOptions Makes its box water. The table may be empty.
---@field parent? Entity|string Its position, rotation and scale are then relative to that entity.
---@field position? Vector Of its origin. Default `[0, 0, 0]`. Range: -500,000 to 500,000 m.
---@field rotation? Rotation A quaternion. Default `[0, 0, 0, 1]`.
---@field angles_deg? Vector In place of `rotation`: degrees about X, Y and Z, applied in the order Z, X, Y.
---A stretched sphere collides as a hull of 218 points. A capsule, cylinder or character needs X and Z equal, and takes
---its length from Y. Default `[1, 1, 1]`. Range: 0.0001 to 10,000.
---@field scale? Vector|number
---@field velocity? Vector At its start. Default `[0, 0, 0]`. Range: -100,000 to 100,000 m/s.
---At its start, about the world's axes. Default `[0, 0, 0]`. Range: -100,000 to 100,000 rad/s.
---@field angular_velocity? Vector
---It has no position, and reaches every client of its room. Left out of a table of keys, it is true for a networked
---entity with components and no key that places it. Default `false`.
---@field placeless? boolean
---Which of the body's pose and the transform the game writes. Default `"position"`.
---@field pose_mode? "position"|"sync_to_transform"|"transform"|"manual"
---@field locks? ("x"|"y"|"z"|"turn_x"|"turn_y"|"turn_z")[] The world's axes that it can't move along or turn about.
---@field plane? "xy"|"xz"|"yz" Adds the locks of a 2D game.
---Nothing replicates unless asked. A player's prefab always does. Left out of a table of keys, it is true for the
---holder of a joint with a motor, spring or `break_force` on a networked entity, unless the holder is dynamic. Default
---`false`.
---@field networked? boolean
---@field view? View How clients show it. Its owner always predicts it. Default `"auto"`.
---@field interpolate? boolean False is short for `view = "snap"`.
---@field forecast? Forecast Its own knobs for the forecast view, over the project's.
---@field owner? integer The client whose input drives it. 0 is the server. Default 0.
---@field owner_simulates? boolean Its owner decides its motion. Default `false`.
---Whether changes to its rotation are sent. If not, clients keep the one that it was made with. Default `true`.
---@field sync_rotation? boolean
---@field sync_scale? boolean The same for its scale. Default `false`.
---@field priority? number Its weight when bandwidth is short. Default 1. Range: 0.001 to 1,000.
---Only clients in this room see it, and its body meets no other room's. Room 0 is shared. Default 0.
---@field room? integer
---For a spawn: whose action it is, by which a predicted copy is matched. Without one, it is the actor.
---@field spawner? Entity|string
---In its own space, so it scales with it. Left out, it is the centre of its shapes. Default `[0, 0, 0]`. Range:
----500,000 to 500,000 m.
---@field center_of_mass? Vector
---It stops a body that its `collides_with` leaves out, if that body lists it, and isn't pushed by it. Default `false`.
---@field one_way_mask? boolean

---@class Contact
---@field phase "begin"|"stay"|"end"
---@field sensor boolean
---@field a Entity
---@field b Entity
---@field collider_a Entity The child collider that touches, or `a` again.
---@field collider_b Entity
---@field point Vec3
---@field normal Vec3 From `a` to `b`.
---@field speed number How fast they closed along the normal.

---The knobs of the forecast view; docs/reference/views.md explains them.
---@class Forecast
---How the body is steered toward its target. Default `"velocity"`.
---@field correction? "velocity"|"spring_damping"|"pose"
---Whether gravity bends the target's path. With `auto`, only while the body moves downward. Default `"auto"`.
---@field gravity? "apply"|"none"|"auto"
---`velocity` sets the target's velocity, plus this times the error. It doesn't overshoot. Default 15. Range: 0 to 1,000
---/s.
---@field gain? number
---`spring_damping` accelerates by this times the error of the pose. It may overshoot. Default 675. Range: 0 to
---1,000,000 /s^2.
---@field spring? number
---`spring_damping` also accelerates by this times the error of the velocity. Default 37.5. Range: 0 to 2,000 /s.
---@field damping? number
---`pose` takes the target's velocity, and moves the pose by this times the error. Default 15. Range: 0 to 1,000 /s.
---@field pose_rate? number
---From the snapshot's tick, so it includes the lead. Past it the body holds its last target. Default 0.75. Range: 0 to
---5 s.
---@field max_extrapolation_time? number
---A new contact that closes faster is an impact. Resting and rolling are not. Default 1. Range: 0 to 100,000 m/s.
---@field impact_speed? number
---After an impact, nothing is corrected for this long. Default 0.1. Range: 0 to 10 s.
---@field impact_start_correction_time? number
---Correction then ramps back over this long. Default 0.2. Range: 0 to 10 s.
---@field impact_correction_time_complete? number
---A smaller error is left alone. This near a sleeping target, the body takes its pose and sleeps. Default 0.02. Range:
---0 to 100 m.
---@field ignored_distance? number
---@field ignored_angle? number The same for its rotation. Default 0.05. Range: 0 to 4 rad.
---A body that is this far off is stuck. From a sleeping target, any error that isn't ignored counts. Default 0.5.
---Range: 0 to 1,000,000 m.
---@field stuck_distance? number
---@field stuck_time? number A stuck body that gets no nearer for this long snaps. Default 0.5. Range: 0 to 3,600 s.

---@class Query
---@field seen_by? Entity For `cast`: against the world as this entity's owner drew it.
---@field origin? Vector
---@field translation? Vector A cast's direction times its distance.
---@field shape? Shape A box, sphere, capsule or cylinder. A cast with none is a ray.
---@field rotation? Rotation
---@field layers? integer[]
---@field room? integer It hits this room and room 0. Default: what `seen_by`, `ignore` or the actor can touch.
---@field ignore? Entity

---@class Hit
---@field entity Entity
---@field collider Entity
---@field fraction number Of the translation.
---@field point Vec3
---@field normal Vec3

---@class Effect
---@field name string
---@field id integer The same in its start and in its confirm or cancel.
---@field tick integer
---@field source? Entity
---@field position Vec3
---@field strength number

---@class Rollback
---@field text string The whole of it, as a sentence.
---@field cause "late_input"|"remote_input"|"unpredicted_contact"|"server_change"|"solver_drift"|"unknown"
---@field client integer
---@field tick integer The first that differs.
---@field replayed_ticks integer
---@field entity? Entity
---@field field string
---@field predicted string
---@field server string
---@field correction number How far the client's avatar moved.

---@alias EaseModes { position: EaseMode?, rotation: EaseMode?, scale: EaseMode? }
---@alias VectorBlend fun(from: Vec3, to: Vec3, fraction: number): Vector
---@alias RotationBlend fun(from: Quat, to: Quat, fraction: number): Rotation
---@alias EaseFunctions { position: VectorBlend?, rotation: RotationBlend?, scale: VectorBlend? }

-- Hooks: define those that the game needs.

---Once, after the scene loads and before any connection.
---@type fun()?
on_ready = nil

---On a client, after its first snapshot and before any RPC.
---@type fun()?
on_connected = nil

---On a client, also when connecting failed.
---@type fun(reason: string)?
on_disconnected = nil

---Every frame, after drawn poses are made. On a dedicated server, after every tick.
---@type fun(dt: number)?
on_update = nil

---Returns the local player's `[input]` fields. Those left out are neutral.
---@type (fun(): table?)?
on_input = nil

---Every tick, before physics: on the server, in prediction and in replay.
---@type fun(dt: number)?
on_fixed_update = nil

---Inside the tick, for each pair of bodies that has begun to touch.
---@type fun(a: Entity, b: Entity, contact: Contact)?
on_contact = nil

---Inside the tick, for each joint that has passed its `break_force` and is gone. `entity` held it.
---@type fun(entity: Entity, joint: { a: Entity?, b: Entity?, force: number })?
on_joint_broken = nil

---Every tick, after physics.
---@type fun(dt: number)?
on_post_physics = nil

---`from` is the true sender; the server is 0. On the server, returning false stops the relay.
---@type (fun(name: string, args: any, from: integer): boolean?)?
on_rpc = nil

---On the server or host, while the avatar exists.
---@type fun(id: integer)?
on_player_joined = nil

---On the server or host, while the avatar exists.
---@type fun(id: integer, reason: string)?
on_player_left = nil

---On the server or host: the player has been silent for 2 s, and their place is kept for `rejoin_seconds`.
---@type fun(id: integer)?
on_player_away = nil

---On the server or host: a player who was away is back, with the same avatar.
---@type fun(id: integer)?
on_player_rejoined = nil

---On a client: the server has been silent for 2 s. `on_rejoined` or `on_disconnected` follows.
---@type fun()?
on_interrupted = nil

---On a client: it is back, with the same id and entities.
---@type fun()?
on_rejoined = nil

---Returning false drops the line; on the server, for everybody.
---@type (fun(text: string, from: integer): boolean?)?
on_chat = nil

---On the server. Return the keys to spawn, true for the client's own, or an entity that the hook has spawned.
---@type (fun(keys: table, from: integer): EntityKeys|Entity|boolean?)?
on_spawn_request = nil

---On the server. Return true to despawn it.
---@type (fun(entity: Entity, from: integer): boolean?)?
on_despawn_request = nil

---On the client whose request the server refused.
---@type fun(kind: "spawn"|"despawn")?
on_request_refused = nil

---Each effect starts once, and is then confirmed or cancelled once.
---@type fun(phase: "start"|"confirm"|"cancel", effect: Effect)?
on_effect = nil

---After a rollback. A server hears of some of its clients'.
---@type fun(rollback: Rollback)?
on_rollback = nil

---The client fell too far behind, and restarted from a snapshot.
---@type fun(reason: string)?
on_resync = nil

---After `restart_scene` or `load_scene` has taken effect on this peer.
---@type fun()?
on_scene_loaded = nil

---On the server. Return false to hide the entity from that client.
---@type (fun(id: integer, entity: Entity): boolean?)?
on_can_see = nil

---On the server, for each state that an owner sends. Return false to refuse it.
---@type (fun(id: integer, entity: Entity, state: table): boolean?)?
on_validate_state = nil

-- The network

---True on a server or host.
---@return boolean
function net_is_server() end

---True on a client that is connected.
---@return boolean
function net_is_client() end

---Always true on a server or host.
---@return boolean
function net_is_connected() end

---On a server or host; 0 elsewhere.
---@return integer
function net_player_count() end

---The players' ids, ascending, on a server or host; empty elsewhere.
---@return integer[]
function net_clients() end

---The last second's rtt_ms, jitter_ms, loss_pct, down_kbps and up_kbps, with join_progress and rollbacks.
---backlog_bytes and backlog_ms are of the messages that wait to be sent; held_bytes, of a slowed client's RPCs.
---silent_ms is since the other side was heard, and rejoin_seconds_left how much longer that may last; rejoins counts.
---@param id? integer Default: the local player.
---@return table<string, number>?
function net_stats(id) end

---Calls `on_rpc` on the other peers. Reliable, ordered and to all, unless the options say otherwise.
---@param name string
---@param args? any Tables, numbers, strings, booleans and entities.
---@param options? { to: "all"|"server"|integer?, reliable: boolean?, stream: integer? }
function rpc(name, args, options) end

---Values that outlast the server. On a server or host, outside ticks.
store = {}

---@param key string
---@return any value Nil when the key has none.
function store.get(key) end

---Keeps the value on disk before it returns, or raises an error.
---@param key string 1 to 255 bytes.
---@param value any What an RPC can carry, but no entity. Nil removes the key.
function store.set(key, value) end

---Says a line to everybody, the speaker included.
---@param text string At most 512 bytes.
function chat(text) end

---Asks the server's `on_spawn_request`.
---@param keys EntityKeys
function request_spawn(keys) end

---Asks the server's `on_despawn_request`.
---@param entity Entity
function request_despawn(entity) end

---@alias ConnectionAction "net_connect"|"net_disconnect"|"net_host_server"
---@param name ConnectionAction|"net_send"|"net_rpc"|"net_send_message"|"net_spawn"|"net_despawn"
---@param keys? table "net_connect" takes `address`, `port`, `token` and `server_key`.
---@return boolean|Entity
function action(name, keys) end

---Drops a client, and tells it why.
---@param id integer
---@param reason? string
---@return boolean
function kick(id, reason) end

---The client then sees that room's entities, and those of room 0.
---@param id integer
---@param room integer
---@return boolean
function set_client_room(id, room) end

---Measures the client's interest from this entity; nil goes back to its avatar.
---@param id integer
---@param entity? Entity
---@return boolean
function set_client_focus(id, entity) end

---Asks `on_can_see` again. Nil stands for all.
---@param id? integer
---@param entity? Entity
---@return boolean
function refresh_interest(id, entity) end

-- The world

---The tick being stepped, or the last one stepped.
---@return integer
function tick() end

---Ticks a second.
---@return integer
function tick_rate() end

---@return boolean
function is_replaying() end

---@return boolean
function is_bot() end

---On a client a networked spawn is predicted inside a tick, and refused elsewhere.
---@param keys EntityKeys
---@return Entity
function spawn(keys) end

---@param name string
---@return Entity?
function find(name) end

---Every entity, or those with a component.
---@param component? string
---@return Entity[]
function entities(component) end

---The entities with a component that this peer simulates.
---@param component string
---@return Entity[]
function simulated(component) end

---The avatars that this peer simulates, in id order.
---@return Entity[]
function players() end

---The local player's avatar.
---@return Entity?
function local_player() end

---The local player's id; 0 on a dedicated server, and until connected.
---@return integer
function local_id() end

---The avatar of a client, or of an entity's owner.
---@param id integer|Entity
---@return Entity?
function avatar(id) end

---The contacts of the latest physics step.
---@return Contact[]
function contacts() end

---The nearest body along the way, or nil.
---@param query Query
---@return Hit?
---@return boolean? clamped With `seen_by`: whether the rewind was cut short at `max_rewind_seconds`.
function cast(query) end

---The bodies that a shape overlaps.
---@param query Query
---@return Entity[]
function overlap(query) end

---Raises a sound, particle or the like from inside a tick; `on_effect` hears of it.
---@param name string
---@param options? { source: Entity?, position: Vector?, strength: number? }
function effect(name, options) end

---Stops the ticks on every peer, or starts them again. False on a client.
---@param paused boolean
---@return boolean
function set_paused(paused) end

---Sets how many seconds of the game pass in a real one, from 0.05 to 4. False on a client.
---@param scale number
---@return boolean
function set_time_scale(scale) end

---Whether the server has paused, as far as this peer has heard. It isn't rolled back.
---@return boolean
function is_paused() end

---The server's time scale, as far as this peer has heard. It isn't rolled back.
---@return number
function time_scale() end

---Puts the scene back as it started, and gives every player a new avatar. False on a client.
---@return boolean
function restart_scene() end

---Replaces the scene by another file of the project. False on a client.
---@param file string
---@return boolean
function load_scene(file) end

-- The window. None of these can be called inside a tick, but for `set_easing`.

---@param key string Such as "W", "Space" or "MouseLeft".
---@return boolean
function is_key_down(key) end

---@param key string
---@return boolean
function is_key_just_pressed(key) end

---@param key string
---@return boolean
function is_key_just_released(key) end

---`x` and `y` run from 0 to 1, from the top left. `dx` and `dy` are in pixels.
---@return { x: number, y: number, dx: number, dy: number, wheel: number }
function mouse() end

---@return { connected: boolean, left: Vec2, right: Vec2, left_trigger: number, right_trigger: number }
function gamepad() end

---With `follow`, `position` and `target` are offsets from that entity. Nil goes back to the program's camera.
---@param camera? { follow: Entity?, position: Vector?, target: Vector?, fov_deg: number?, capture_mouse: boolean? }
function set_camera(camera) end

---@class TextOptions
---@field x? number From 0 at the window's left to 1.
---@field y? number From 0 at its top to 1.
---@field position? Vector A point in the world, in place of `x` and `y`.
---@field size? number A fraction of the window's height.
---@field align? "left"|"center"|"right"
---@field color? Color

---Shows a text in this frame.
---@param text string
---@param options? TextOptions
function draw_text(text, options) end

---@class RectOptions
---@field x? number From 0 at the window's left to 1.
---@field y? number Of the top edge, from 0 at the window's top to 1.
---@field position? Vector A point in the world for it to stand on, in place of `x` and `y`.
---@field width? number A fraction of the window's width.
---@field height? number A fraction of the window's height.
---@field align? "left"|"center"|"right"
---@field color? Color

---Shows a filled rectangle in this frame. It needs `width` and `height`.
---@param options RectOptions
function draw_rect(options) end

---Shows a project's PNG, JPEG or WebP in this frame. With only `width` or `height`, it keeps its proportions.
---@param file string
---@param options? RectOptions
function draw_image(file, options) end

---@class LineOptions
---@field from Vec2|Vector Two numbers are fractions of the window, and three are a point in the world.
---@field to Vec2|Vector
---@field thickness? number A fraction of the window's height.
---@field color? Color

---Shows a line in this frame.
---@param options LineOptions
function draw_line(options) end

---@class SoundOptions
---@field position? Vector Where in the world the camera hears it from.
---@field volume? number Default 1. Range: 0 to 100.
---@field pitch? number 2 is an octave up, and twice as fast. Default 1. Range: 0.01 to 100.
---@field loop? boolean

---@class Sound
---@field stop fun(self: Sound) Does nothing once the sound has ended.

---Plays a project's WAV or Ogg file. A tick that is replayed doesn't play it again.
---@param file string
---@param options? SoundOptions
---@return Sound
function play_sound(file, options) end

---Closes the window and ends the program, after this frame. With no window it does nothing.
function quit() end

---How all simulated entities are drawn between ticks.
---@param modes EaseModes
---@param functions? EaseFunctions
function set_easing(modes, functions) end

-- Vectors. `==` goes by identity, as for any table; `equals` compares the axes.

---@overload fun(): Vec2
---@overload fun(copied: Vec2|number[]): Vec2
---@param x number
---@param y number
---@return Vec2
function vec2(x, y) end

---@return number
function Vec2:length() end

---@return number
function Vec2:length_squared() end

---@param other Vec2|number[]
---@return number
function Vec2:distance(other) end

---@param other Vec2|number[]
---@return number
function Vec2:dot(other) end

---From 0 to pi.
---@param other Vec2|number[]
---@return number
function Vec2:angle_to(other) end

---Of length 1. Zero stays zero.
---@return Vec2
function Vec2:normalized() end

---Shortened to that length, if it is longer.
---@param length number
---@return Vec2
function Vec2:limited(length) end

---@param other Vec2|number[]
---@param fraction number
---@return Vec2
function Vec2:lerp(other, fraction) end

---@param other Vec2|number[]
---@param tolerance? number For each axis. Default 0.
---@return boolean
function Vec2:equals(other, tolerance) end

---@return number x
---@return number y
function Vec2:unpack() end

---@param angle number From +X toward +Y.
---@return Vec2
function Vec2:rotated(angle) end

---`vec3(x, 0, -y)`: a stick pushed up heads along -Z.
---@return Vec3
function Vec2:to_ground() end

---@overload fun(): Vec3
---@overload fun(copied: Vector): Vec3
---@param x number
---@param y number
---@param z number
---@return Vec3
function vec3(x, y, z) end

---@return number
function Vec3:length() end

---@return number
function Vec3:length_squared() end

---@param other Vector
---@return number
function Vec3:distance(other) end

---@param other Vector
---@return number
function Vec3:dot(other) end

---From 0 to pi.
---@param other Vector
---@return number
function Vec3:angle_to(other) end

---Of length 1. Zero stays zero.
---@return Vec3
function Vec3:normalized() end

---Shortened to that length, if it is longer.
---@param length number
---@return Vec3
function Vec3:limited(length) end

---@param other Vector
---@param fraction number
---@return Vec3
function Vec3:lerp(other, fraction) end

---@param other Vector
---@param tolerance? number For each axis. Default 0.
---@return boolean
function Vec3:equals(other, tolerance) end

---@return number x
---@return number y
---@return number z
function Vec3:unpack() end

---@param other Vector
---@return Vec3
function Vec3:cross(other) end

---`vec2(x, -z)`: the stick that heads this way.
---@return Vec2
function Vec3:to_stick() end

-- Rotations

---The axis times the angle.
---@return Vec3
function Quat:to_vector() end

---`other`, then this.
---@param other Rotation
---@return Quat
function Quat:multiply(other) end

---@param vector Vector
---@return Vec3
function Quat:rotate(vector) end

---@return Quat
function Quat:inverse() end

---@param other Rotation
---@param fraction number
---@return Quat
function Quat:slerp(other, fraction) end

---From 0 to pi.
---@param other Rotation
---@return number
function Quat:angle_to(other) end

---@param other Rotation
---@param tolerance? number An angle. Default 0.
---@return boolean
function Quat:equals(other, tolerance) end

---@return number x
---@return number y
---@return number z
---@return number w
function Quat:unpack() end

---@class QuatLibrary
---@overload fun(x: number, y: number, z: number, w: number): Quat
---@overload fun(copied?: Rotation): Quat
quat = {}

---@param axis Vector
---@param angle number
---@return Quat
function quat.from_axis_angle(axis, angle) end

---Turns -Z to that direction, with no roll.
---@param direction Vector
---@return Quat
function quat.look_along(direction) end

---The rotation about a vector, by its length.
---@param vector Vector
---@return Quat
function quat.from_vector(vector) end

---@param rotation Rotation
---@return Vec3
function quat.to_vector(rotation) end

---`b`, then `a`.
---@param a Rotation
---@param b Rotation
---@return Quat
function quat.multiply(a, b) end

---@param rotation Rotation
---@return Quat
function quat.inverse(rotation) end

---@param rotation Rotation
---@param vector Vector
---@return Vec3
function quat.rotate(rotation, vector) end

---@param from Rotation
---@param to Rotation
---@param fraction number
---@return Quat
function quat.slerp(from, to, fraction) end

-- Entities. A write returns false, and changes nothing, when this peer doesn't simulate the entity or it is gone.

---@class Entity
local Entity = {}

---@return boolean
function Entity:exists() end

---Whether it came from an entity field whose entity hasn't reached this client yet.
---@return boolean
function Entity:is_pending() end

---@return boolean
function Entity:is_simulated() end

---@return string
function Entity:name() end

---The same on all peers; 0 when it isn't networked.
---@return integer
function Entity:network_id() end

---A client's id; 0 for the server.
---@return integer
function Entity:owner() end

---Its name, prefab, model, body, view, pose_mode, mass, priority, layer, room, owner, enabled, sensor, networked,
---friction, restitution and visible.
---@return EntityKeys
function Entity:describe() end

---Its children and parts go too.
---@return boolean
function Entity:despawn() end

---Outside ticks: despawns it once that time has passed. False on a client, for a networked entity.
---@param seconds number
---@return boolean
function Entity:despawn_after(seconds) end

---Like `math.random`, from this entity's own stream.
---@param low? integer
---@param high? integer
---@return number
function Entity:random(low, high) end

---@param component string
---@return boolean
function Entity:has(component) end

---A copy, or nil when it lacks the component.
---@param component string
---@return table?
function Entity:get(component) end

---Writes the fields given, and adds the component if need be. False clears an entity field.
---@param component string
---@param fields? table
---@return boolean
function Entity:set(component, fields) end

---@param component string
---@return boolean
function Entity:remove(component) end

---The owner's input for this tick.
---@return table
function Entity:input() end

---Whether the button went down in this tick.
---@param button string
---@return boolean
function Entity:pressed(button) end

---@param button string
---@return boolean
function Entity:released(button) end

---Whether the owner's input came too late, so that a stand-in is used.
---@return boolean
function Entity:input_is_missing() end

---On the server: drives an entity that nobody owns, until the next call.
---@param input table
---@return boolean
function Entity:supply_input(input) end

---Simulated, in world space.
---@return Vec3
function Entity:position() end

---@return Quat
function Entity:rotation() end

---@return Vec3
function Entity:velocity() end

---@return Vec3
function Entity:angular_velocity() end

---@param point Vector
---@return Vec3
function Entity:velocity_at(point) end

---@return boolean
function Entity:is_asleep() end

---Inside a tick this is motion, and is smoothed.
---@param position Vector
---@return boolean
function Entity:set_position(position) end

---No peer draws it between the two places.
---@param position Vector
---@return boolean
function Entity:teleport(position) end

---@param rotation Rotation
---@return boolean
function Entity:set_rotation(rotation) end

---@param velocity Vector
---@return boolean
function Entity:set_velocity(velocity) end

---@param angular_velocity Vector
---@return boolean
function Entity:set_angular_velocity(angular_velocity) end

---@param scale Vector|number
---@return boolean
function Entity:set_scale(scale) end

---For the next physics step.
---@param force Vector
---@param point? Vector
---@return boolean
function Entity:add_force(force, point) end

---@param torque Vector
---@return boolean
function Entity:add_torque(torque) end

---@param impulse Vector
---@param point? Vector
---@return boolean
function Entity:add_impulse(impulse, point) end

---Relative to the parent.
---@return Transform
function Entity:transform() end

---Writes the parts given. A body needs a `pose_mode` other than "position".
---@param transform table
---@return boolean
function Entity:set_transform(transform) end

---In the manual pose mode, copies the transform to the body.
---@return boolean
function Entity:sync_to_body() end

---In the manual pose mode, copies the body's pose to the transform.
---@return boolean
function Entity:sync_to_transform() end

---@return Entity?
function Entity:parent() end

---@return Entity[]
function Entity:children() end

---The prefab's part of that name, from the whole or from any other part.
---@param name string
---@return Entity?
function Entity:part(name) end

---The parts of its whole, in the prefab's order.
---@return Entity[]
function Entity:parts() end

---The whole that a part belongs to. Any other entity is its own.
---@return Entity?
function Entity:whole() end

---Keeps the world pose. Nil detaches it.
---@param parent? Entity
---@return boolean
function Entity:set_parent(parent) end

---@class HeldJoint: Joint
---@field position number A hinge's angle, a slider's travel, a cone's twist or a distance joint's length.

---@return HeldJoint?
function Entity:joint() end

---An entity holds one joint. Nil removes it.
---@param joint? Joint
---@return boolean
function Entity:set_joint(joint) end

---Replaces the motor of its joint, and keeps the joint. Nil removes the motor.
---@param motor? JointMotor
---@return boolean
function Entity:set_motor(motor) end

---Replaces the spring of its joint, and keeps the joint. Nil removes the spring.
---@param spring? JointSpring
---@return boolean
function Entity:set_spring(spring) end

---@class CharacterOptions
---@field radius? number Of the capsule. Default 0.3. Range: 0.01 to 100 m.
---@field half_height? number Of the capsule's cylinder. Default 0.3. Range: 0 to 100 m.
---@field float_height? number Of the capsule above the ground. Default 0.2. Range: 0.01 to 100 m.
---The highest step that it walks up, or down without falling. More than `float_height` plus half of `radius` is
---refused, but the default is lowered to that. Default 0.3. Range: 0.01 to 100 m.
---@field step_height? number
---Of the sphere that finds the ground, over the capsule's. 0 casts a ray, which is cheaper and falls into cracks.
---Default 0.9. Range: 0 to 0.95.
---@field probe_width? number
---@field spring_hz? number How stiffly it holds its height. Default 8. Range: 1 to 100 Hz.
---@field walk_speed? number Along the ground's surface. Default 2. Range: 0 to 200 m/s.
---@field run_speed? number The same while it runs. Default 5. Range: 0 to 200 m/s.
---@field accelerate_seconds? number To make 90% of a change of speed. Default 0.35. Range: 0.001 to 60 s.
---@field air_control? number Its grip in the air, over that on the ground. Default 0.1. Range: 0 to 1.
---@field turn_speed_deg? number How fast it turns to face a new way. Default 720. Range: 0 to 100,000 deg/s.
---@field jump_speed? number Upward, at the start of a jump. Default 5. Range: 0 to 200 m/s.
---A jump keeps that speed for this long, however soon the input is released. Default 0.1. Range: 0 to 10 s.
---@field jump_seconds? number
---@field fall_gravity? number It multiplies gravity on the way down. Default 3. Range: 0 to 100.
---@field max_fall_speed? number It falls no faster. Default 20. Range: 0.1 to 400 m/s.
---@field max_slope_deg? number It slides down anything steeper. Default 50. Range: 1 to 85 deg.
---To make 90% of the turn to a new direction of gravity. Default 0.4. Range: 0.001 to 60 s.
---@field upright_seconds? number
---The most acceleration of a dynamic body that it keeps its place on, over gravity. Default 1.5. Range: 0 to 1,000.
---@field grip? number
---Of its head while it crouches, over that while it stands. The capsule gets no shorter than a ball. Default 0.6.
---Range: 0 to 1.
---@field crouch_height? number
---@field crouch_speed? number While it crouches, whether or not it runs. Default 1. Range: 0 to 200 m/s.
---@field swim_speed? number Through water, whether or not it runs. Default 1.5. Range: 0 to 200 m/s.
---The part of the capsule's height that is under water when it floats. It wades in anything shallower. Default 0.7.
---Range: 0.2 to 10,000.
---@field swim_depth? number

---@class WaterOptions
---A body floats when its mass over its volume is less. Default 1,000. Range: 0.001 to 1,000,000 kg/m^3.
---@field density? number
---The most that it lifts a body, over that body's weight. A lighter body floats with one part in this many under the
---surface. Default 10. Range: 1 to 1,000.
---@field max_lift? number
---The fraction of its speed through the water that a floating body loses a second. Default 2. Range: 0 to 1,000 /s.
---@field drag? number
---@field angular_drag? number The same for its spin. Default 2. Range: 0 to 1,000 /s.
---@field flow? Vector The current, along the water's own axes. Default `[0, 0, 0]`. Range: -200 to 200 m/s.

---@class WheelOptions
---Of its centre when the suspension is pressed flat, in the chassis's space. Range: -1,000 to 1,000 m.
---@field position Vector
---@field steer? number How much of the steering it follows. Default 0. Range: -1 to 1.
---@field drive? number Its weight when the engine's force is shared out. Default 0. Range: 0 to 1.
---@field handbrake? number How much the handbrake holds it. Default 0. Range: 0 to 1.

---@class VehicleOptions
---@field wheel_radius? number Of every wheel. Default 0.35. Range: 0.01 to 100 m.
---Left out, there are four, under the corners of the shape. All are driven, the front steer, and the rear have the
---handbrake.
---@field wheels? WheelOptions[]
---@field suspension_length? number Its travel. Default 0.3. Range: 0.01 to 100 m.
---@field suspension_hz? number How stiff the suspension is. Default 1.8. Range: 0.1 to 30 Hz.
---@field suspension_damping? number 1 just stops it from bouncing. Default 0.6. Range: 0 to 10.
---The most force that a tyre passes on, over its load. Driving, braking and cornering share it. Default 1.3. Range: 0
---to 100.
---@field grip? number
---@field slip_angle_deg? number At which a tyre reaches that limit sideways. Default 6. Range: 0 to 45 deg.
---At 1, tyres push at the ground. At 0 they push level with the centre of mass, so that it never leans. Default 0.3.
---Range: 0 to 1.
---@field body_roll? number
---@field acceleration? number In first gear, where the engine curve is 1. Default 9. Range: 0 to 1,000 m/s^2.
---@field top_speed? number In top gear at full revs. Default 40. Range: 0.1 to 400 m/s.
---The torque, evenly from no revs to full. Default `[0.7, 0.9, 1, 1, 0.8]`. Range: 0 to 10.
---@field engine_curve? number[]
---Falling ratios. Reverse is as the first. It shifts up at 90% of full revs. Default `[3.2, 2.2, 1.6, 1.25, 1]`. Range:
---0.01 to 100.
---@field gears? number[]
---@field shift_seconds? number Without drive, at each shift up. Default 0.15. Range: 0 to 10 s.
---@field braking? number With the brake fully on. Default 12. Range: 0 to 1,000 m/s^2.
---@field rolling_drag? number It acts off the throttle. Default 0.6. Range: 0 to 1,000 m/s^2.
---Full lock. At speed it steers no further than the tyres can use. Default 32. Range: 0 to 80 deg.
---@field max_steer_deg? number
---@field steer_seconds? number From straight to full lock. Default 0.15. Range: 0.001 to 10 s.

---@class SyncState
---@field position Vec3
---@field rotation Quat
---@field velocity Vec3
---@field angular_velocity Vec3
---@field asleep boolean
---@field rest_ticks integer
---@field gravity? Vec3 This and the next eight are a character's.
---@field on_ground? boolean
---@field crouched? boolean
---@field can_jump? boolean
---@field jump_active? boolean
---@field jump_elapsed? number
---@field lift? number
---@field ground_velocity? Vec3
---@field ground_lag? Vec3
---@field steering? number This and the rest are a vehicle's.
---@field gear? integer
---@field shift_remaining? number
---@field wheels_on_ground? integer A bit a wheel.
---@field wheel_speeds? number[]

---Drives a character for this tick. `direction` is in world space, and is cut to length 1.
---@param direction Vector
---@param jump? boolean
---@param options? { run?: boolean, crouch?: boolean, forward?: Vector }
---@return boolean
function Entity:move(direction, jump, options) end

---Gives a character a gravity of its own. Nil gives it the world's again.
---@param gravity? Vector
---@return boolean
function Entity:set_gravity(gravity) end

---Drives a vehicle for this tick. Both numbers go from -1 to 1; a positive `steer` turns right.
---@param throttle number
---@param steer number
---@param options? { brake?: number, handbrake?: boolean }
---@return boolean
function Entity:drive(throttle, steer, options) end

---Whether a character stands, or any wheel of a vehicle touches the ground.
---@return boolean
function Entity:on_ground() end

---A vehicle's wheels, in its own space.
---@return { position: Vec3, rotation: Quat, radius: number, spin: number, on_ground: boolean }[]
function Entity:wheels() end

---All that a character or vehicle carries from tick to tick. Nil for any other entity.
---@return SyncState?
function Entity:get_sync_state() end

---Keys that are left out keep their values.
---@param state SyncState|table
---@return boolean
function Entity:apply_sync_state(state) end

---@param body BodyType
---@return boolean
function Entity:set_body_type(body) end

---@param layer integer
---@param collides_with? integer[]
---@return boolean
function Entity:set_layer(layer, collides_with) end

---Puts it in any number of layers.
---@param layers integer[]
---@param collides_with? integer[]
---@return boolean
function Entity:set_layers(layers, collides_with) end

---@return integer[] layers
---@return integer[] collides_with
function Entity:layers() end

---A disabled entity has no body and isn't drawn.
---@param enabled boolean
---@return boolean
function Entity:set_enabled(enabled) end

---@param color Color
---@return boolean
function Entity:set_color(color) end

---@param kg number
---@return boolean
function Entity:set_mass(kg) end

---Characters and tyres slip on ground whose friction is below 0.5.
---@param friction number
---@return boolean
function Entity:set_friction(friction) end

---@param restitution number
---@return boolean
function Entity:set_restitution(restitution) end

---Nil gives it the shape of its spawn again.
---@param shape? Shape
---@return boolean
function Entity:set_shape(shape) end

---Its present shape. A hull, mesh or height field has `true` in place of its source.
---@return Shape?
function Entity:shape() end

---With "" it has no model. Nil gives it that of its spawn again.
---@param file? string
---@return boolean
function Entity:set_model(file) end

---An invisible entity and its children aren't drawn, but still collide.
---@param visible boolean
---@return boolean
function Entity:set_visible(visible) end

---Changes the options that the table names. Nil gives it those of its spawn again.
---@param options? CharacterOptions
---@return boolean
function Entity:set_character(options) end

---Changes the options that the table names. Nil gives it those of its spawn again.
---@param options? VehicleOptions
---@return boolean
function Entity:set_vehicle(options) end

---Its present options, if it is a character.
---@return CharacterOptions?
function Entity:character() end

---Its present options, if it is a vehicle.
---@return VehicleOptions?
function Entity:vehicle() end

---@return boolean
function Entity:is_crouched() end

---Its contacts of the latest physics step, with itself as `a`.
---@return Contact[]
function Entity:contacts() end

---@param other Entity
---@return boolean
function Entity:touching(other) end

---The water that its body is in, and how much of its volume is under the surface, from 0 to 1.
---@return Entity? water
---@return number submerged
function Entity:in_water() end

---On the server. 0 takes it back.
---@param id integer
---@return boolean
function Entity:set_owner(id) end

---On the server: lets its owner decide its motion.
---@param simulates boolean
---@return boolean
function Entity:set_owner_simulates(simulates) end

---The knobs in force.
---@return Forecast
function Entity:forecast() end

---On the server: overrides the knobs that the table names. Nil drops all of its overrides.
---@param knobs? Forecast
---@return boolean
function Entity:set_forecast(knobs) end

---On the server: makes it the avatar of its owner.
---@return boolean
function Entity:make_avatar() end

---On the server.
---@param view View
---@return boolean
function Entity:set_view(view) end

---On the server: its weight when bandwidth is short.
---@param priority number
---@return boolean
function Entity:set_priority(priority) end

---On the server.
---@param room integer
---@return boolean
function Entity:set_room(room) end

---On the server: whether `rotation` and `scale` are sent.
---@param sync table<string, boolean>
---@return boolean
function Entity:set_sync(sync) end

---As shown in this frame. Not inside a tick.
---@return Vec3
function Entity:drawn_position() end

---@return Quat
function Entity:drawn_rotation() end

---@return Transform
function Entity:drawn_transform() end

---The velocity at the time that is drawn, with corrections fading: for animation, sound and cameras.
---@return Vec3
function Entity:drawn_velocity() end

---@return Vec3
function Entity:drawn_angular_velocity() end

---Like `get`, with numbers blended between ticks. Not inside a tick.
---@param component string
---@return table?
function Entity:get_drawn(component) end

---The view that this peer shows it in now; never "auto". Not inside a tick.
---@return View
function Entity:view() end

---@param modes EaseModes
---@param functions? EaseFunctions
---@return boolean
function Entity:set_easing(modes, functions) end
