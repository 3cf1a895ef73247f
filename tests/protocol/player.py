"""A client that follows docs/wire/session.md and docs/wire/snapshots.md, and keeps all that it decodes."""

import collections
import struct

from exact import Motions, is_still
from inputs import held_frames
from layouts import Reader, read_mesh, read_scene, read_spawn, read_welcome, text
from poses import Poses
from streams import Stream, odds
from test_independent_client import FIRST_COUNTER, STREAM, Client, nearest, varint

HELLO, WELCOME, SCENE_PART, SCENE, REPLICATION, RPC, EFFECTS, RPC_PART = 1, 2, 3, 4, 5, 6, 7, 12
PREDICTS, ADOPTS, HAS_PHYSICS = 1, 2, 4


class Player(Client):
    def __init__(self, port, game_id, flags, claims=b""):
        super().__init__(port, game_id)
        self.flags, self.read = flags, 0
        self.skipped_stamps = self.stalls = 0
        self.terms = self.scene = self.epoch = None
        self.parts, self.meshes, self.effects, self.accepted = b"", set(), [], set()
        self.entries = collections.defaultdict(dict)  # By ordinal and tick: the pose and the details.
        self.sets, self.delays, self.fragments_by_tick = {}, {}, collections.defaultdict(dict)
        self.spawns, self.despawns, self.used = {}, [], collections.Counter()
        self.rpcs, self.unfinished = [], collections.defaultdict(bytes)
        self.send(STREAM, FIRST_COUNTER.to_bytes(3, "little") + text(bytes([HELLO, flags]) + claims))

    def entry_at(self, ordinal, tick):
        ticks = [each for each in self.entries[ordinal] if each <= tick]
        return self.entries[ordinal][max(ticks)] if ticks else None

    def take_entries(self, stream, tick, ages, ordinals, depths):
        baselines = [[self.entry_at(each, tick - age) for age in ages[:depth]] for each, depth in zip(ordinals, depths)]
        poses = Poses(stream, self.terms, ages, self.used).decode([[pose for pose, _ in own] for own in baselines])
        changed, fresh = stream.list(0), {}
        for place, (ordinal, pose, own) in enumerate(zip(ordinals, poses, baselines)):
            details = own[0][1] if own else fresh
            if place in changed or not own:
                other, details = details, stream.details(details, self.terms.slot_words, self.terms.slot_items)
                stream.state(other, details["head"])
            fresh = fresh if own else details
            self.entries[ordinal][tick] = pose, details

    def has_moved(self, ordinal, ticks):
        newer, older = (self.entry_at(ordinal, tick) for tick in ticks)
        return older and newer[0] != older[0]

    def take_chunk(self, tick, data):
        stream, ages, expected = Stream(data), [], []
        first, length = stream.count(), stream.count()
        while len(ages) < 3 and (older := stream.count()):
            ages.append(older + sum(ages[-1:]))
        if len(ages) > 1 and stream.plain(1):
            ours = [each for each in sorted(self.entries) if first <= each < (first + length if length else 2**20)]
            expected = [each for each in ours if self.has_moved(each, [tick - age for age in ages[:2]])]
        missing = stream.list(0) if expected else []
        ordinals = [each for place, each in enumerate(expected) if place not in missing]
        for other in stream.list(first):
            for each in expected:
                other += each <= other
            ordinals.append(other)
        depths = [len(ages)] * len(ordinals)
        for place in stream.list(0):
            depths[place] = stream.number("depth")
        self.used["baselines", len(ages)] += 1
        self.take_entries(stream, tick, ages, sorted(ordinals), depths)

    def take_set(self, tick, data):
        stream, members, last, details = Stream(data), {}, -1, {}
        age, delay, memos = stream.count(), 0, {}
        motions = Motions(stream, min(65536 * age // self.terms.tick_rate, 262144))
        left = list(self.sets[tick - age].items()) if age else []
        while (is_new := stream.flag("new", (-16000, 2))) or left:
            if is_new:
                last, old, old_delay, old_flags = last + 1 + stream.wide(3), None, 1025, 0
            elif stream.flag("stays", (16000, 2)):
                last, (old, details) = left.pop(0)
                old_delay, old_flags = self.delays[tick - age, last], details["head"][0]
            else:
                del left[0]
                continue
            motion = motions.take(old)

            memo = memos.get(old_delay % 31)
            known = memo is not None and memo[0] == old_delay
            likely = [memo[1] if known else min(old_delay, 1024), delay, 0, 1024]
            delay = stream.among(("delay", known), likely, odds(80, 4) if known else (0, 0))
            delay = self.delays[tick, last] = stream.plain(10) if delay is None else delay
            memos[old_delay % 31] = old_delay, delay

            details = stream.details(details, self.terms.slot_words, self.terms.slot_items)
            context = 0 if not is_still(motion) else 1 if old_flags else 2
            likely = [0, old_flags if old_flags & 4 else old_flags + 8 * age, 4, old_flags]
            flags = stream.among(("flags", context), likely, odds(4 if context else 92, 4))
            details["head"][0] = stream.wide(6) if flags is None else flags
            members[last] = motion, details
        self.used["set", age > 0] += 1
        self.sets[tick] = members

    def take_snapshot(self, data):
        flags = data.fixed("B")
        if flags & 7 != self.epoch:
            return False
        data.take(2 * (flags >> 4 & 1) + 2 * (flags >> 5 & 1))
        rare = data.fixed("B") if flags & 64 else 0
        data.take(4 * (rare & 1))
        if rare & 2:
            self.skipped_stamps, self.stalls = divmod(data.var(), 4)
            _ = data.fixed("B"), data.var()
        if rare & 4:
            data.var()
        data.take(2 * (flags >> 7))
        tick = nearest(data.fixed("H") & 0x7FFF, 15, self.newest)
        self.newest = max(self.newest, tick)
        while data.rest:
            head = data.var()
            item = data.take(head >> 1)
            if not head & 1:
                self.take_chunk(tick, item)
                continue
            pieces = self.fragments_by_tick[tick]
            pieces[item[0]] = item[2:]
            if len(pieces) > item[1]:
                self.take_set(tick, b"".join(pieces[index] for index in sorted(pieces)))
        return True

    def take_replication(self, data):
        kind = data.fixed("B")
        if kind == 0:
            self.meshes.add(read_mesh(data))
            return
        tick = data.var()
        while kind == 1 and data.rest:
            self.despawns.append((data.var(), tick - data.var()))
        if kind == 2:
            _, count = data.var(), data.var()
            spawns = dict(read_spawn(data, self.terms, self.scene, self.meshes) for _ in range(count))
            self.spawns |= {(ordinal, spawn.generation): spawn for ordinal, spawn in spawns.items()}
            self.take_entries(Stream(data.rest), tick, [], list(spawns), [0] * count)
        if kind == 3:
            self.take_chunk(tick, data.rest)
        if kind == 5:
            self.take_set(tick, data.rest)

    def take_rpc_part(self, data):
        number, kind = divmod(data.var(), 4)
        self.unfinished[number] += data.rest
        if kind == 1:
            self.take_message(Reader(self.unfinished.pop(number)))
        if kind == 2:
            del self.unfinished[number]

    def take_message(self, data):
        kind = data.fixed("B")
        if kind == WELCOME:
            self.terms = read_welcome(data, self.flags & ADOPTS)
        elif not self.flags & ADOPTS:
            return
        elif kind == SCENE_PART:
            self.parts += data.rest
        elif kind == SCENE:
            self.scene = read_scene(Reader(self.parts), self.terms)
            self.epoch, self.scene.generation, self.newest = data.fixed("B"), data.var(), data.var()
        elif kind == REPLICATION:
            self.take_replication(data)
        elif kind == RPC_PART:
            self.take_rpc_part(data)
        elif kind == RPC:
            head, name, _ = data.var(), data.text(), data.var()
            self.rpcs.append((head >> 6, head >> 2 & 15, name, data.rest))
        while kind == EFFECTS and data.rest:
            self.effects.append((data.text(), data.var(), data.var(), data.fixed("4f")))

    def hear(self, refuses_payload=False):
        counter, kept, payload = self.receive()
        assert self.reason is None, self.reason
        while (length := Reader(self.stream[self.read :] + bytes(1))).var() in range(1, len(length.rest)):
            message = Reader(self.stream[self.read :]).text()
            self.read += len(text(message))
            self.take_message(Reader(message))
        if (payload is None or not refuses_payload and self.take_snapshot(Reader(payload))) and kept:
            self.accepted.add(counter)

    def ack(self):
        runs, counter = [0], self.expected - 1
        while counter >= max(self.stream_start, self.expected - 32):
            if (counter in self.accepted) != len(runs) % 2:
                runs.append(0)
            runs[-1] += 1
            counter -= 1
        runs = runs if len(runs) % 2 else runs[:-1]
        numbers = [count if i % 2 else count << 1 | (i + 1 < len(runs)) for i, count in enumerate(runs)]
        return struct.pack("<H", self.expected - 1 & 0xFFFF) + varint(0) + b"".join(map(varint, numbers))

    def answer(self, words):
        """Acknowledges, and holds the input's words for the next half second."""
        if not self.scene:
            self.seal(b"\1" + self.ack())
            return
        frames = held_frames(self.newest + 1, self.terms.tick_rate // 2, words)
        self.seal(b"\3" + self.ack() + bytes(2) + varint(self.stalls) + frames)
