"""`transpile --target cpp`: what is translated compiles without a warning, and prints what CPython does."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from support import CPYTHON, ROOT, CliTest, needs_cpython

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))
CORPUS = ROOT.parent / "shared/conformance/corpus"
# One program in this many is taken from the corpus. With 1, all are.
STRIDE = int(os.environ.get("EML_CPP_STRIDE", "60"))

OVERFLOW = "OverflowError: int does not fit in 64 bits"

needs_compiler = unittest.skipUnless(shutil.which("g++"), "needs g++")


class CppTest(CliTest):
    def translate(self, source):
        return self.eml("transpile", self.write("a.py", source), "--target", "cpp").stdout

    def build(self, path, *flags):
        done = self.eml("transpile", path, "--target", "cpp", "--out", "a.cpp")
        self.assertEqual(done.stdout, "wrote a.cpp\n")
        self.compile(*flags)

    def compile(self, *flags):
        command = ["g++", "-std=c++20", "-Wall", "-Werror", *flags, "a.cpp", "-o", "a"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def execute(self):
        return subprocess.run([self.folder / "a"], capture_output=True, encoding="utf-8", timeout=120, check=False)

    def assert_prints_its_output(self, path):
        done = self.execute()
        expected = path.with_suffix(".out").read_text("utf-8")
        self.assertEqual((done.stdout, done.stderr, done.returncode), (expected, "", 0))

    @needs_compiler
    def test_helpers_compile_as_headers(self):
        self.write("a.cpp", f'#include "{ROOT}/embedded/cpp/formats.h"\n')
        self.compile("-fsyntax-only", "-Wextra", "-Wpedantic")

    @needs_compiler
    def test_programs(self):
        for path in PROGRAMS:
            with self.subTest(path.name):
                self.build(path)
                self.assert_prints_its_output(path)

    @needs_cpython
    def test_expected_outputs_are_cpythons(self):
        for path in PROGRAMS:
            with self.subTest(path.name):
                done = subprocess.run([CPYTHON, "-I", "-Xutf8", path], capture_output=True, check=True)
                self.assertEqual(done.stdout, path.with_suffix(".out").read_bytes())

    @needs_compiler
    def test_benchmarks_when_optimised(self):
        for name in ["nbody", "binary_trees"]:
            with self.subTest(name):
                path = ROOT / f"bench/general/{name}.eml"
                self.build(path, "-O2")
                self.assert_prints_its_output(path)

    @needs_compiler
    @unittest.skipUnless(CORPUS.is_dir(), "needs the conformance corpus")
    def test_corpus(self):
        compiled = 0
        paths = sorted(CORPUS.glob("*.eml"))[::STRIDE]
        for path in paths:
            with self.subTest(path.name):
                with self.start("transpile", path, "--target", "cpp") as process:
                    code, complaint = process.communicate()
                if process.returncode:
                    self.assertIn("E_CPP_UNSUPPORTED", complaint)
                    continue
                self.write("a.cpp", code.encode())
                self.compile()
                compiled += 1
                done = self.execute()
                if done.stderr == OVERFLOW + "\n":
                    self.assertTrue(path.with_suffix(".out").read_text("utf-8").startswith(done.stdout))
                else:
                    self.assert_prints_its_output(path)
        self.assertGreater(compiled, len(paths) // 2)

    @needs_compiler
    def test_errors_stop_the_program(self):
        # What Python would go on from must not reach a handler.
        guarded = "try:\n    print(1)\n    print(f(1))\nexcept Exception:\n    print('caught')\n"
        for source, message in [
            ("def f(n):\n    while True:\n        n *= 3\n" + guarded, OVERFLOW),
            ("def f(n):\n    return n and f(n + 1)\n" + guarded, "RecursionError: maximum recursion depth exceeded"),
            ("print(1)\nprint(1 % 0)\n", "ZeroDivisionError: division by zero"),
        ]:
            with self.subTest(message):
                self.build(self.write("a.py", source))
                done = self.execute()
                self.assertEqual((done.stdout, done.stderr, done.returncode), ("1\n", message + "\n", 1))

    def test_keeps_names_and_comments(self):
        code = self.translate('''
            # Above.
            def area(radius: float) -> float:
                """Of a circle."""
                squared = radius * radius  # Beside.
                return 3.14 * squared
        ''')
        self.assertIn(
            "// Above.\ndouble area(double radius) {\n  // Of a circle.\n"
            "  double squared = radius * radius;  // Beside.\n  return 3.14 * squared;\n}\n",
            code,
        )
        self.assertLess(code.index("double area("), code.index("int main("))
        for unused in ["Str", "List", "Int", "<vector>"]:
            self.assertNotIn(unused, code)

    def test_translates_a_folder(self):
        self.write("in/a.eml", "Σ(i^2, i in [1:10])^0\n")
        self.eml("transpile", "in", "--target", "cpp", "--out", "out")
        self.assertIn("py::range(1, 11)", self.read("out/a.cpp"))

    def test_refusals(self):
        for source, line, reason in [
            ("x = 1\nfor i in range(2):\n    print(x)\n    x = 'a'\n", 4, "'x' would be both int and str"),
            ("x = 1\nprint(2 ** 64)\n", 2, "does not fit in 64 bits"),
            ("import os\n", 1, "'os' has no translation"),
            ("s = {1, 2}\nprint(s)\n", 2, "the order of a set"),
            ("x = []\nx.append(x)\n", 2, "nested without end"),
            ("def f(x):\n    return f((x, x))\nf(1)\n", 2, "ever new types"),
            ("def f(x):\n    if x:\n        return 1\nprint(f(0))\n", 1, "both int and None"),
            ("print(f())\ndef f():\n    return 1\n", 1, "before it is defined"),
            ("def f(x=[]):\n    pass\n", 1, "a default must be a literal"),
            ("def f():\n    yield 1\n", 2, "generator"),
            ("x = 'é'\nprint(x.upper())\n", 2, "Unicode's tables"),
            ("x = 1000\nprint(x is x)\n", 2, "one object"),
            ("class A:\n    pass\nprint(A())\n", 3, "address"),
            ("print(1 + 'a')\n", 1, "between int and str"),
            ("print(missing)\n", 1, "'missing' is not defined"),
            ("try:\n    1 / 0\nexcept Exception as e:\n    pass\nprint(e)\n", 5, "is deleted"),
        ]:
            with self.subTest(reason):
                done = self.eml("transpile", self.write("a.py", source), "--target", "cpp", "--out", "a.cpp", status=1)
                self.assertRegex(done.stderr, rf"^transpile to C\+\+ failed: a\.py:{line}:\d+: error E_CPP_UNSUP")
                self.assertIn(reason, done.stderr)
                self.assertEqual((done.stdout, self.files()), ("", ["a.py"]))
