"""Getting back to Python: transpile --pretty and suggest --diff."""

import io
import subprocess
import textwrap
import tokenize
from collections import Counter
from pathlib import Path

from support import CPYTHON, CliTest, needs_cpython, needs_sandbox

# Prints, for two folders, the files whose trees or comments differ.
COMPARE = """
import ast, pathlib, sys, tokenize
def read(path):
    with tokenize.open(path) as file:
        comments = [t.string.rstrip() for t in tokenize.generate_tokens(file.readline) if t.type == tokenize.COMMENT]
    return ast.dump(ast.parse(path.read_bytes())), sorted(comments)
before, after = map(pathlib.Path, sys.argv[1:])
print(*(path.name for path in sorted(before.glob("*.py")) if read(path) != read(after / path.name)))
"""


class PrettyTest(CliTest):
    def pretty(self, source):
        return self.eml("transpile", "--pretty", "-", stdin=source).stdout

    def assert_pretty(self, source, expected):
        self.assertEqual(self.pretty(textwrap.dedent(source)), textwrap.dedent(expected))

    def test_it_keeps_comments_blank_lines_and_the_spelling_of_literals(self):
        self.assert_pretty(
            r'''
            # Patterns.
            r'\d+' => digits  # raw



            class Limits:

                """One
                two."""
                0xFF_FF, 1_000, 1e3, b'\x00' => a, b, c, d
            (a * b) + c => e
            (a + b)^0
            (a, b)^0('')
            '''[1:],
            r'''
            # Patterns.
            digits = r'\d+'  # raw



            class Limits:

                """One
                two."""
                a, b, c, d = 0xFF_FF, 1_000, 1e3, b'\x00'
            e = (a * b) + c
            print(a + b)
            print((a, b), end='')
            '''[1:],
        )

    def test_notation_inside_strings_becomes_python(self):
        for source, expected in [
            ("f'{x^2:>{w xor 1}} {(c ? 1 : 2)} {x!r}'", "f'{x**2:>{w ^ 1}} {(1 if c else 2)} {x!r}'"),
            ("rf'\\d{Σ(i², i ∈ [1:3])}' 'b'", "rf'\\d{sum(i**2 for i in range(1, 4))}' 'b'"),
            ("f'{x^2=}'", 'f"x^2={x**2!r}"'),
            ("f'{f\"{r₁ ≤ 2}\"}'", "f'{f\"{r1 <= 2}\"}'"),
            ("'one\ntwo'", '"one\\ntwo"'),
            ("f'''{'one\ntwo'}'''", "f'''{'one\\ntwo'}'''"),
            ("1 => list\nf'{list}'", "lst = 1\nf'{lst}'"),
            ("t'{a+b} {a^2}'", "t'{a+b} {a**2}'"),
        ]:
            with self.subTest(source):
                self.assertEqual(self.pretty(source + "\n"), expected + "\n")

    def test_long_lines_are_wrapped(self):
        self.assert_pretty(
            """\
            send(first_argument_of_it, second_argument_of_it, third_argument, fourth=4) => reply
            if the_first_condition_holds and the_second_condition_holds and the_third_one_holds:
                "a rather long sentence about %s and about %s" % (the_first_thing, the_second) => s
            frozenset([1000000000000000001, 1000000000000000002, 1000000000000000003, 4]) => numbers
            {'a': 1,} => table
            assert len(results) >= 1, "there should be at least one result, as the input was not empty"
            """,
            """\
            reply = send(first_argument_of_it, second_argument_of_it, third_argument,
                         fourth=4)
            if (the_first_condition_holds and
                the_second_condition_holds and
                the_third_one_holds):
                s = "a rather long sentence about %s and about %s" % (
                    the_first_thing, the_second
                )
            numbers = frozenset([1000000000000000001, 1000000000000000002,
                                 1000000000000000003, 4])
            table = {
                'a': 1,
            }
            assert len(results) >= 1, (
                "there should be at least one result, as the input was not empty"
            )
            """,
        )

    def test_a_comment_after_an_operator_survives(self):
        python = self.pretty("(a +  # one\n b  # two\n) => c\nf(a and  # three\n  b)\n")
        tokens = tokenize.generate_tokens(io.StringIO(python).readline)
        self.assertEqual([t.string for t in tokens if t.type == tokenize.COMMENT], ["# one", "# two", "# three"])

    @needs_cpython
    def test_the_top_of_cpythons_library_comes_back(self):
        ask = [CPYTHON, "-c", "import os; print(os.path.dirname(os.__file__))"]
        library = Path(subprocess.run(ask, capture_output=True, text=True, check=True).stdout.strip())
        for path in library.glob("*.py"):
            self.write(f"before/{path.name}", path.read_bytes())
        self.eml("compress", "before", "--out", "eml")
        self.eml("transpile", "--pretty", "eml", "--out", "after")
        compare = [CPYTHON, "-c", COMPARE, "before", "after"]
        self.assertEqual(subprocess.run(compare, cwd=self.folder, capture_output=True, check=True).stdout, b"\n")
        kept = total = 0
        for path in library.glob("*.py"):
            lines = Counter(path.read_bytes().splitlines())
            kept += (lines & Counter((self.folder / "after" / path.name).read_bytes().splitlines())).total()
            total += lines.total()
        self.assertGreaterEqual(kept / total, 0.92)
        # Side by side, each file would also load all those that it imports.
        for path in (self.folder / "eml").iterdir():
            self.write(f"apart/{path.stem}/main.eml", path.read_bytes())
        self.assertNotRegex(self.eml("check", "apart").stderr, "new local|always assigns|is a power")

    @needs_sandbox
    def test_suggest_shows_a_patch(self):
        self.write("a.py", "import sys\ntotal = 0\nfor i in range(1, 5):\n    total += i\nprint(total)\n")
        self.assertEqual(
            self.eml("suggest", "--diff", "a.py").stdout,
            "--- a.py\n+++ a.py\n@@ -1,5 +1,3 @@\n import sys\n-total = 0\n-for i in range(1, 5):\n-    total += i\n"
            "-print(total)\n+Σ(i, i in [1:4]) => total\n+total^0\n",
        )
        self.assertEqual(self.eml("suggest", "--diff", self.write("b.py", "import sys\n")).stdout, "")
