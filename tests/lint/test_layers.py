"""The layer check passes what the design allows, and names what it doesn't."""

import unittest

import layers

HEADERS = ["include/retick/ease.h", "include/retick/peer.h", "src/base/hash.h", "src/codec/range.h", "src/link/link.h",
           "src/base/error.h", "src/world/world.h", "adapters/udp/socket.h", "app/project/project.h",
           "src/base/assert.h", "tests/support/test.h"]


def faults(path, included):
    return layers.check({**dict.fromkeys(HEADERS, ""), path: f"/* A file. */\n#include {included}\n"})


class Layers(unittest.TestCase):
    def test_allowed_includes_pass(self):
        for path, included in [
            ("src/world/a.c", '"base/hash.h"'), ("src/predict/a.c", '"codec/range.h"'), ("src/link/a.c", "<sodium.h>"),
            ("src/ease/a.c", '"retick/ease.h"'), ("src/base/a.c", "<math.h>"), ("adapters/udp/a.c", '"socket.h"'),
            ("adapters/udp/a.c", '"base/error.h"'), ("app/a.c", '"base/error.h"'),
            ("app/main/a.c", '"project/project.h"'), ("app/a.c", '"retick/peer.h"'), ("bench/a.c", '"link/link.h"'),
        ]:
            with self.subTest(path=path, included=included):
                self.assertEqual(faults(path, included), [])

    def test_forbidden_includes_are_named_with_their_line(self):
        for path, included in [
            ("src/base/a.c", '"world/world.h"'), ("src/world/a.c", '"codec/range.h"'),
            ("src/predict/a.c", '"../link/link.h"'), ("src/codec/a.c", "<link/link.h>"), ("src/ease/a.c", "<sodium.h>"),
            ("src/ease/a.c", '"retick/peer.h"'), ("src/sim/a.c", '"../../adapters/udp/socket.h"'),
            ("examples/x/a.c", '"base/error.h"'),
            ("adapters/udp/a.c", '"base/assert.h"'), ("adapters/lua/a.c", '"../udp/socket.h"'),
            ("app/a.c", '"../src/base/assert.h"'), ("app/a.c", '"udp/socket.h"'), ("examples/x/a.c", '"world/world.h"'),
            ("include/retick/a.h", '"base/hash.h"'),
        ]:
            with self.subTest(path=path, included=included):
                (fault,) = faults(path, included)
                self.assertTrue(fault.startswith(f"{path}:2: includes {included[1:-1]}, but "), fault)

    def test_only_one_file_writes_a_life(self):
        for write in ["subject->life = LIFE_ABSENT;", "a->b->control = 1;", "subject->born--;", "subject->died += 1;"]:
            with self.subTest(write=write):
                (fault,) = layers.check({"src/predict/a.c": write, "src/world/life.c": write})
                self.assertTrue(fault.startswith("src/predict/a.c:1: writes an entity's "), fault)
        self.assertEqual(layers.check({"src/predict/a.c": "a->life == b->life && a->born <= b->died"}), [])

    def test_a_folder_outside_the_table_fails(self):
        (fault,) = faults("src/extra/a.c", "<math.h>")
        self.assertIn("is in no layer", fault)


if __name__ == "__main__":
    unittest.main()
