"""Writes the frames of docs/wire/session.md's "A client's packets", for input that has no buttons."""

from streams import learned, odds


class Writer:
    """The mirror of the range decoder, in numbers of any size."""

    def __init__(self):
        self.low, self.range, self.size, self.flags = 0, 2**64 - 1, 8, {}

    def put(self, start, width, value=0, n=0):
        unit = self.range >> 16
        self.range = unit * width >> n
        self.low += unit * start + self.range * value
        while self.range < 2**56:
            self.low, self.range, self.size = self.low << 8, self.range << 8, self.size + 1

    def plain(self, value, n):
        self.put(0, 65536, value % 2**n, n)

    def wide(self, value, order):
        above = (value >> order) + 1
        n = above.bit_length() - 1
        for bit in [1] * n + [0]:
            self.plain(bit, 1)
        self.plain(above, n)
        self.plain(value, order)

    def near(self, value, expected, order):
        self.wide(2 * (value - expected) if value >= expected else 2 * (expected - value) - 1, order)

    def flag(self, name, first, value):
        model = self.flags.get(name, first)
        false = 32768 - model[0]
        self.put(false * value, 65536 - false if value else false)
        self.flags[name] = learned(model, value)


def held_frames(first_tick, count, words):
    """That many frames with the same words, and a sight of zeros."""
    out = Writer()
    out.wide(count - 1, 3)
    out.plain(first_tick, 16)
    out.plain(0, 1)
    for word in words:
        out.flag("set", odds(75, 4), word != 0)
        if word:
            out.near(word, 0, 7)
    out.wide(0, 4)
    out.near(0, 5 * 1024, 13)
    for order in 9, 2, 1:
        out.wide(0, order)
    for _ in range(count - 1):
        out.flag("words", odds(15, 4), False)
        out.flag("sight", odds(6, 12), False)
    return out.low.to_bytes(out.size, "big")
