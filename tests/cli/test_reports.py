"""parse, cts, explain, crystallize, bugs, test and suggest."""

import json

from support import ROOT, WITH_PYTHON, CliTest, needs_sandbox

COLD = "@cold\ndef f(n):\n    return n\n@cold\ndef noisy(n):\n    n^0\n"


class ReportTest(CliTest):
    def report(self, command, source, *flags, **options):
        return json.loads(self.eml(command, self.write("a.eml", source), *flags, **options).stdout)

    def test_spans_count_utf16_units_of_the_normalised_text(self):
        first, second = self.report("ast", "'😀' ⇒ x; x⁺²\n")["body"]
        self.assertEqual(first["span"], {"start": 0, "end": 9, "line": 1, "column": 1})
        self.assertEqual((second["type"], second["span"]["column"], second["span"]["end"]), ("OverlayAssign", 12, 15))

    def test_every_report_covers_the_added_syntax(self):
        samples = (ROOT / "tests/differential/syntax_samples.txt").read_text(encoding="utf-8").split("---\n")
        for sample in samples:
            source = self.eml("compress", "-", stdin=sample).stdout
            self.assertEqual(len(self.report("parse", source)["body"]), len(self.report("cts", source)["nodes"]))
            self.assertIn("node_001", self.eml("explain", "a.eml").stdout)

    def test_cts(self):
        tables = self.report(
            "cts",
            """
            "a=>b" => list
            def f(n):
                return n
            @hot
            def g(G):
                G[0] += f(g(list))
            # of the next statement
            while g(list): Σ(i, i in [1:2])
            """,
        )
        self.assertEqual(tables["crossRefTable"], {"lst": ['"a=>b"']})
        self.assertTrue(tables["nodes"][2]["source"].endswith("f(g(list))"))
        self.assertEqual(tables["nodes"][3]["dependencies"], ["g", "lst"])
        self.assertEqual([loop["loopKind"] for loop in tables["loops"]], ["while_loop", "algebraic_sum", "recursive"])
        f, g = tables["functions"]
        self.assertEqual((f["astHash"], f["pure"], g["pure"]), ("2867b0d2", True, False))
        self.assertEqual(g["importance"], {"callFrequency": 2, "riskLevel": 0.8, "dependencyDepth": 2, "score": 0.687})

    def test_functions_that_all_call_each_other(self):
        calls = "".join(f"    f{i}()\n" for i in range(200))
        functions = self.report("cts", "".join(f"def f{i}():\n{calls}" for i in range(200)))["functions"]
        self.assertEqual({function["importance"]["dependencyDepth"] for function in functions}, {200})

    def test_crystallize_stores_pure_cold_functions(self):
        self.assertFalse(self.report("cts", COLD, "--cache")["functions"][0]["cached"])
        self.assertRegex(self.eml("crystallize", "a.eml").stdout, r"f: cold, 2867b0d2, new\n.*noisy.*impure")
        self.assertIn("hit", self.eml("crystallize", "a.eml").stdout)
        self.assertEqual(
            self.read(".eml-cache/crystal.json"), '{\n  "version": 1,\n  "entries": {\n    "2867b0d2": 2\n  }\n}'
        )
        self.assertTrue(self.report("cts", COLD, "--cache")["functions"][0]["cached"])
        self.assertFalse(self.report("cts", COLD)["functions"][0]["cached"])

    def test_a_damaged_cache_is_reported_and_kept(self):
        self.write("a.eml", COLD)
        self.write("c.json", "{broken")
        self.assertIn("damaged", self.eml("crystallize", "a.eml", "--cache=c.json", status=1).stderr)
        self.assertIn("damaged", self.eml("explain", "a.eml", "--cache=c.json").stderr)
        self.assertEqual(self.read("c.json"), "{broken")
        self.eml("crystallize", "a.eml", "--cache=c.txt", status=1)

    def test_bugs_ranks_diagnostics(self):
        report = self.report("bugs", "x^-1\nif x:\n    1 + [1:2.5] => y\n", "--json", "--trace", "t.jsonl", status=1)
        self.assertEqual((report["worst"], report["counts"]["MINOR"]), ("MAJOR", 1))
        self.assertEqual(report["bugs"][1]["eml"], {"line": 3, "column": 5, "source": "1 + [1:2.5] => y"})
        self.assertEqual(report["bugs"][1]["node"]["id"], "node_002")
        self.assertIn(
            "a.eml:3:5: MAJOR E_RANGE_NONINT", self.eml("bugs", "a.eml", "--trace", "t.jsonl", status=1).stdout
        )
        types = [json.loads(line)["type"] for line in self.read("t.jsonl").splitlines()]
        self.assertEqual(types, ["eml:bug", "eml:bug", "eml:bug:summary"] * 2)
        self.assertIn("a.eml", self.eml("bugs", "a.eml", "--trace", "a.eml", status=1).stderr)

    def test_bugs_places_a_crash_on_either_engine(self):
        for first_line in ["pass", "import sqlite3"]:
            source = f"{first_line}\ndef f():\n    1^0\n    return [][0]\nf()\n"
            [bug] = self.report("bugs", source, "--run", "--json", status=1, env=WITH_PYTHON)["bugs"]
            self.assertEqual((bug["code"], bug["message"]), ("RUNTIME_IndexError", "list index out of range"))
            self.assertEqual((bug["eml"]["line"], bug["eml"]["column"], bug["node"]["id"]), (4, 5, "node_002"))
        self.assertIn("warning", self.eml("bugs", "a.eml", "--run").stderr)
        killed = "import os\nos.kill(os.getpid(), 9)\n"
        self.assertEqual(self.report("bugs", killed, "--run", "--json", status=1, env=WITH_PYTHON)["worst"], "CRITICAL")

    def test_test_compares_and_updates(self):
        self.write("t/a.eml", "1^0\n")
        self.write("t/a.expected.py", b"\r\nprint(1)  \r\n\r\n")
        self.write("t/b.eml", "2^0\n")
        self.write("t/b.out", "3\n")
        self.write("t/c.eml", "3^0\n")
        done = self.eml("test", "--dir", "t", status=1)
        self.assertRegex(done.stdout, r"(?s)^  PASS a\n  FAIL b\n.*3.*2\n\n1 passed, 1 failed, 2 total\n$")
        self.assertIn("SKIP c", done.stderr)
        self.eml("test", "--dir", "t", "--update")
        self.assertEqual(self.read("t/b.out"), "2\n")
        self.write("t/b.eml", "1 / 0\n")
        self.assertIn("ZeroDivisionError", self.eml("test", "--dir", "t", "--update", status=1).stdout)
        self.assertEqual(self.read("t/b.out"), "2\n")
        self.eml("test", status=1)

    @needs_sandbox
    def test_suggest_checks_its_rewrites(self):
        self.write(
            "a.py",
            """
            total = 0
            for i in range(1, n + 1):
                total += i**2
            def evens(xs):
                out = []
                for x in xs:
                    if x % 2 == 0:
                        out.append(x)
                return out
            tenths = 0
            for j in range(10):
                tenths += 0.1
            """,
        )
        exact, checked = self.eml("suggest", "a.py", "--out", "a.eml").stdout.split("candidate 2")
        self.assertIn("exact", exact)
        for text in ["checked by running", "Σ(i^2, i in [1:n]) => total", "[x for x in xs if x % 2 == 0] => out"]:
            self.assertIn(text, checked)
        self.assertRegex(checked, "rejected.*line 10")
        self.assertEqual(self.read("a.eml"), self.eml("compress", "a.py").stdout)

    def test_suggest_without_a_candidate(self):
        self.assertIn("no candidate", self.eml("suggest", self.write("a.py", "def (\n")).stdout)
        self.eml("suggest", "a.py", "--out", "a.eml", status=1)
        self.assertEqual(self.files(), ["a.py"])
