"""docs/wire/coding.md's section on exact motion."""

import collections
import math
from types import SimpleNamespace

from streams import div, held, odds, size, wrap

Exact = collections.namedtuple("Exact", "position rotation dropped velocity spin")
ZERO = [0, 0, 0]
WEIGHTS = {
    "velocity": "2 2 -9 11 0 3 4 0 162, 16 5 3 -6 8 5 -16 -46 92, 19 -21 21 -20 -6 13 0 16 180",
    "spin": "8 8 2 50 0 6 -1 0 -27, 30 -23 11 22 2 25 -17 -53 42, 6 2 6 12 31 10 -7 -14 -7",
    "position": "23 23 -5 7 0 5 26 0 -45, 33 -16 9 1 35 12 -5 -46 -30, 36 -8 6 7 15 15 13 -2 -38",
    "rotation": "28 28 3 19 0 6 13 0 -51, 44 -25 20 36 3 8 -21 -32 11, 33 6 15 8 17 9 -13 -15 -28",
    "new velocity": "0 0 0 0 0 2 0 0 198, 0 0 0 0 -20 5 0 0 164, 0 0 0 0 1 1 0 0 202",
    "new spin": "0 0 43 14 0 13 0 0 12, 0 0 1 46 -3 1 0 0 62, 0 0 44 30 -18 14 0 0 14",
    "new position": "0 0 4 -3 0 1 6 0 216, 0 0 21 -3 -3 15 120 0 57, 0 0 1 -1 15 -1 23 0 196",
}
FROM_ZERO = {"velocity": 20, "spin": 36}
ALONG = {"velocity": 29, "spin": 14, "position": 36, "rotation": 24}
IS_ZERO = {
    "velocity": [3, 33, 68, 85],
    "spin": [2, 40, 69, 92],
    "new velocity": [None, None, 12, 60],
    "new spin": [None, None, 4, 73],
}


def size_in(value):
    return size(abs(value))


def is_still(motion):
    return not any(motion.velocity + motion.spin)


def product(v, c, q):
    """Of the quaternions (v, c) and q."""
    vector = [c * q[i] + v[i] * q[3] + v[i - 2] * q[(i + 2) % 3] - v[i - 1] * q[(i + 1) % 3] for i in range(3)]
    return [*vector, c * q[3] - sum(a * b for a, b in zip(v, q))]


def turned(old, spin, age):
    q = [held(part, 32768) for part in old.rotation]
    q.insert(old.dropped, math.floor(math.sqrt(max(32768**2 - sum(part**2 for part in q), 0)) + 0.5))
    h = [held(div((a + b) * age, 16384), 196608) for a, b in zip(old.spin, spin)]
    square, c, s = sum(part * part // 65536 for part in h), 65536, 65536
    for n in 8, 6, 4, 2:
        c = 65536 - div(c * square, 65536 * n * (n - 1))
        s = 65536 - div(s * square, 65536 * n * (n + 1))
    return [div(part, 65536) for part in product([div(part * s, 65536) for part in h], c, q)]


class Motions:
    """One set's."""

    def __init__(self, stream, age):
        self.stream, self.age, self.last_position = stream, age, ZERO
        self.models = {kind: SimpleNamespace(biases=[0] * 3, recent=[0] * 3, was_zero=[0] * 3) for kind in WEIGHTS}

    def flag(self, name, percent):
        return self.stream.flag(("exact", name), odds(percent, 8))

    def triple(self, kind, predicted, line, hints, hint, special):
        model, is_rate = self.models[kind], kind in IS_ZERO
        axes = sorted(range(3), key=lambda axis: -abs(line[axis]))
        predicted, values, sizes, along = list(predicted), [0] * 3, [0], 0
        for i, axis in enumerate(axes):
            miss = wrap(values[axes[0]] - predicted[axes[0]])
            if i == 1 and miss and line[axis] and not (is_rate and special):
                along = self.flag((kind, "along"), ALONG[kind])
                signed = along * (miss if line[axes[0]] > 0 else -miss)
                for each in axes[1:]:
                    predicted[each] = wrap(predicted[each] + div(signed * line[each], abs(line[axes[0]])))
            if is_rate:
                context = 2 * (line[axis] == 0) + (hints[axis] < 16 if "spin" in kind else model.was_zero[axis])
                model.was_zero[axis] = self.flag((kind, context), IS_ZERO[kind][context])
                if model.was_zero[axis]:
                    continue
            terms = [size_in(line[axis]), size_in(line[axes[0]]), hints[axis], hint, sizes[-1], model.recent[axis]]
            terms += [64 * special, 64 * along, 64]
            weights = map(int, WEIGHTS[kind].split(",")[i].split())
            error = self.stream.error(model.biases[i] + sum(a * b for a, b in zip(weights, terms)) >> 6)
            values[axis] = wrap(predicted[axis] + error)
            model.biases[i] += self.stream.surprise
            sizes.append(size_in(error))
            model.recent[axis] += div(sizes[-1] - model.recent[axis], 2)
        return values, max(sizes)

    def rate(self, kind, old, hints, hint):
        from_zero = not any(old) or self.flag((kind, "from zero"), FROM_ZERO[kind])
        return self.triple(kind, ZERO if from_zero else old, old, hints, hint, from_zero)

    def rates(self, prefix, old):
        hints = [max(size_in(old.spin[i - 1]), size_in(old.spin[i - 2])) for i in range(3)]
        velocity, push = self.rate(prefix + "velocity", old.velocity, hints, max(hints))
        hints = [min(size_in(velocity[i - 1]), size_in(velocity[i - 2])) for i in range(3)]
        spin, twist = self.rate(prefix + "spin", old.spin, hints, push)
        return velocity, spin, max(push, twist)

    def pose(self, old, velocity, spin, push):
        still = not any(velocity + spin)
        travel = [wrap(div((a + b) * self.age, 131072)) for a, b in zip(old.velocity, velocity)]
        ahead = [wrap(a + b) for a, b in zip(old.position, travel)]
        line = [wrap(a - b) for a, b in zip(velocity, old.velocity)]
        position, missed = self.triple("position", ahead, line, list(map(size_in, travel)), push, still)
        t = turned(old, spin, self.age)
        dropped = self.stream.plain(2) if self.flag("other", 3) else max(range(4), key=lambda i: abs(t[i]))
        swing = product([wrap(a - b) for a, b in zip(spin, old.spin)], 0, t)
        others = [-part if t[dropped] < 0 else part for i, part in enumerate(t) if i != dropped]
        line = [wrap(div(part, 32768)) for i, part in enumerate(swing) if i != dropped]
        least = min(size_in(wrap(a - b)) for a, b in zip(position, ahead))
        return position, self.triple("rotation", others, line, [least] * 3, missed, still)[0], dropped

    def new_pose(self, velocity, push):
        last, rotation, any_large = self.last_position, [], False
        position, _ = self.triple("new position", last, ZERO, list(map(size_in, velocity)), push, not any(last))
        dropped = self.stream.plain(2) if self.flag("tilted", 22) else 3
        for i, percents in enumerate([(92, 50), (30, 14), (39, 89)]):
            is_small = self.flag(("small", i, any_large), percents[any_large])
            rotation.append(self.stream.error(68 if is_small else 214))
            any_large |= not is_small
        return position, rotation, dropped

    def take(self, old):
        motion = old
        if not old or self.flag(("moved", is_still(old)), 5 if is_still(old) else 97):
            context = 0 if not old else 1 if is_still(old) else 2 if max(map(abs, old.velocity)) < 4096 else 3
            velocity, spin, push = ZERO, ZERO, 0
            if not self.flag(("still", context), [12, 18, 39, 2][context]):
                velocity, spin, push = self.rates("" if old else "new ", old or Exact(ZERO, ZERO, 0, ZERO, ZERO))
            pose = self.pose(old, velocity, spin, push) if old else self.new_pose(velocity, push)
            motion = Exact(*pose, velocity, spin)
        self.last_position = motion.position
        return motion
