"""The poses of docs/wire/coding.md."""

import collections
import itertools
import math
import struct
import types

from streams import div, f32, wrap

ONE = 2**20
ROTATION, POSITION = 0, 1
RECENT, FALL, CARRIED, JOINTED, NO_BASELINE, ONE_BASELINE = 2, 5, 6, 7, 8, 9
BIASES = [[-10, -16, -4, -4, -6, None, None, None, 90, 50], [-15, -16, -7, -11, -12, -18, -32, -20, 90, 30]]
COUNTS = [
    "64 16 24 24 1 64, 24 80 32 8 1 16, 16 16 48 48 1 1, 8 8 16 24 1 1, 8 8 16 16 1 1",
    "64 16 24 24 8 64, 24 80 32 8 8 16, 16 16 48 48 8 1, 8 8 24 32 16 1, 8 8 16 16 8 1, 4 4 4 4 80 4, 8 8 8 8 8 8, "
    "4 4 4 4 4 4",
]
WEIGHTS = [(17, 8, 7, (0, 18, 19), (0, 0, 0)), (2, 8, 3, (0, 24, 20), (35, 22, 22))]

Pose = collections.namedtuple("Pose", "position dropped steps q rotation")
ORIGIN = Pose([0, 0, 0], 3, [0, 0, 0], [0, 0, 0, 16384], [0, 0, 0, 1])


def rounded(a, n):
    return wrap(a + 2 ** (n - 1)) >> n


def mul(a, b):
    return rounded(a * b, 14)


def dot(a, b):
    return wrap(sum(x * y for x, y in zip(a, b)))


def cross(a, b):
    return [rounded(a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3], 14) for i in range(3)]


def minus(a, b):
    return [wrap(x - y) for x, y in zip(a, b)]


def length(v):
    return sum(map(abs, v[:3])) % 2**32


def below(a, b):
    return wrap(a - b) < 0


def rough(m):
    return (struct.unpack("<I", struct.pack("<f", m + 1 & 0x7FFFFFFF))[0] >> 19) - 2032


def arc(k):
    inward, onward, x, y = [0], [k + 32 >> 6], ONE + k, k
    for n in 1, 2, 3:
        x = div(x * (n * n * ONE - (ONE + k) ** 2 // ONE), ONE * n * (2 * n + 1))
        y = div(y * (n * n * ONE - k * k // ONE), ONE * n * (2 * n + 1))
        inward.append(x - y + 32 >> 6)
        onward.append(y + 32 >> 6)
    return inward, onward


class Poses:
    """One chunk's. `used` counts the predictors."""

    def __init__(self, stream, terms, ages, used):
        self.stream, self.used, self.baselines = stream, used, len(ages)
        self.scale = math.floor(2 / (0.67 * math.radians(min(max(terms.rotation_error, 0.01), 10)))) + 1
        a0, a1, a2 = [*ages, 0, 0, 0][:3]
        near = min(a1 - a0, 4096) if a1 > a0 else 1
        far = min(a2 - a0, 4096) if a2 else near
        age = min(a0, 4096, 8 * far) if a1 else 0
        self.ahead, self.middle = age * ONE // far, min(near, far) * ONE // far
        g = [int(axis * 65536 / terms.position_step / terms.tick_rate / terms.tick_rate) for axis in terms.gravity]
        self.fall = [axis * age * (age + far) >> 11 for axis in g]
        self.fall_bend = [axis * near * (near - far) >> 11 for axis in g]
        r = min(64 * age // near, 4096) if near < far else 0
        c = min(64 * age * (age + far) // near // (far - near), 4096) if near < far else 0
        self.weights = [(0, 0), (64, 0), (64, -r), (64, -c), (32, -(r // 2)), (64, 0), (0, 0), (0, 0)]
        self.arcs = arc(self.ahead), arc(-self.middle)
        self.biases = [[bias and 64 * bias for bias in row] for row in BIASES]
        self.axis_biases, self.idle_biases = [[0] * 3, [0] * 3], [[-1024] * 3, [-1024] * 3]
        self.counts = [[list(map(int, row.split())) for row in table.split(",")] for table in COUNTS]
        self.before = types.SimpleNamespace(p0=[0] * 3, turn=[0] * 4, moved=[0] * 3)

    def mix(self, entry, predictor):
        t, b = self.weights[predictor]
        return [wrap(travel * t + bend * b) >> 6 for travel, bend in zip(entry.travel, entry.bend)]

    def context(self, entry, kind):
        b, left = length(entry.bend) & 0x7FFFFFFF, length(minus(entry.bend, self.fall_bend))
        if entry.shallow:
            return 5
        if kind == POSITION and below(left, b) and below(left, 128):
            return 4
        return 0 if b < 128 and below(length(entry.travel), 160) else 1 if b < 128 else 2 if b < 256 else 3

    def choose(self, batch, kind):
        columns = list(zip(*self.counts[kind]))
        for entry in batch:
            context = self.context(entry, kind)
            share = f32(65536 / (1 + sum(columns[context])))
            starts = [int(f32(total * share)) for total in itertools.accumulate(columns[context], initial=0)]
            entry.choice = self.stream.find(starts)
            self.stream.take(starts[entry.choice], starts[entry.choice + 1] - starts[entry.choice], 0)
            self.counts[kind][entry.choice][context] += 16
            self.used[kind, entry.choice] += 1

    def errors(self, batch, kind):
        bend, axis_bend, axis_travel, earlier, turning = WEIGHTS[kind]
        for entry in batch:
            entry.bias = entry.choice
            if entry.shallow and entry.choice < CARRIED:
                entry.bias = ONE_BASELINE if entry.depth else NO_BASELINE
            entry.errors[kind], entry.surprise = [], 0
        for i, entry in itertools.product(range(3), batch):
            if entry is batch[0]:
                axis_bias, idle_bias = self.axis_biases[kind][i], self.idle_biases[kind][i]
            idle = not entry.shallow and abs(entry.bend[i]) < 16 and abs(entry.travel[i]) < 32
            total = self.biases[kind][entry.bias] + bend * rough(length(entry.bend) >> 5)
            total += axis_bend * rough(abs(entry.bend[i]) >> 4) + axis_travel * rough(abs(entry.travel[i]) >> 5)
            total += earlier[i] * rough((3 - i) * length(entry.errors[kind]))
            total += turning[i] * rough(length(entry.errors[ROTATION]))
            entry.errors[kind].append(self.stream.error(total + axis_bias + idle * idle_bias >> 6))
            self.axis_biases[kind][i] += 4 * self.stream.surprise
            self.idle_biases[kind][i] += 6 * idle * self.stream.surprise
            entry.surprise += self.stream.surprise
        for entry in batch:
            self.biases[kind][entry.bias] += 3 * entry.surprise

    def follow_spin(self, entry):
        q0 = entry.past[0].q
        q1, q2 = ([-part for part in pose.q] if dot(pose.q, q0) < 0 else pose.q for pose in entry.past[1:])
        chord = minus(q0, q2)
        x = rounded(dot(chord, chord), 15)
        along = []
        for terms in self.arcs:
            inward, onward = (t[0] + mul(x, t[1] + mul(x, t[2] + mul(x, t[3]))) for t in terms)
            along.append([rounded(inward * a + onward * b, 14) for a, b in zip(q0, chord)])
        entry.travel, entry.bend = along[0], minus(minus(q1, q0), along[1])
        entry.expected = [a + b for a, b in zip(q0, self.mix(entry, RECENT))]
        entry.dropped = max(range(4), key=lambda i: (abs(entry.expected[i]) & 0xFFFFFF, i))

    def leave_chart(self, entry):
        p, u = sum(step * step for step in entry.steps), 16 * self.scale**2
        assert 12 * p < u
        w = (math.sqrt(u * (u - 8 * p)) - 3 * p) / (u + p)
        entry.rotation = [step * ((3 + w) * (0.25 / self.scale)) for step in entry.steps]
        entry.rotation.insert(entry.dropped, w)
        entry.q = [int(part * 16384 + math.copysign(0.5, part)) for part in entry.rotation]

    def rotations(self, batch):
        any_other = self.stream.flag("any other", (-20000, 4))
        for entry in batch:
            self.follow_spin(entry)
            if any_other and self.stream.flag("other part", (-22000, 28)):
                entry.dropped = self.stream.plain(2)
            sign = -1 if entry.expected[entry.dropped] < 0 else 1
            entry.q0, entry.travel, entry.bend = (
                [rounded(part * sign * self.scale, 8) for i, part in enumerate(parts) if i != entry.dropped]
                + [sign * parts[entry.dropped]]
                for parts in (entry.past[0].q, entry.travel, entry.bend)
            )
        self.choose(batch, ROTATION)
        self.errors(batch, ROTATION)
        for entry in batch:
            v = [a + b for a, b in zip(entry.q0, self.mix(entry, entry.choice))]
            u = 16384 - v[3] >> 2
            stretch = u + mul(u, u + mul(u, u))
            entry.steps = [rounded(a + mul(a, stretch), 6) + e for a, e in zip(v, entry.errors[ROTATION])]
            self.leave_chart(entry)

    def guess_position(self, entry, before):
        def swing(t):
            once = cross(t, [16 * part for part in minus(entry.p0, before.p0)])
            return [8 * (mul(t[3], a) + b) for a, b in zip(once, cross(t, once))]

        added = [0] * 3
        if entry.choice == FALL:
            added = self.fall
        elif entry.choice == CARRIED:
            added = swing(before.turn)
        elif entry.choice == JOINTED:
            added = [wrap(a + b) >> 1 for a, b in zip(swing(before.turn), swing(entry.turn))]
        entry.guess = [a + b for a, b in zip(self.mix(entry, entry.choice), added)]
        if entry.choice == FALL:
            entry.bend = minus(entry.bend, self.fall_bend)
        elif entry.choice > FALL:
            entry.bend = entry.travel = [64] * 3

    def positions(self, batch):
        for entry in batch:
            (entry.p0, p1, p2), q0, q = (pose.position for pose in entry.past), entry.past[0].q, entry.q
            near, far = minus(entry.p0, p1), minus(entry.p0, p2)
            entry.travel = [rounded(part * rounded(self.ahead, 8), 6) for part in far]
            entry.bend = [wrap(rounded(a * rounded(self.middle, 8), 6) - 64 * b) for a, b in zip(far, near)]
            entry.turn = [c + rounded(a * q0[3] - b * q[3], 14) for c, a, b in zip(cross(q0, q), q, q0)]
            entry.turn.append(rounded(dot(q, q0), 14))
        self.choose(batch, POSITION)
        pairs = list(zip(batch, [self.before, *batch]))
        for entry, before in pairs:
            self.guess_position(entry, before)
        self.errors(batch, POSITION)
        for entry, before in pairs:
            terms = zip(entry.guess, entry.errors[POSITION], before.moved)
            entry.moved = [rounded(guess, 6) + e + (entry.choice > FALL) * moved for guess, e, moved in terms]
        self.before = batch[-1]

    def decode(self, baselines):
        """Each entry's pose, given its earlier ones, newest first."""
        poses = []
        for first in range(0, len(baselines), 8):
            batch = []
            for own in baselines[first : first + 8]:
                shallow = len(own) < max(self.baselines, 2)
                past = (own[:1] or poses[-1:] or [ORIGIN]) * 3 if shallow else [own[0], own[1], own[-1]]
                batch.append(types.SimpleNamespace(past=past, shallow=shallow, depth=len(own), errors={}))
            self.rotations(batch)
            self.positions(batch)
            for entry in batch:
                position = [wrap(a + b) for a, b in zip(entry.p0, entry.moved)]
                poses.append(Pose(position, entry.dropped, entry.steps, entry.q, entry.rotation))
        return poses
