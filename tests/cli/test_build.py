"""`eml build`, and the executables that it makes."""

import shutil
import subprocess

from support import CliTest, needs_library


class BuildTest(CliTest):
    def build(self, *words, **options):
        """Builds `app`, and removes the sources."""
        done = self.eml("build", *words, "--out", "app", **options)
        self.assertEqual(done.stdout, "wrote app\n")
        for folder in ("src", "site"):
            shutil.rmtree(self.folder / folder, ignore_errors=True)
        return done

    def app(self, *words, status=0, env=None):
        done = subprocess.run(
            ["./app", *words], cwd=self.folder, env=self.environment(env), capture_output=True, encoding="utf-8",
            timeout=60, check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refusal(self, *words, **options):
        errors = self.eml("build", *words, "--out", "app", status=1, **options).stderr
        self.assertNotIn("app", self.files())
        return errors

    def test_every_argument_is_the_programs(self):
        self.write("src/main.eml", "import sys\nsys.argv^0\nsys.exit(len(sys.argv))\n")
        self.build("src/main.eml")
        for words in [[], ["--help"], ["-c", "1"], ["run", "--version", ""], ["--launcher-translation", "x"]]:
            self.assertEqual(self.app(*words, status=len(words) + 1).stdout, f"{['./app', *words]}\n")

    def test_modules_come_along_with_their_lines(self):
        self.write("src/main.eml", "import helper\n\nhelper.go()\n")
        self.write("src/helper.py", "def go():\n    from shapes import area\n    area.of(0)\n")
        self.write("src/shapes/__init__.eml", "")
        self.write("src/shapes/area.eml", "\ufeff# A comment\r\ndef of(n):\r\n    1 / n => share\r\n".encode())
        self.build("src/main.eml")
        errors = self.app(status=1).stderr
        self.assertIn('main.eml", line 3, in <module>\n    helper.go()', errors)
        self.assertIn('shapes/area.eml", line 3, in of\n    1 / n => share', errors)
        self.assertTrue(errors.endswith("ZeroDivisionError: division by zero\n"))

    @needs_library
    def test_packages_bring_their_data_and_metadata(self):
        self.write("site/words/__init__.py", "def load(name):\n    return __import__('words.' + name, fromlist='x')\n")
        self.write("site/words/english.py", "from tiny import WORD\n")
        self.write("site/words/data/list.txt", "one\ntwo\n")
        self.write("site/words/tests/test_all.py", "import unused\n")
        self.write("site/words-1.5.dist-info/METADATA", "Name: words\nVersion: 1.5\n")
        self.write("site/words-1.5.dist-info/RECORD", "words/__init__.py,,\n")
        self.write("site/tiny.py", "WORD = 'hello'\n")
        self.write("site/unused.py", "")
        self.write("src/main.py", """
            import importlib.metadata, importlib.resources, os, pathlib, pkgutil, words
            home = pathlib.Path(words.__file__).resolve().parent
            print(words.load("english").WORD, importlib.metadata.version("words"))
            print(importlib.resources.files(words).joinpath("data/list.txt").read_text().split())
            print(pkgutil.get_data("words", "data/list.txt"), (home / "data/../data/list.txt").stat().st_size)
            print(sorted(os.listdir(home)), [path.name for path in home.rglob("*.txt")])
            print([module.name for module in pkgutil.iter_modules(words.__path__)], (home / "../unused.py").exists())
            print([os.access(words.__file__, mode) for mode in (os.R_OK, os.W_OK)])
            for name, mode in [("data", "r"), ("absent", "r"), ("english.py", "a"), ("new", "w")]:
                try:
                    open(home / name, mode)
                except OSError as error:
                    print(error.strerror)
        """)
        self.build("src/main.py", env={"PYTHONPATH": "site"})
        self.assertEqual(self.app().stdout.splitlines(), [
            "hello 1.5", "['one', 'two']", "b'one\\ntwo\\n' 8", "['__init__.py', 'data', 'english.py'] ['list.txt']",
            "['english'] False", "[True, False]", "Is a directory", "No such file or directory",
            "Read-only file system", "Read-only file system",
        ])

    def test_include_adds_modules_and_data(self):
        self.write("src/main.py", """
            import sys
            print(__import__(sys.argv[1]).NAME, open(__file__.replace("main.py", "data/a.txt")).read())
        """)
        self.write("src/first.py", "from third import NAME\n")
        self.write("src/second.py", "NAME = 2\n")
        self.write("src/third.eml", "3 => NAME\n")
        self.write("src/data/a.txt", "text")
        self.assertIn("src/main.py:2: this import computes its name", self.eml("build", "src/main.py").stderr)
        self.assertIn("main", self.files())
        self.assertIn("no such module, file or folder", self.refusal("src/main.py", "--include", "fourth"))
        self.assertIn("neither in the program's folder", self.refusal("src/main.py", "--include", "./main"))
        self.assertEqual(self.build("src/main.py", "--include", "first", "--include=src/data/").stderr, "")
        self.assertEqual(self.app("first").stdout, "3 text\n")
        # Nothing around it counts.
        self.write("second.py", "NAME = 2\n")
        self.assertIn("No module named 'second'", self.app("second", status=1, env={"PYTHONPATH": "."}).stderr)

    def test_what_needs_python_is_refused_at_its_import(self):
        self.write("site/fast/__init__.py", "from . import _core\n")
        self.write("site/fast/_core.cpython-314-x86_64-linux-gnu.so", "")
        self.write("helper.py", "pass\ndef later():\n    import fast\n")
        for source, message in [
            ("import helper\n", "helper.py:3: module fast imports fast._core, which needs Python"),
            ("1^0\nimport sqlite3\n", "main.eml:2: module sqlite3 needs Python"),
            ("try:\n    import tkinter\nexcept ImportError:\n    pass\n", "main.eml:2: module tkinter needs Python"),
            ("import nowhere\n", "main.eml:1: module nowhere cannot be found"),
            ("<M>([[1]]) => m\n", "main.eml:1: numpy"),
        ]:
            self.write("main.eml", source)
            self.assertIn(message, self.refusal("main.eml", env={"PYTHONPATH": "site"}))

    def test_what_the_program_can_do_without_is_left_out(self):
        self.write("site/fast.abi3.so", "")
        self.write("site/large.py", "")
        self.write("src/__main__.py", """
            try:
                import fast
            except ImportError:
                print("slow")
            def never():
                import sqlite3
            import large
        """)
        done = self.build("src", "--exclude", "sqlite3", "--exclude", "large", env={"PYTHONPATH": "site"})
        self.assertIn("__main__.py:2: module fast is left out", done.stderr)
        done = self.app(status=1)
        self.assertEqual(done.stdout, "slow\n")
        self.assertIn("No module named 'large'", done.stderr)

    def test_errors_stop_the_build(self):
        self.write("main.eml", "import parts.bad\n")
        self.write("parts/bad.py", "pass\nx = = 1\n")
        self.assertRegex(self.refusal("main.eml"), r"(?s)cannot compile .*parts/bad.py(?=.*line 2)(?=.*SyntaxError)")
        self.assertIn("E_PARSE", self.refusal(self.write("other.eml", "x = 1\n")))
        self.assertIn("standard input", self.refusal("-"))
        self.write("parts/bad.py", "")
        for source in ("main.eml", "parts/bad.py"):
            before = self.read(source)
            self.eml("build", "main.eml", "--out", source, status=1)
            self.assertEqual(self.read(source), before)

    @needs_library
    def test_it_can_start_workers(self):
        self.write("src/work.eml", "def square(n):\n    return n^2\n")
        self.write("src/main.eml", """
            import multiprocessing, work
            def double(n):
                return 2 * work.square(n)
            if __name__ == "__main__":
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    pool.map(double, [1, 2, 3])^0
        """)
        self.build("src/main.eml")
        for cache in (str(self.folder / "cache"), "/dev/null/none"):
            self.assertEqual(self.app(env={"XDG_CACHE_HOME": cache}).stdout, "[2, 8, 18]\n")

    def test_a_file_that_was_cut_short_says_so(self):
        self.build(self.write("main.eml", "1^0\n"))
        with open(self.folder / "app", "r+b") as file:
            file.truncate(file.seek(-1, 2))
        self.assertIn("cut short", self.app(status=1).stderr)
