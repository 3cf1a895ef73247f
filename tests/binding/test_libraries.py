"""Each call is exported by the library that the reference names for it. usage: test_libraries.py CORE EASE"""

import pathlib
import re
import subprocess
import sys
import unittest

REFERENCE = pathlib.Path(__file__).resolve().parents[2] / "docs/reference/c-reference.md"
LIBRARIES = {"core": sys.argv.pop(1), "ease": sys.argv.pop(1)}


class Libraries(unittest.TestCase):
    def test_the_core_and_ease_export_what_the_reference_says(self):
        for name, path in LIBRARIES.items():
            sections = [text for text in REFERENCE.read_text().split("\n## ") if f">`, in `retick::{name}`" in text]
            documented = set(re.findall(r"^\| `[^`(]*\b(rtk_\w+)\(", "\n".join(sections), re.M))
            symbols = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
            self.assertEqual(documented, set(re.findall(r" T (rtk_\w+)", symbols)), name)


if __name__ == "__main__":
    unittest.main()
