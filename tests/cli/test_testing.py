import re
import shutil
from xml.etree import ElementTree

from support import ROOT, WITH_PYTHON, CliTest, needs_library


def verdicts(done):
    return re.findall(r"^  (PASS|FAIL|SKIP) (\S+)", done.stdout, re.MULTILINE)


@needs_library
class TestCommandTest(CliTest):
    def test_finds_functions_classes_and_cases(self):
        self.write("app/sums.eml", "def total(n):\n    return Σ(i, i in [1:n])\n")
        self.write("app/tests/__init__.eml", "")
        self.write("app/tests/known.eml", "55 => TEN\ndef test_imported():\n    assert False\n")
        self.write(
            "app/tests/test_a.eml",
            """
            from sums import total
            from .known import TEN, test_imported
            def test_total():
                "not shown"^0
                assert total(10) = TEN
            async def test_async():
                assert False
            class TestGroup:
                def setup_method(self):
                    3 => self.n
                def test_method(self):
                    assert self.n = 3
            """,
        )
        self.write(
            "app/tests/deep/test_b.py",
            """
            import unittest
            class Cases(unittest.TestCase):
                @classmethod
                def setUpClass(cls): cls.n = 5 ^ 3
                def test_class_state(self): self.assertEqual(self.n, 6)
                @unittest.skip("later")
                def test_skipped(self): pass
                def test_subtests(self):
                    for n in range(3):
                        with self.subTest(n=n): self.assertLess(n, 2)
            """,
        )
        self.write("app/venv/pyvenv.cfg", "")
        self.write("app/venv/test_other.py", "1 / 0\n")
        for engine in ["native", "python"]:
            with self.subTest(engine):
                done = self.eml("test", "app", "app/tests/test_a.eml", "--engine", engine, status=1, env=WITH_PYTHON)
                self.assertEqual(
                    [(verdict, name.removeprefix("app/tests/")) for verdict, name in verdicts(done)],
                    [
                        ("PASS", "deep/test_b.py::Cases::test_class_state"),
                        ("SKIP", "deep/test_b.py::Cases::test_skipped"),
                        ("FAIL", "deep/test_b.py::Cases::test_subtests"),
                        ("PASS", "test_a.eml::test_total"),
                        ("FAIL", "test_a.eml::test_async"),
                        ("PASS", "test_a.eml::TestGroup::test_method"),
                    ],
                )
                self.assertIn("subtest (n=2)", done.stdout)
                self.assertNotIn("not shown", done.stdout)
                self.assertTrue(done.stdout.endswith("\n3 passed, 2 failed, 1 skipped, 6 total\n"))

    def test_shows_both_sides_and_evaluates_each_once(self):
        self.write(
            "test_a.eml",
            """
            # The lines are the EML's.
            import weakref
            def test_sides():
                iter([2, 9]) => numbers
                "some output"^0
                assert next(numbers)^2 = 5, "squares"
            def test_chain():
                assert 1 < 7 < 3 < 1 / 0
            def test_long():
                assert list([1:30]) = [*[1:20], 0, *[22:30]]
            def test_call():
                assert "abc".startswith("b")
            def test_values_are_not_kept():
                {1} => thing
                weakref.ref(thing) => reference
                assert reference() is thing, 1 / 0
                del thing
                assert reference() is None
            """,
        )
        done = self.eml("test", ".", status=1)
        self.assertIn(
            """\
  FAIL test_a.eml::test_sides
      File "test_a.eml", line 6, in test_sides
        assert next(numbers)^2 = 5, "squares"
    AssertionError: squares
      left:  4
      right: 5
    its output:
      some output
""",
            done.stdout,
        )
        for part in [
            "left:  7\n      right: 3\n",
            "first difference at [20]: 21 != 0",
            "object: 'abc'\n      argument: 'b'",
            "PASS test_a.eml::test_values_are_not_kept",
        ]:
            self.assertIn(part, done.stdout)

    def test_keywords_and_running_nothing(self):
        self.write("test_a.py", "def test_parse(): pass\ndef test_parse_slowly(): pass\ndef test_print(): pass\n")
        self.assertEqual(
            verdicts(self.eml("test", ".", "-k", "PARSE and not (slow)")), [("PASS", "test_a.py::test_parse")]
        )
        self.assertIn("no test ran", self.eml("test", ".", "-k", "absent", status=1).stderr)
        self.assertIn("-k takes words", self.eml("test", ".", "-k", "a and", status=1).stderr)
        self.write("empty/helper.py", "")
        self.assertIn("no test ran", self.eml("test", "empty", status=1).stderr)
        self.assertIn("cannot read missing", self.eml("test", "missing", status=1).stderr)
        self.assertIn("needs a PATH", self.eml("test", "-k", "a", status=1).stderr)

    def test_a_broken_file_or_test_spares_the_rest(self):
        self.write("test_a.eml", "x = 5\n")
        self.write("test_b.py", "import missing_module\n")
        self.write(
            "test_c.py",
            """
            import os, sys
            def test_dies(): os._exit(0)
            def test_exits(): sys.exit(0)
            def test_wants(fixture): pass
            def test_yields(): yield
            def test_last(): pass
            """,
        )
        done = self.eml("test", ".", status=1)
        self.assertEqual([verdict for verdict, _ in verdicts(done)], ["FAIL"] * 6 + ["PASS"])
        for part in ["E_PARSE", "No module named 'missing_module'", "the process ended with status 0", "'fixture'"]:
            self.assertIn(part, done.stdout)

    def test_a_file_that_needs_python_gets_it(self):
        self.write(
            "test_a.eml", "import sqlite3\ndef test_sql():\n    assert sqlite3.complete_statement('select 1;')\n"
        )
        self.eml("test", ".", env=WITH_PYTHON)
        self.assertIn("not available natively", self.eml("test", ".", status=1).stdout)

    def test_junit(self):
        self.write(
            "t/test_a.py",
            r"""
            import os, unittest
            def test_passes(): pass
            def test_fails():
                os.write(1, b"\x1b<&\xff\0")
                assert '"' == "]]>"
            class TestMore:
                def test_breaks(self): raise KeyError("\ud83d")
                def test_skips(self): raise unittest.SkipTest("no need")
            """,
        )
        self.eml("test", "t", "--junit", "out/junit.xml", status=1, errors="replace")
        (suite,) = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual([suite.get(key) for key in ["tests", "failures", "errors", "skipped"]], ["4", "1", "1", "1"])
        self.assertEqual(
            [(case.get("classname"), case.get("name"), [part.tag for part in case]) for case in suite],
            [
                ("t.test_a", "test_passes", []),
                ("t.test_a", "test_fails", ["failure", "system-out"]),
                ("t.test_a.TestMore", "test_breaks", ["error"]),
                ("t.test_a.TestMore", "test_skips", ["skipped"]),
            ],
        )
        self.assertIn("right: ']]>'", suite[1][0].get("message"))

    def test_the_example_project(self):
        """Runs each command that its README shows."""
        shutil.copytree(ROOT / "examples/trip", self.folder, dirs_exist_ok=True)
        commands = re.findall(r"^eml (.*?) *(?:#.*)?$", self.read("README.md"), re.MULTILINE)
        self.assertGreater(len(commands), 6)
        outputs = []
        for command in commands:
            with self.subTest(command):
                outputs.append(self.eml(*command.split()).stdout)
        self.assertIn(f"```text\n{outputs[0]}```", self.read("README.md"))
