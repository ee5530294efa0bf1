"""check: the traps of the notation, --fix, purity, and folders that cannot be read."""

import json
import os
import shutil
import subprocess
import textwrap

from support import EML, CliTest


class FixTest(CliTest):
    def warnings(self, source):
        report = json.loads(self.eml("check", "--json", "-", stdin=textwrap.dedent(source)).stdout)
        return [(each["code"], each["line"]) for each in report["files"][0]["diagnostics"]]

    def test_each_trap_has_a_fix_that_does_what_was_meant(self):
        for source, line, fixed, output in [
            (
                "count^+0\ndef bump():\n    'Adds.'\n    count^+1\n    return count\nbump()\ncount^0\n", 4,
                "count^+0\ndef bump():\n    'Adds.'\n    global count\n    count^+1\n    return count\n"
                "bump()\ncount^0\n",
                "1\n",
            ),
            (
                "int('5') => n\ndef add(k): n^+k\nadd(2)\nn^0\n", 2,
                "int('5') => n\ndef add(k): global n; n^+k\nadd(2)\nn^0\n", "7\n",
            ),
            (
                "def f():\n\tn^+0\n\tdef g():\n\t\tn^+1\n\tg()\n\tn^0\nf()\n", 4,
                "def f():\n\tn^+0\n\tdef g():\n\t\tnonlocal n\n\t\tn^+1\n\tg()\n\tn^0\nf()\n", "1\n",
            ),
            (
                "xs^+[]\ndef log(x):\n    xs^+[x]\nlog(1)\nlog(2)\nxs^0\n", 3,
                "xs^+[]\ndef log(x):\n    global xs\n    xs += [x]\nlog(1)\nlog(2)\nxs^0\n", "[1, 2]\n",
            ),
            ("xs^+[1]\nxs^+[2]\nxs^0\n", 2, "xs^+[1]\nxs += [2]\nxs^0\n", "[1, 2]\n"),
            ("flags^+5\n(flags ^ 2)^0\n", 2, "flags^+5\n(flags xor 2)^0\n", "7\n"),
        ]:
            with self.subTest(source):
                self.assertEqual(self.warnings(source), [("W_OVERLAY_TRAP", line)])
                self.write("a.eml", source)
                self.assertIn("--fix=all", self.eml("check", "--fix", "a.eml").stderr)
                self.assertEqual(self.read("a.eml"), source)
                self.assertIn("ok: a.eml", self.eml("check", "--fix=all", "a.eml").stdout)
                self.assertEqual(self.read("a.eml"), fixed)
                self.assertEqual(self.eml("run", "a.eml").stdout, output)

    def test_ordinary_code_is_no_trap(self):
        for source in [
            "count^+0\ndef f(xs):\n    count^+0\n    for x in xs:\n        count^+1\n    return count\n",
            "n^+0\ndef f():\n    n^+1\n    while n < 9:\n        n^*2\n    return n\n",
            "count^+0\ndef f():\n    global count\n    count^+1\n",
            "name^+'a'\ndef f():\n    name^+'b'\n    return name\n",
            "show^+print\ndef f():\n    show^+print\n",
            "def size(): pass\ndef f():\n    size^+1\n    return size\n",
            "xs^+[1]\nxs^+[]\nxs^+[x * 2 for x in xs]\nxs^+[*xs, 1]\n",
            "x^+5\nx^2 + x² + x ** 2 + x ^ 0.5 => y\n",
        ]:
            with self.subTest(source):
                self.assertEqual(self.warnings(source), [])

    def test_fix_repairs_python_habits_and_keeps_the_files_form(self):
        self.write("p/a.eml", "\ufeffimport b\r\nx = 1 if true else 2  # c\r\nif x\r\n    “a”^0\r\n".encode())
        self.write("p/b.eml", "y = 2\ny ^= 1\ny^+(1 + 2)\n")
        done = self.eml("check", "--fix", "--json", "p")
        self.assertTrue(json.loads(done.stdout)["ok"])
        self.assertEqual(
            (self.folder / "p/a.eml").read_bytes().decode(),
            '\ufeffimport b\r\nTrue ? 1 : 2 => x  # c\r\nif x:\r\n    "a"^0\r\n',
        )
        self.assertEqual(self.read("p/b.eml"), "2 => y\ny xor= 1\ny += (1 + 2)\n")
        self.assertEqual(self.eml("check", "--fix", "p").stderr, "")

    def test_fix_says_why_it_leaves_a_file_in_another_encoding(self):
        source = '# coding: latin-1\nif True\n    print("é")\n'.encode("latin-1")
        done = self.eml("check", "--fix", self.write("a.py", source), status=1)
        self.assertIn("a.py: not fixed, because the file is not UTF-8", done.stderr)
        self.assertEqual((self.folder / "a.py").read_bytes(), source)

    def test_fix_makes_no_guess(self):
        for source, status in [("count^+1\ncuont^0\n", 0), ("0755 => mode\n", 1), ("n^+2\n3^n => x\n", 1)]:
            with self.subTest(source):
                self.eml("check", "--fix", self.write("a.eml", source), status=status)
                self.assertEqual(self.read("a.eml"), source)
        self.assertIn("standard input", self.eml("check", "--fix", "-", status=1).stderr)

    def test_overloads_are_no_duplicates(self):
        overloads = "import typing\n@typing.overload\ndef f(x: int): ...\n@typing.overload\ndef f(x: str): ...\n"
        self.assertEqual(self.warnings(overloads + "def f(x): pass\n"), [])
        self.assertEqual(self.warnings(overloads + "def f(x): pass\ndef f(x): pass\n"), [("W_FN_REDECLARED", 7)])

    def test_purity(self):
        prelude = textwrap.dedent("""\
            import math, random, os.path
            from math import gcd as g
            from heapq import heappush, nsmallest
            def noisy(x): x^0
            class Point:
                def __init__(self, x): x => self.x
            class Loud(Point):
                def __init__(self, x): noisy(x)
            """)
        pure = [
            "return math.sqrt(x) + g(x, 2) + math.pi",
            "return nsmallest(2, x), os.path.join(x, x), sorted(x, key=math.sin), max(x, math.inf)",
            "[[0] * x for _ in x] => grid; 1 => grid[0][0]; return grid",
            "x[:] => ys; ys += [1]; 1 => ys[0]",
            "Point(x) => p; 2 => p.x; return p",
            "lambda y: y => h; return h(x)",
            "[] => heap; heappush(heap, x); return heap",
            "[0], [0] => a, b; b, a => a, b; x => a[0]",
            "x += 1; raise ValueError(x)",
        ]
        impure = [
            "heappush(x, 1)",
            "[] => heap; heappush(heap, x); 1 => heap[0][0]",
            "[[]] => a; a => b; x => b[0]; 1 => a[0][0]",
            "[0], x => a, b; b, a => a, b; 1 => a[0]",
            "return sorted([1], key=x)",
            "return list(map(x, [1]))",
            "random.random()",
            "x => ys; 1 => ys[0]",
            "[x] => ys; 1 => ys[0][0]",
            "[[]] => ys; x => ys[0]; 1 => ys[0][0]",
            "x += [1]",
            "x.append => add; add(1)",
            "return x(1)",
            "return x[0]()",
            "return list(map(noisy, x))",
            "return list(map(print, x))",
            "return next(x)",
            "setattr(x, 'a', 1)",
            "1 => max(x).size",
            "return Loud(x)",
            "x => math; return math.sqrt(1)",
        ]
        for body in pure + impure:
            with self.subTest(body):
                self.write("a.eml", f"{prelude}@cold\ndef f(x):\n    {body}\n")
                self.assertEqual(json.loads(self.eml("cts", "a.eml").stdout)["functions"][-1]["pure"], body in pure)
                self.assertEqual("W_COLD_SIDE_EFFECT" in self.eml("check", "a.eml").stderr, body in impure)

    def test_an_unreadable_folder_is_reported_and_the_rest_is_done(self):
        for name in ("p/a.eml", "p/locked/b.eml", "p/z/c.eml"):
            self.write(name, "1=>x\n")
        # Nothing is unreadable to root, so the command runs as another user, who needs a copy of it within reach.
        user = 65534 if os.geteuid() == 0 else None
        binary = shutil.copy(EML, self.folder)
        for path in [self.folder, *self.folder.rglob("*")]:
            path.chmod(0o777)
        (self.folder / "p/locked").chmod(0)
        self.addCleanup((self.folder / "p/locked").chmod, 0o700)
        for command in ("fmt", "check"):
            done = subprocess.run(
                [binary, command, "p"], cwd=self.folder, user=user, capture_output=True, text=True, timeout=60,
                check=False,
            )
            self.assertEqual((done.returncode, done.stderr), (1, "eml: cannot read p/locked: Permission denied\n"))
            self.assertRegex(done.stdout, r"p/a.eml.*\n.*p/z/c.eml")
        self.assertEqual(self.read("p/z/c.eml"), "1 => x\n")
