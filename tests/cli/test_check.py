"""check: errors, fixes, warnings, and source as people save it."""

import json
import textwrap

from support import CliTest


class CheckTest(CliTest):
    def findings(self, source, status=0):
        return json.loads(self.eml("check", "--json", "-", stdin=source, status=status).stdout)["files"][0][
            "diagnostics"
        ]

    def test_a_clean_file_gets_one_line_with_its_engine(self):
        self.assertEqual(
            self.eml("check", self.write("a.eml", "# one\n\n1^0\n")).stdout,
            "ok: a.eml (2 EML lines, 1 Python lines), engine: native\n",
        )
        self.assertRegex(
            self.eml("check", self.write("b.eml", "1^0\nimport sqlite3\n")).stdout, "python.*b.eml:2.*sqlite3"
        )

    def test_an_error_shows_its_place_line_caret_and_fix(self):
        self.assertEqual(
            self.eml("check", self.write("a.eml", "'é' => x\ny = x\n"), status=1).stderr,
            textwrap.dedent("""\
            a.eml:2:3: error E_PARSE: '=' compares and never assigns; write `x => y`
              2 | y = x
                |   ^
                fix: x => y
            """),
        )

    def test_every_error_is_reported_once(self):
        source = 'f(1,\n2 => a\nif a\n    007\nelse:\n    1 +\n"open => b\n"shut" => c\nbreak\n'
        self.assertEqual(
            [(found["line"], found["code"]) for found in self.findings(source, 1)],
            [
                (1, "E_PARSE"),
                (3, "E_PARSE"),
                (4, "E_LEX"),
                (6, "E_PARSE"),
                (7, "E_LEX"),
                (9, "E_BREAK_OUTSIDE_LOOP"),
            ],
        )

    def test_habits_get_a_fix(self):
        for wrong, right in [
            ("x = 5", "5 => x"),
            ("a, b = b, a", "b, a => a, b"),
            ("a = b = not c", "not c => a => b"),
            ("x: int = 1", "1 => x: int"),
            ("f(a if c else b)", "f(c ? a : b)"),
            ("a ^ b", "a xor b"),
            ("a ^= b", "a xor= b"),
            ("“hi”^0", '"hi"^0'),
            ("1\u00a0=> x", "1 => x"),
            ("while x", "while x:"),
        ]:
            with self.subTest(wrong):
                [found] = self.findings(wrong, 1)
                fix = found["fix"]
                self.assertEqual(wrong[: fix["column"] - 1] + fix["replacement"] + wrong[fix["endColumn"] - 1 :], right)

    def test_warnings(self):
        for source, text in [
            ("1 => total\ntotl^0", "did you mean 'total'"),
            ("def f(a, b=1): pass\nf()", "missing 'a'"),
            ("def f(a, /, b, *, c, d): pass\nf(1, d=2)", "missing 'b', 'c'"),
            ("def f(a, /): pass\nf(1, a=2)", "no parameter 'a'"),
            ("def f(a): pass\nf(1, 2)", "takes 1 argument"),
            ("def f(a): pass\nf(1, a=2)", "given 'a' twice"),
            ("class C:\n  def __init__(self): pass\nC(k=1)", "no parameter 'k'"),
            ("for i in [1:3]:\n  n^+i\nn^0", "each pass of the loop assigns"),
            ("if input():\n  n^+1\nn^+1", "may have left without a value"),
            ("n^+1\nn^+(1 + 2)", "always a call"),
        ]:
            with self.subTest(source):
                [found] = self.findings(source)
                self.assertIn(text, found["message"])

    def test_no_false_warnings(self):
        for source in [
            "def f(): return later\n1 => later",
            "try: maybe\nexcept NameError: pass",
            "from math import *\nsqrt(2)",
            "def f(a, /, *b, c, **d): pass\nf(1, 2, a=3, c=4)",
            "def f(a): pass\nf(*[1])\nf(**{})\nf^+(1)",
            "def d(f): return print\n@d\ndef f(a): pass\nf()",
            "for i in [1:3]:\n  n^+1\n  n^0",
            "for i in [1:3]:\n  if i:\n    found^+i\n    break\nfound^0",
            "def f(a):\n  if a: n^+1\n  else: return\n  n^+1",
            "class C:\n  @property\n  def v(self): pass\n  @v.setter\n  def v(self, x): pass",
        ]:
            with self.subTest(source):
                self.assertEqual(self.findings(source), [])

    def test_folders_and_missing_files(self):
        self.write("p/a.eml", "1^0\n")
        self.write("p/q/b.eml", "break\n")
        done = self.eml("check", "gone.eml", "p", status=1)
        self.assertIn("ok: p/a.eml", done.stdout)
        self.assertRegex(done.stderr, r"gone.eml.*\np/q/b.eml:1:1: error")

    def test_saved_forms_give_the_same_result(self):
        clean = "if 1:\n    '''a\nb''' => x  # é\n    x^0\n"
        forms = [clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), "\ufeff" + clean, clean.rstrip()]
        for command in ["check", "transpile", "roundtrip", "parse", "cts", "explain", "bugs"]:
            expected = self.eml(command, self.write("é a.eml", clean)).stdout
            for form in forms[:3] if command == "parse" else forms:
                self.assertEqual(
                    self.eml(command, self.write("é a.eml", form.encode())).stdout, expected, (command, form)
                )

    def test_other_encodings_are_named(self):
        for encoding, name in [("utf-16", "UTF-16"), ("utf-16-be", "UTF-16"), ("latin-1", "Latin-1")]:
            for command in ["check", "compress", "fmt"]:
                self.assertIn(
                    name, self.eml(command, self.write("a.eml", "x = 'é'\n".encode(encoding)), status=1).stderr
                )

    def test_other_encodings_are_named_in_pages_and_expectations(self):
        self.write("a.eml", "1^0\n")
        self.write("a.out", "1\n".encode("utf-16"))
        self.write("a.md", self.eml("case", "a.eml").stdout.encode("utf-16"))
        self.assertIn("a.out: the file is UTF-16", self.eml("test", "--dir=.", status=1).stdout)
        self.assertIn("UTF-16", self.eml("case", "--check=a.md", status=1).stderr)

    def test_limits(self):
        def chain(count):
            return "if 0: pass\n" + "elif 0: pass\n" * count

        for within, past in [
            ("+".join("1" * 5000), "+".join("1" * 50000)),
            (chain(3000), chain(30000)),
            ("(" * 200 + "1" + ")" * 200, "(" * 201 + "1" + ")" * 201),
            ("-" * 5000 + "1", "-" * 100000 + "1"),
            ("1" + "^T" * 150, "1" + "^T" * 250),
            ("1" * 4300, "1" * 4301),
            (
                "".join(" " * i + "while 0:\n" for i in range(21)) + " " * 21 + "1",
                "".join(" " * i + "while 0:\n" for i in range(22)) + " " * 22 + "1",
            ),
            ("'" + "a" * 5_000_000 + "'", "1 +\n" * 1000),
        ]:
            with self.subTest(within[:20]):
                self.eml("roundtrip", "-", stdin=within)
                self.assertEqual(self.findings(past, 1)[-1]["code"], "E_LIMIT")
