"""docs/wire/coding.md, up to its section on exact motion."""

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


def odds(percent, seen):
    return 640 * percent - 32000, seen


def learned(model, value):
    lean, seen = model[0], min(model[1] + 1, 60)
    return lean + ((32704 if value else -32704) - lean >> (seen + 3).bit_length() - 1), seen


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
        self.sleeper_sizes = [16, 8, 16, 72, 72, 72]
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

    def wide(self, order):
        return self.count() << order | self.plain(order)

    def among(self, name, candidates, first=(0, 0)):
        """None if it isn't one of them. `first` is the model of the first."""
        for i, each in enumerate(candidates):
            if each not in candidates[:i] and self.flag((name, i), (0, 0) if i else first):
                return each
        return None

    def flag(self, name, first=(0, 0)):
        model = self.flags.get(name, first)
        starts = [0, 32768 - model[0], 65536]
        value = self.find(starts)
        self.take(starts[value], starts[value + 1] - starts[value], 0)
        self.flags[name] = learned(model, value)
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
        head = [0] * 13
        differs = not other or self.flag("head", odds(8, 4))
        for at in [1, 2, 3, 11] + [12] * (max(slot_words) >= 16 + 32):
            head[at] = wrap(other.get("head", head)[at] + (self.change(at) if differs else 0))
        found = {"head": head}
        builtin, low, high = (head[at] % 2**32 for at in (2, 3, 12))
        for slot in range(16 + 64):
            if (builtin | low << 16 | high << 48) >> slot & 1:
                found[slot] = self.run(other, slot, slot_words[slot], 12 + 13 * slot, slot_items.get(slot, ()))
        return found

    def sleeper(self):
        words = []
        for i, expected in enumerate(self.sleeper_sizes):
            words.append(self.error(expected))
            self.sleeper_sizes[i] += div(self.surprise, 4)
        return words + [self.plain(2) if self.flag("sleeper part", odds(2, 12)) else 0]

    def state(self, other, head):
        """Fills in word 0 of a chunk's head, and its words 4 to 10."""
        old = head[0] = other["head"][0] if other else 2
        if self.flag("state"):
            head[0] = (2 if old == 4 else 4) if self.flag("toggled", odds(90, 4)) else self.plain(3)
        if head[0] & 3 == 2:
            return
        is_alike = head[0] & 3 == old & 3
        head[4:11] = other["head"][4:11] if is_alike else [0] * 7
        if not is_alike or self.flag("motion"):
            head[4:11] = [wrap(head[at] + self.change(at)) for at in range(4, 11)] if head[0] & 3 else self.sleeper()
