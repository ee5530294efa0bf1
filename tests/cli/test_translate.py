"""transpile, compress and roundtrip."""

import textwrap

from support import CliTest

# EML, and exactly its Python.
TRANSLATIONS = [
    ("a + b^0('')", 'print(a + b, end="")'),
    ("x⁺¹⁰⁰\nr₁ × x² ≥ −1 ∧ ¬y ⇒ z\nz⁰", "x = 100\nz = r1 * x**2 >= -1 and not y\nprint(z)"),
    ("x^+[1]\nx^+[2]\nx^+y\nx^%4\nx^+(1)", "x = [1]\nx = [2]\nx += y\nx %= 4\nx(1)"),
    ("x^-1 => y\n-2^2\n(-2)^2\n2^3^2", "y = x**-1\n-2**2\n(-2)**2\n(2**3)**2"),
    (
        "[0:-1]\n[1:99]\n[a:b - 1]\n[a:b or c]\n[0:-3]",
        "range(0, 0)\nrange(1, 100)\nrange(a, b)\nrange(a, (b or c)+1)\nrange(0, -2)",
    ),
    ("f(k=a = b)\nif a = b: pass", "f(k=a == b)\nif a == b:\n    pass"),
    ("v => a => b, *c\n1 => x: int\na xor= b ⊕ c", "a = (b, *c) = v\nx: int = 1\na ^= b ^ c"),
    ("[i for i in a ? b : c if d ? e : f]", "[i for i in (b if a else c) if (e if d else f)]"),
    ("SUM(x, x in xs if x)\n`SUM`(1)", "sum(x for x in xs if x)\nSUM(1)"),
    ("f'{x=} {x^2=} {(a ? b : d[\"k\"]):>3}'", "f\"{x=} x^2={x**2!r} {b if a else d['k']:>3}\""),
    ("'one\ntwo × \\x41'", '"one\\ntwo × A"'),
    ("if a:\n\tx^+1\nelse:\n\tif b: x^+2\nx^+3", "if a:\n    x = 1\nelif b:\n    x = 2\nx += 3"),
    ("try: pass\nexcept E as e: e^+1\ne^+2", "try:\n    pass\nexcept E as e:\n    e += 1\ne = 2"),
    ("x^+1\ndef f():\n  global y\n  x^+1\n  y^+1", "x = 1\n\ndef f():\n    global y\n    x = 1\n    y += 1"),
    ("def f(list): list(list)\nf(list=list)", "def f(lst):\n    list(lst)\n\nf(lst=list)"),
    ("1 => list\nclass A:\n  list => list\n  list", "lst = 1\n\nclass A:\n    list = lst\n    list"),
    (
        "_eml_ => _eml___a => sum\nΣ(i, i in s)",
        "from builtins import sum as _eml____sum\n\n_eml___a = sum = _eml_\n_eml____sum(i for i in s)",
    ),
    (r"'\N{CJK UNIFIED IDEOGRAPH-4E00}\N{bullet}'", '"一•"'),
    ("if a:\n  b\n\\\n  c\n  \\\n\n\\\n# note\nd", "if a:\n    b\n    c\nd"),
    ("def f():\n  import m\n  global m", "def f():\n    import m\n    global m"),
    (
        "def f(sum): Σ(i, i in sum)\nΣ(i, i in s)",
        "from builtins import sum as _eml_sum\n\ndef f(sum):\n    _eml_sum(i for i in sum)\n\nsum(i for i in s)",
    ),
    (
        "from __future__ import annotations\nm^T",
        "from __future__ import annotations\nimport numpy as np\n\nnp.transpose(m)",
    ),
    ("import numpy as np\n<M>(d)", "import numpy as np\nnp.array(d)"),
    (
        "@hot\n@odd(n^2)\n@staticmethod\ndef f(): pass",
        "# @hot: dynamic state — not cached\n# @odd(n**2)\n@staticmethod\ndef f():\n    pass",
    ),
]

# Python, and exactly its EML.
COMPRESSIONS = [
    ("x = 1\nx = 2\nx += 3\ny += 1\nx += [1]\nz = x + 1", "x^+1\n2 => x\nx^+3\ny += 1\nx += [1]\nx + 1 => z"),
    ("print(a + b)\nprint(a, end='')\nprint(a, b)", "(a + b)^0\na^0('')\nprint(a, b)"),
    ("range(n), range(0, n), range(1, n + 1), range(1, 11)", "range(n), [0:n - 1], [1:n], [1:10]"),
    ("s = sum(i**2 for i in range(1, 4)) if a ^ b else 0x1F", "a xor b ? Σ(i^2, i in [1:3]) : 0x1F => s"),
    ("def f(print, list):\n    print(list)", "def f(print, `list`):\n    print(`list`)"),
    ("import functools\n\n@functools.cache\ndef f():\n    pass", "@cold\ndef f():\n    pass"),
    ("import os\nimport numpy as np\nnp.array(r'\\d')", "import os\nimport numpy as np\n<M>(r'\\d')"),
    ("# one\n\n\n\nx = [  # two\n  1]  # three", "# one\n\n\nx^+[  # two\n    1\n]  # three"),
]


class TranslateTest(CliTest):
    def test_translations(self):
        for eml, python in TRANSLATIONS:
            with self.subTest(eml):
                self.assertEqual(self.eml("transpile", "-", stdin=eml).stdout, python + "\n")
                self.assertIn("OK ✓", self.eml("roundtrip", "-", stdin=eml).stdout)

    def test_compressions(self):
        for python, eml in COMPRESSIONS:
            with self.subTest(python):
                self.assertEqual(self.eml("compress", "-", stdin=python).stdout, eml + "\n")
                self.assertIn("OK ✓", self.eml("roundtrip", self.write("a.py", python)).stdout)

    def test_comments_are_carried_on_request(self):
        self.write("a.eml", "#!/usr/bin/env eml\n# top\nx^+1  # one\n\nf(x,  # two\n  x^T)\n")
        self.assertNotIn("#", self.eml("transpile", "a.eml").stdout)
        self.assertEqual(
            self.eml("transpile", "a.eml", "--comments").stdout,
            textwrap.dedent("""\
            #!/usr/bin/env eml
            import numpy as np

            # top
            x = 1  # one

            f(
                x,  # two
                np.transpose(x),
            )
            """),
        )

    def test_a_coding_comment_cannot_change_what_text_means(self):
        cookie = "# coding: latin-1\n"
        eml = self.eml("compress", "-", stdin=cookie + "print('\\xe9')\n").stdout
        self.assertEqual(self.eml("transpile", "--comments", "-", stdin=eml).stdout, f'\n\n{cookie}print("é")\n')
        self.assertIn("encoding", self.eml("compress", "-", stdin=cookie + "'é'\n", status=1).stderr)
        title = "#" * 2000 + "\n"
        self.assertEqual(self.eml("transpile", "--comments", "-", stdin=title + cookie).stdout, f"{title}\n{cookie}")
        for not_a_declaration in ["'é'  " + cookie, "'é'\n" + cookie]:
            self.assertEqual(self.eml("compress", "-", stdin=not_a_declaration).stdout, not_a_declaration)

    def test_the_temporal_runtime_comes_and_goes(self):
        source = "@temporal_loop(max_wait=1)\nasync def f():\n    pass\n"
        python = self.eml("transpile", "-", stdin=source).stdout
        self.assertIn("class TemporalTimeout(Exception):", python)
        self.assertEqual(self.eml("compress", "-", stdin=python).stdout, source)
        self.assertIn("OK ✓", self.eml("roundtrip", "-", stdin=source).stdout)

    def test_a_folder_goes_on_past_a_bad_file(self):
        self.write("in/a.py", "x = 1\n")
        self.write("in/bad.py", "x = (\n")
        self.write("in/deep/b.py", "print(2)\n")
        self.assertIn("--out", self.eml("compress", "in", status=1).stderr)
        self.assertIn("in/bad.py:1:5", self.eml("compress", "in", "--out", "eml", status=1).stderr)
        self.eml("transpile", "eml/", "-o", "back")
        self.assertEqual([self.read("back/a.py"), self.read("back/deep/b.py")], ["x = 1\n", "print(2)\n"])
        self.assertNotIn("eml/bad.eml", self.files())

    def test_a_failure_writes_nothing(self):
        self.write("a.eml", "x = 1\n")
        self.write("b.eml", "1^0\n")
        self.assertEqual(self.eml("transpile", "a.eml", "--out", "a.py", status=1).stdout, "")
        self.eml("transpile", "b.eml", "--out", "./b.eml", status=1)
        self.assertEqual((self.files(), self.read("b.eml")), (["a.eml", "b.eml"], "1^0\n"))

    def test_roundtrip_shows_its_steps(self):
        self.assertEqual(
            self.eml("roundtrip", "-v", self.write("a.eml", "1 => x\n")).stdout,
            "roundtrip a.eml: OK ✓\n  round-trip fixpoint reached (python1 == python2)\n"
            "--- python1 ---\n  x = 1\n--- eml2 ---\n  x^+1\n--- python2 ---\n  x = 1\n",
        )
        self.assertIn("MISMATCH ✗\n  forward", self.eml("roundtrip", "-", stdin="break", status=1).stdout)

    def test_std_reports_each_addition(self):
        for source in [
            "-x",
            "a // b",
            "a not in b",
            "f(k=1)",
            "1, 2 => a",
            "f'{a}'",
            "class A(B): x^+1",
            "a < b < c",
            "from a import b",
            "def f(a=1): pass",
            "x[::2]",
            "lambda: 1",
            "0x10",
            "r'a'",
            "x^+a + 1",
            "Σ(x, x in xs)",
        ]:
            with self.subTest(source):
                self.eml("transpile", "-", stdin=source)
                self.assertIn("E_NOT_STD", self.eml("transpile", "--std=1.0", "-", stdin=source, status=1).stderr)
        self.eml("transpile", "--std=1.0", "-", stdin=TRANSLATIONS[1][0])
        self.eml("compress", "--std=1.0", "-", stdin="x = 1; print(x**2)\n")
        self.assertIn(
            "<stdin>:2:5", self.eml("compress", "--std=1.0", "-", stdin="x = 1\ny = x // 2\n", status=1).stderr
        )

    def test_a_bundled_module_can_be_written_out(self):
        self.assertIn("def batch_sweep(", self.eml("transpile", "--module", "seams").stdout)
        self.eml("transpile", "--module", "nothing", status=1)
