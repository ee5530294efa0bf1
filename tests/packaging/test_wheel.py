"""The wheel, installed offline into fresh virtual environments, with pytest, IPython and Dask from conda-forge."""

import shutil
import tarfile
import tempfile
import textwrap
import unittest
from pathlib import Path

from shipping import EML, ROOT, find_python, run

JOBS = """
    # Work for other processes.
    def squares(n):
        return Σ(i^2, i in [1:n])

    class Box:
        def __init__(self, n):
            n => self.n
        def halved(self):
            return Box(self.n // 2)

    def fail(n):
        1 / n => share
"""


def pip(*words, **options):
    return run(base_python, "-m", "pip", *words, "--no-index", "--no-cache-dir", "-q", env={"EML": EML}, **options)


def install(name, what):
    """Returns the new environment's folder of commands."""
    run(base_python, "-m", "venv", "--system-site-packages", "--without-pip", scratch / name)
    pip("--python", scratch / name / "bin/python", "install", what)
    return scratch / name / "bin"


def setUpModule():
    global base_python, scratch, commands
    base_python = find_python("wheel-users")
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    pip("wheel", ROOT, "--wheel-dir", scratch)
    commands = install("environment", *scratch.glob("eml-*-py3-none-manylinux_*.whl"))


class WheelTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def python(self, code, status=0):
        return run(commands / "python", "-c", textwrap.dedent(code), cwd=self.folder, status=status)

    def test_the_command(self):
        self.write("a.eml", "import eml.hook, b\nb.x^0\n")
        self.write("b.eml", "5 => x\n")
        native = {"VIRTUAL_ENV": str(commands.parent)}
        done = run(commands / "eml", "run", "--engine=native", self.folder / "a.eml", env=native)
        self.assertEqual(done.stdout, "5\n")
        self.assertEqual(run(commands / "python", "-m", "eml", "--version").stdout, run(EML, "--version").stdout)

    def test_the_functions(self):
        self.python(r"""
            import eml, importlib.metadata, importlib.resources
            assert eml.transpile("x^+2\r\nx^0") == "x = 2\nprint(x)\n"
            assert eml.transpile("# é\n1^0\n", comments=True) == "# é\nprint(1)\n"
            assert eml.compress("x = 2\nprint(x)\n") == "x^+2\nx^0\n"
            assert eml.run("Σ(i, i in [1:4])^0") == eml.Result("10\n", "", 0)
            assert eml.run("import sys\nsys.argv[1:]^0", ["--jit", "é"]).output == "['--jit', 'é']\n"
            assert eml.run("import sys\n(input() + sys.argv[1])^0", ["--jit"], stdin="a\n").output == "a--jit\n"
            assert eml.run("import sqlite3\n1^0").output == "1\n"
            assert "PermissionError" in eml.run("open('x')", sandbox=True).errors
            assert eml.run("input()^0", stdin="a\n", sandbox=True).output == "a\n"
            assert not eml.run("x = 1").ok
            try:
                eml.transpile("1^0\nx = 5\n")
            except eml.TranslationError as error:
                assert (error.code, error.lineno, error.text) == ("E_PARSE", 2, "x = 5"), error.diagnostics
            else:
                assert False
            assert importlib.resources.files(eml).joinpath("py.typed").is_file()
            assert any(file.name == "LICENSES.txt" for file in importlib.metadata.files("eml"))
        """)

    def test_seams(self):
        self.python("import seams; assert seams.batch_sweep(sorted, [2, 1]).first_correct == 2")

    def test_the_hook(self):
        self.write("shapes/__init__.eml", "from .jobs import fail\n")
        self.write("shapes/jobs.eml", JOBS)
        self.write("shapes/plain.py", "")
        self.write("broken.eml", "pass\nx = 5\n")
        self.assertIn("ModuleNotFoundError", self.python("import eml, shapes.jobs", status=1).stderr)
        listing = "import eml.hook, pkgutil, shapes; print([m.name for m in pkgutil.iter_modules(shapes.__path__)])"
        self.assertEqual(self.python(listing).stdout, "['jobs', 'plain']\n")
        errors = self.python("import eml.hook, shapes; shapes.fail(0)", status=1).stderr
        self.assertIn('jobs.eml", line 12, in fail\n    1 / n => share\n', errors)
        self.assertIn('broken.eml", line 2\n    x = 5\n', self.python("import eml.hook, broken", status=1).stderr)

    def test_the_cache(self):
        use = "import eml.hook, value; print(value.x)"
        self.write("value.eml", "1 => x\n")
        self.assertEqual(self.python(use).stdout, "1\n")
        self.assertEqual(self.python("import os; os.posix_spawn = None; " + use).stdout, "1\n")
        self.write("value.eml", "2 => x\n")
        self.assertEqual(self.python(use).stdout, "2\n")
        (cached,) = self.folder.glob("__pycache__/*")
        cached.write_bytes(cached.read_bytes()[:-9])
        self.assertEqual(self.python(use).stdout, "2\n")

    def test_workers_that_never_imported_the_hook(self):
        self.write("jobs.eml", JOBS)
        done = self.python("""
            import multiprocessing, distributed, eml.hook, jobs
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(jobs.squares, [2, 3]))
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(jobs.Box(8).halved).n)
            options = dict(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
            with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
                print(client.submit(lambda: jobs.squares(4)).result(), client.gather(client.map(jobs.squares, [2, 3])))
        """)
        self.assertEqual(done.stdout, "[5, 14]\n4\n30 [5, 14]\n")

    def test_pytest(self):
        self.write("suite/jobs.eml", JOBS)
        self.write("suite/conftest.py", "import pytest\n@pytest.fixture\ndef three():\n    return 3\n")
        self.write("suite/inner/__init__.eml", "7 => SEVEN\n")
        self.write("suite/inner/test_inner.eml", "from . import SEVEN\ndef test_seven():\n    assert SEVEN == 7\n")
        self.write("suite/test_jobs.eml", """
            import jobs, pytest

            @pytest.mark.parametrize("n, total", [(1, 1), (2, 5)])
            def test_squares(n, total):
                assert jobs.squares(n) == total

            class TestWrong:
                def test_sum(self, three):
                    jobs.squares(three) => total
                    assert total == 15
        """)
        pytest = [commands / "python", "-m", "pytest", "-q"]
        report = run(*pytest, cwd=self.folder, status=1).stdout
        for part in ("1 failed, 3 passed", "assert 14 == 15", "suite/test_jobs.eml:10:", "squares(three) => total"):
            self.assertIn(part, report)
        self.assertIn("2 passed", run(*pytest, "suite/test_jobs.eml::test_squares", cwd=self.folder).stdout)
        self.write("test_bad.eml", "x = 1\n")
        self.assertIn("test_bad.eml:1:3: error E_PARSE", run(*pytest, "test_bad.eml", cwd=self.folder, status=2).stdout)

    def test_ipython(self):
        done = self.python(r"""
            import os
            os.environ["IPYTHONDIR"] = os.getcwd()
            from IPython.core.interactiveshell import InteractiveShell
            shell = InteractiveShell.instance(colors="nocolor")
            shell.run_cell("%load_ext eml\nx = 10")
            assert shell.run_cell("%%eml\nx^+5\ny^+2\n[x, y] => list\nx * y").result == 30
            assert shell.run_cell("%%eml\nlen(list)").result == 2
            assert shell.run_cell("x + y").result == 17
            assert not shell.run_cell("%%eml\n1 => a\n1 / (a - 1) => b").success
            assert not shell.run_cell("%%eml\nz = 1").success
        """)
        self.assertIn("----> 2 1 / (a - 1) => b", done.stdout)
        self.assertIn("never assigns", done.stdout)

    def test_it_installs_from_a_git_url(self):
        # The source archive stands for a clone, so that changes count before they are committed.
        self.python(f"import sys; sys.path[0] = '{ROOT}/python/backend'; import eml_backend as b; b.build_sdist('.')")
        (archive,) = self.folder.glob("*.tar.gz")
        with tarfile.open(archive) as sources:
            sources.extractall(self.folder)
        clone = self.folder / archive.name.removesuffix(".tar.gz")
        git = [shutil.which("git"), "-C", clone, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
            run(*git, *words)
        python = install("from-git", f"git+file://{clone}") / "python"
        self.assertEqual(run(python, "-c", "import eml, seams; print(eml.run('1^0').output)").stdout, "1\n\n")
