"""The lists catch each kind of break, and pass one only with its upgrade step.

It edits small headers, and the real definitions."""

import pathlib
import subprocess
import tempfile
import unittest

import c_interface
import lists
import lua_interface
import upgrades

HEADER = """#include <stdint.h>
#define RTK_STEP 0.5F
typedef uint64_t rtk_handle;
typedef enum rtk_kind { RTK_FIRST, RTK_SECOND } rtk_kind;
typedef struct rtk_point { float x, y; } rtk_point;
typedef struct rtk_pair { char first; int32_t second; } rtk_pair;
typedef struct rtk_note { uint32_t kind; uint32_t reserved[2]; } rtk_note;
typedef struct rtk_small_def { uint32_t size; void *user; bool last; } rtk_small_def;
typedef struct rtk_large_def { uint32_t size; uint32_t low, high; } rtk_large_def;
extern "C" void rtk_kept(rtk_handle handle);
extern "C" void rtk_dropped(void);
"""
DEFINITIONS = (lists.ROOT / "adapters/lua/retick.d.lua").read_text()


def edited(text, edits):
    for old, new in edits:
        assert old in text, old
        text = text.replace(old, new)
    return text


class Breaks(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def c_facts(self, *edits):
        (self.folder / "retick").mkdir(exist_ok=True)
        (self.folder / "retick/small.h").write_text(edited(HEADER, edits))
        return c_interface.declared_facts(self.folder)

    def test_each_break_of_a_header_is_named(self):
        breaks = {
            ("rtk_dropped", "rtk_renamed"): "gone: function rtk_dropped",
            ("rtk_handle handle", "rtk_handle handle, int more"): "changed: function rtk_kept",
            ("uint64_t rtk_handle", "uint32_t rtk_handle"): "changed: type rtk_handle",
            ("RTK_FIRST,", "RTK_FIRST, RTK_BETWEEN,"): "changed: constant RTK_SECOND",
            ("0.5F", "0.25F"): "changed: constant RTK_STEP",
            ("float x, y;", "float x, y, z;"): "changed: struct rtk_point: 8 bytes",
            ("low, high", "high, low"): "changed: struct rtk_large_def.low",
            ("uint32_t kind", "int32_t kind"): "changed: struct rtk_note.kind",
            ("char first;", "char first, extra;"): "reserved room: struct rtk_pair.extra",
            ("bool last;", "bool last, extra;"): "reserved room: struct rtk_small_def.extra",
        }
        faults = "\n".join(lists.broken(self.c_facts(), self.c_facts(*breaks)).values())
        for fault in breaks.values():
            self.assertIn(fault, faults)

    def test_a_header_may_grow(self):
        before = self.c_facts()
        after = self.c_facts(("RTK_SECOND", "RTK_SECOND, RTK_THIRD"), ("reserved[2]", "extra, reserved[1]"),
                             ("bool last;", "bool last; double extra;"), ("rtk_handle handle", "rtk_handle renamed"),
                             ("void rtk_dropped(void);", "void rtk_dropped(void); void rtk_added(void);"))
        self.assertEqual(lists.broken(before, after), {})
        self.assertIn("changed: struct rtk_small_def: at least 32", "\n".join(lists.broken(after, before).values()))

    def test_a_hidden_function_and_a_leaked_one_are_named(self):
        library = self.folder / "libsmall.so"
        subprocess.run(["clang", "-shared", "-Wl,-soname,libsmall.so.0", "-x", "c", "-", "-o", library], check=True,
                       input=b"void rtk_kept(void) {} void leaked(void) {}")
        exported = c_interface.exported_facts([library])
        self.assertIn("libsmall.so.0 exports rtk_kept", exported)
        self.assertEqual(lists.unmatched_exports({"function rtk_kept: ", "function rtk_dropped: "}, exported),
                         ["leaked is exported, but not declared", "rtk_dropped is declared, but not exported"])

    def test_each_break_of_the_lua_definitions_is_named(self):
        def facts(*edits):
            definitions = lua_interface.Definitions(edited(DEFINITIONS, edits))
            return definitions.script_facts() | definitions.scene_facts()

        for edit, fault in {
            ("function tick()", "function ticks()"): "function tick",
            ("on_rpc = nil", "on_call = nil"): "hook on_rpc",
            ("run?: boolean", "sprint?: boolean"): "function Entity:move argument 3.run",
            ('|"snap"', ""): 'function Entity:set_view argument 1 = "snap"',
            ("@field fraction", "@field share"): "function cast result 1.fraction",
            ("@field mass", "@field weight"): "scene.toml entity.mass",
        }.items():
            self.assertIn(f"gone: {fault}", lists.broken(facts(), facts(edit)).values())

    def test_a_list_takes_what_is_new(self):
        (self.folder / "flags.txt").write_text("retick --old\n")
        grown = {"flags": {"retick --old", "retick --new"}}
        self.assertIn("flags.txt: new: retick --new", lists.reconcile(self.folder, grown, "", writes=False))
        self.assertEqual(lists.reconcile(self.folder, grown, "", writes=True), [])
        self.assertEqual(lists.reconcile(self.folder, grown, "", writes=False), [])

    def test_a_name_goes_only_with_an_upgrade_step_of_this_release(self):
        path = self.folder / "flags.txt"
        path.write_text("retick --old\n")
        renamed = {"flags": {"retick --new"}}
        step = "### Upgrading\n- `--old N` is now `--new N`.\n"
        for changelog in ("", f"## 2.0\n## 1.0\n{step}", "## 2.0\n### Upgrading\n### Hosting\n`--old`\n",
                          "## 2.0\n### Upgrading\n- `--older` and `--old-style` are gone, unlike --old.\n"):
            for facts, writes in ((renamed, False), (renamed, True), ({}, True)):
                self.assertIn("flags.txt: gone: retick --old; no upgrade step names `--old`",
                              lists.reconcile(self.folder, facts, upgrades.steps_of(changelog, "2.0"), writes))
        self.assertEqual(path.read_text(), "retick --old\n")

        steps = upgrades.steps_of(f"## 2.0\n{step}## 1.0\n", "2.0")
        self.assertIn("flags.txt: gone: retick --old", lists.reconcile(self.folder, renamed, steps, writes=False))
        self.assertEqual(lists.reconcile(self.folder, renamed, steps, writes=True), [])
        self.assertEqual(path.read_text(), "retick --new\n")

    def test_no_upgrade_step_lets_a_key_of_a_stored_file_go(self):
        for fact in ("project.toml network.port", "scene.toml entity.mass"):
            (self.folder / "keys.txt").write_text(f"{fact}\n")
            self.assertIn(f"keys.txt: gone: {fact}; stored files must always open",
                          lists.reconcile(self.folder, {"keys": set()}, f"`{fact}`", writes=True))

    def test_a_step_must_name_what_users_call_the_fact(self):
        for fact, subject in {
            "function rtk_spawn: rtk_result (rtk_world *)": "rtk_spawn",
            "struct rtk_hit.point: rtk_vec3, from 28 to 40": "rtk_hit",
            "libretick_core.so.0 exports rtk_spawn": "rtk_spawn",
            "function Entity:move argument 3.run": "move",
            "function quat.slerp result 1": "quat.slerp",
            "hook on_rpc argument 1": "on_rpc",
            "retick sim --seed VALUE": "--seed",
            "--monitor GET /api/state": "/api/state",
            "metric retick_clients: gauge": "retick_clients",
            "report.clients.rtt_ms": "rtt_ms",
            "Client.rpcBytes argument 1": "rpcBytes",
        }.items():
            self.assertEqual(upgrades.subject_of(fact), subject)


if __name__ == "__main__":
    unittest.main()
