"""docs/wire/coding.md, up to its section on poses."""

import bisect
import collections
import functools
import math
import struct


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def div(a, b):
    return a // b if a >= 0 else -(-a // b)


def held(value, most):
    return max(-most, min(value, most))


def f32(value):
    return struct.unpack("<f", struct.pack("<f", value))[0]


def size(magnitude):
    v = 16 * magnitude + 17
    return 16 * (v.bit_length() - 6) + (v >> v.bit_length() - 5)


def low(k):
    return 0 if k < 4 else k // 2 - 1


def least(k):
    return k - 2 * low(k) << low(k)


def chance(k, scale):
    x = (least(k) - 0.5) / scale
    a = x * x + 4
    tail = 0.95 * (1 - x * (a + 2) / (a * math.sqrt(a))) + 0.05 * (1 - x / math.sqrt(x * x + 32))
    return 1 if k == 0 else tail if tail > 1e-9 else 0


@functools.cache
def table_row(row):
    scale = 1 / 32
    for _ in range(row):
        scale *= math.sqrt(math.sqrt(2))
    shares = [[chance(k, s) - chance(k + 1, s) for s in (scale, scale * 1.0625)] for k in range(64)]
    starts = [math.floor((1 - chance(k, scale)) * 65471) + k for k in range(65)]
    return starts, [math.floor((wider / own - 1) * 256 + 0.5) if own > 1e-9 else 32 for own, wider in shares]


class Stream:
    """Models are kept by name, and made at their first use."""

    def __init__(self, data):
        self.bytes = iter(data[8:])
        self.range, self.code = 2**64 - 1, int.from_bytes(data[:8].ljust(8, b"\0"), "big")
        self.flags, self.known = {}, collections.Counter()
        self.biases = [[150, 150, 230, 210], [120, 16, -70, -40]]
        self.surprise = 0

    def take(self, start, width, n):
        unit = self.range >> 16
        self.range = unit * width >> n
        result, self.code = divmod(self.code - unit * start, self.range)
        assert 0 <= result < 2**n
        while self.range < 2**56:
            self.range, self.code = self.range << 8, self.code << 8 | next(self.bytes, 0)
        return result

    def find(self, starts):
        """Of a list that ends with the last symbol's end."""
        return bisect.bisect_right(starts, min(self.code // (self.range >> 16), 65535), hi=len(starts) - 1) - 1

    def plain(self, n):
        return self.take(0, 65536, n)

    def count(self):
        n = 0
        while n < 32 and self.plain(1):
            n += 1
        return 2**n + self.plain(n) - 1

    def flag(self, name, first=(0, 0)):
        lean, seen = self.flags.get(name, first)
        starts = [0, 32768 - lean, 65536]
        value = self.find(starts)
        self.take(starts[value], starts[value + 1] - starts[value], 0)
        seen = min(seen + 1, 60)
        self.flags[name] = lean + ((32704 if value else -32704) - lean >> (seen + 3).bit_length() - 1), seen
        return value

    def number(self, name):
        n = 0
        while n < 32 and self.flag((name, min(n, 11))):
            n += 1
        return n if n < 2 else 2 ** (n - 1) + self.plain(n - 1)

    def error(self, expected):
        starts, surprises = table_row(max(0, min(expected + 80 >> 2, 79)))
        k = self.find(starts)
        b = self.take(starts[k], starts[k + 1] - starts[k], low(k) + 1 if k else 0)
        self.surprise = surprises[k]
        return wrap((least(k) + (b >> 1)) * (-1 if b & 1 else 1))

    def list(self, following):
        numbers, expected = [], 32
        for i in range(self.count()):
            e = self.error(expected)
            gap = 2 * e if e >= 0 else -2 * e - 1
            numbers.append(following + gap)
            following = numbers[-1] + 1
            expected += div(size(gap) - 24 - expected, 2 if i < 2 else 4)
        return numbers

    def change(self, context):
        return self.nonzero_change(context) if self.flag(("word", context)) else 0

    def nonzero_change(self, context):
        known = self.known[context]
        e = self.error(known - 16 if known else 48)
        change = wrap(e + 1 if e >= 0 else e)
        self.known[context] = div(known + size(abs(change)), 2) if known else size(abs(change))
        return change

    def run(self, other, name, length, context, items=()):
        """`items` has the end of each list's items, by their start."""
        if name in other and not self.flag(("run", name)):
            return other[name]
        words, at = list(other.get(name, [0] * length)), 0
        while at < length:
            own = (context + at) % 128
            if at in items:
                for place in self.list(at):
                    words[place] = wrap(words[place] + self.nonzero_change(own))
                at = items[at]
            else:
                words[at] = wrap(words[at] + self.change(own))
                at += 1
        return words

    def details(self, other, slot_words, slot_items):
        """Details are the words by slot, and the head."""
        found = {"head": self.run(other, "head", 13 if max(slot_words) >= 16 + 32 else 12, 0)}
        builtin, low, high = ((found["head"] + [0])[at] % 2**32 for at in (2, 3, 12))
        for slot in range(16 + 64):
            if (builtin | low << 16 | high << 48) >> slot & 1:
                found[slot] = self.run(other, slot, slot_words[slot], 12 + 13 * slot, slot_items.get(slot, ()))
        return found

    def triple(self, biases, which, hint, predicted):
        expected, most, values = biases[which] + hint, 0, []
        for i, guess in enumerate(predicted):
            e = self.error(div(expected + 2 * size(most), 3) - 8 if i else expected)
            most = max(most, abs(e))
            values.append(wrap(guess + e))
        biases[which] += div(size(most) - 16 - expected, 4)
        return values, size(most)

    def exact(self, old, age):
        if old and not self.flag("moved", (16000, 2)):
            return old
        known = old is not None
        old, age, biases = old or Exact([0] * 3, [0] * 3, 3, [0] * 3, [0] * 3), age * known, self.biases[known]
        velocity, push = self.triple(biases, 0, 0, old.velocity)
        spin, twist = self.triple(biases, 1, known * push, old.spin)
        ahead = [p + div((a + b) * age, 131072) for p, a, b in zip(old.position, old.velocity, velocity)]
        position, _ = self.triple(biases, 2, known * push, ahead)
        t = turned(old, spin, age)
        dropped = self.plain(2) if self.flag("other", (-24000, 6)) else max(range(4), key=lambda i: abs(t[i]))
        others = [-part if t[dropped] < 0 else part for i, part in enumerate(t) if i != dropped]
        return Exact(position, self.triple(biases, 3, known * twist, others)[0], dropped, velocity, spin)


Exact = collections.namedtuple("Exact", "position rotation dropped velocity spin")


def turned(old, spin, age):
    q = [held(part, 32768) for part in old.rotation]
    q.insert(old.dropped, math.floor(math.sqrt(max(32768**2 - sum(part**2 for part in q), 0)) + 0.5))
    h = [held(div((a + b) * age, 16384), 196608) for a, b in zip(old.spin, spin)]
    square, c, s = sum(part * part // 65536 for part in h), 65536, 65536
    for n in 8, 6, 4, 2:
        c = 65536 - div(c * square, 65536 * n * (n - 1))
        s = 65536 - div(s * square, 65536 * n * (n + 1))
    v = [div(part * s, 65536) for part in h]
    product = [c * q[i] + v[i] * q[3] + v[i - 2] * q[(i + 2) % 3] - v[i - 1] * q[(i + 1) % 3] for i in range(3)]
    return [div(part, 65536) for part in [*product, c * q[3] - sum(a * b for a, b in zip(v, q))]]
