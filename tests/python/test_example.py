"""examples/python plays its match, and declares its structs as the headers do. usage: test_example.py LIBRARY_FOLDER"""

import ctypes
import pathlib
import re
import subprocess
import sys
import unittest

import retick

ROOT = pathlib.Path(__file__).resolve().parents[2]
FOLDER = sys.argv.pop(1)


class Example(unittest.TestCase):
    def test_the_clients_input_moves_the_servers_world_and_the_client_draws_it(self):
        done = subprocess.run([sys.executable, "-B", ROOT / "examples/python/main.py", FOLDER], capture_output=True,
                              text=True)
        # ctypes only prints an exception that a callback raises.
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, "(?s)server: player 1 joined\n.*server: player 1 sent b'hello from Python'\n")
        self.assertCountEqual(re.findall(r"client: (\w+) appears", done.stdout), ["Floor", "Crate", "Ball"])
        self.assertRegex(done.stdout, r"pushed for (1\.[5-9]|2\.0) s")
        places = re.findall(r"(\w+): x = (\S+) on the server, drawn at (\S+)", done.stdout)
        self.assertEqual([name for name, _, _ in places], ["Ball", "Crate"])
        for _, simulated, drawn in places:
            self.assertGreater(float(simulated), 3)
            self.assertAlmostEqual(float(drawn), float(simulated), delta=0.3)

    def test_its_structs_and_constants_are_those_of_the_headers(self):
        checks = []
        for name, value in vars(retick).items():
            if isinstance(value, int):
                checks.append(f"RTK_{name} == {value}")
            elif isinstance(value, type) and ctypes.Structure in value.__bases__:
                struct = "rtk" + re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
                checks.append(f"sizeof({struct}) {'>=' if name.endswith('Def') else '=='} {ctypes.sizeof(value)}")
                for field in {field for field, _ in value._fields_} - {"rest"}:
                    checks.append(f"offsetof({struct}, {field}) == {getattr(value, field).offset}")
                    checks.append(f"sizeof((({struct} *)0)->{field}) == {getattr(value, field).size}")
        self.assertIn("offsetof(rtk_peer_def, size) == 0", checks)
        source = "#include <retick/retick.h>\n#include <retick/udp.h>\n"
        source += "".join(f'_Static_assert({check}, "{check}");\n' for check in checks)
        subprocess.run(["cc", "-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-"], input=source, text=True,
                       check=True)


if __name__ == "__main__":
    unittest.main()
