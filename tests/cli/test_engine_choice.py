"""Which engine `auto` takes, and what a gap does."""

import json
import shutil
import sys

from support import CPYTHON, WITH_PYTHON, CliTest, needs_cpython, needs_library

WHICH = "import sys\nprint(sys.implementation.name)\n"


@needs_library
class ChoiceTest(CliTest):
    def output_of(self, code, **options):
        return self.eml("run", self.write("app/a.py", code), **{"env": WITH_PYTHON} | options).stdout

    def install(self, name, contents=""):
        """Puts a file among the packages of the environment nearest to the program."""
        self.write(".venv/pyvenv.cfg", "")
        self.write(f".venv/lib/python3.14/site-packages/{name}", contents)

    def test_the_library_and_missing_modules_stay_native(self):
        code = "import asyncio, decimal\ntry:\n    import no_such_module\nexcept ImportError:\n    print('none')\n"
        self.assertEqual(self.output_of(code + WHICH), "none\neml\n")

    def test_standard_modules_that_need_python(self):
        for module in ["sqlite3", "ssl", "urllib.request"]:
            with self.subTest(module):
                code = f"print('first')\ndef later():\n    import {module}\nlater()\n"
                self.assertEqual(self.output_of(code + WHICH), "first\ncpython\n")

    @needs_cpython
    def test_numpy_however_it_is_imported(self):
        self.write("app/lazy/__init__.py", "def total():\n    import numpy\n    return numpy.arange(4).sum()\n")
        for code in [
            "def total():\n    import numpy\n    return numpy.arange(4).sum()\n",
            "try:\n    import numpy\n    total = numpy.arange(4).sum\nexcept ImportError:\n    total = int\n",
            "from lazy import total\n",
            "import importlib\ntotal = lambda: importlib.import_module('num' + 'py').arange(4).sum()\n",
        ]:
            with self.subTest(code):
                self.assertEqual(self.output_of(f"print('first', flush=True)\n{code}print(total())\n"), "first\n6\n")

    @needs_cpython
    def test_notation_for_numpy(self):
        self.write("a.eml", "<M>([[1, 2], [3, 4]]) => m\n(m^T).tolist()^0\n")
        self.assertEqual(self.eml("run", "a.eml", env=WITH_PYTHON).stdout, "[[1, 3], [2, 4]]\n")
        self.assertRegex(self.eml("run", "--engine=native", "a.eml", status=1).stderr, "^eml: a.eml:1: numpy")

    def test_a_gap_before_anything_irreversible_starts_again(self):
        code = "import os\nos.chdir('/')\nos.environ['SEEN'] = os.environ.get('SEEN', '') + 'x'\n"
        code += "exec('import sqlite3')\n"
        self.assertEqual(self.output_of(code + "print(os.environ['SEEN'])\n" + WHICH), "x\ncpython\n")

    def test_a_later_gap_stops_the_run_and_nothing_sees_it(self):
        for action in ["print('once', flush=True)", "open('made', 'w').close()"]:
            self.write("a.py", f"{action}\ntry:\n    exec('import sqlite3')\nfinally:\n    print('seen')\n")
            done = self.eml("run", "a.py", status=1, env=WITH_PYTHON)
            self.assertEqual(done.stdout, "once\n" if "once" in action else "")
            self.assertIn("sqlite3 is not available natively; run the program with --engine=python", done.stderr)

    def test_a_gap_is_heard_while_the_program_captures_its_errors(self):
        self.write("a.py", "import os\nos.dup(2)\nos.dup2(os.open(os.devnull, os.O_WRONLY), 2)\nimport sqlite3\n")
        self.assertIn("sqlite3 is not available", self.eml("run", "--engine=native", "a.py", status=1).stderr)

    def test_native_stops_only_at_an_import_that_runs(self):
        self.write("a.py", """
            import sys
            def never():
                import tkinter
            sys.modules["_ssl"] = None
            try:
                import ssl
            except ImportError:
                print("answered")
            import sqlite3
        """)
        done = self.eml("run", "--engine=native", "a.py", status=1)
        self.assertEqual(done.stdout, "answered\n")
        self.assertIn("sqlite3 is not available natively", done.stderr)

    def test_decoding_bytecode_is_a_gap(self):
        for use in ["dis.dis(f)", "list(dis.get_instructions(f))", "f.__code__.co_code[0]", "list(f.__code__.co_code)"]:
            with self.subTest(use):
                self.write("a.py", f"import dis\ndef f():\n    pass\n{use}\n")
                self.assertIn("bytecode is not available", self.eml("run", "--engine=native", "a.py", status=1).stderr)

    def test_a_feature_that_the_library_did_without_is_a_gap(self):
        self.write("a.py", "import http.client\ntry:\n    http.client.HTTPSConnection\nexcept Exception:\n    pass\n")
        self.assertIn("_ssl is not available", self.eml("run", "--engine=native", "a.py", status=1).stderr)

    def test_a_package_may_do_without_its_accelerator_but_not_without_its_core(self):
        self.install("quick/__init__.py", "try:\n    from ._fast import f\nexcept ImportError:\n    f = 'pure'\n")
        self.install("quick/_fast.cpython-314-x86_64-linux-gnu.so")
        self.install("heavy/__init__.py", "from . import _core\n")
        self.install("heavy/_core.abi3.so")
        self.assertEqual(self.output_of("import quick\nprint(quick.f)\n" + WHICH), "pure\neml\n")
        self.write("app/a.py", "try:\n    import heavy\nexcept ImportError:\n    print('hidden')\n")
        report = json.loads(self.eml("check", "--json", "app/a.py").stdout)["files"][0]
        self.assertEqual(report["engine"], "python")
        self.assertIn("module heavy._core", report["reason"])
        done = self.eml("run", "--engine=native", "app/a.py", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("module heavy is not available natively", done.stderr)

    def test_the_scan_sees_a_changed_package(self):
        self.install("tool.py", "pass\n")
        self.write("a.eml", "import tool\n")
        self.assertIn("engine: native", self.eml("check", "a.eml").stdout)
        self.install("tool.py", "def later():\n    import sqlite3\n")
        self.assertIn("engine: python", self.eml("check", "a.eml").stdout)

    def test_without_a_python(self):
        self.assertEqual(self.output_of("def never():\n    import sqlite3\n" + WHICH, env={}), "eml\n")
        self.assertRegex(self.eml("run", "-c", "import sqlite3", status=1).stderr, "module sqlite3.*EML_PYTHON")

    @needs_cpython
    def test_a_3_14_is_preferred_and_any_other_version_is_named(self):
        other = shutil.which("python3", path="/usr/bin") or sys.executable
        (self.folder / "bin").mkdir()
        (self.folder / "bin/python3").symlink_to(other)
        env = {"EML_PYTHON": "", "PATH": str(self.folder / "bin")}
        code = "import sqlite3, sys; print(sys.version_info[:2] == (3, 14))"
        done = self.eml("run", "-c", code, env=env)
        self.assertEqual("may differ from 3.14" in done.stderr, done.stdout == "False\n")
        self.assertEqual(self.eml("run", "-c", code, env={"EML_PYTHON": other}).stderr, "")
        (self.folder / "bin/python").symlink_to(CPYTHON)
        done = self.eml("run", "-c", code, env=env)
        self.assertEqual((done.stdout, done.stderr), ("True\n", ""))
