"""Where modules come from, the code cache, and what Python's command line and variables ask for."""

import json
import os
import random
import resource
import shutil

from support import EML, CliTest, needs_library

# Smaller modules are not cached.
PADDING = "# " + "." * 2000 + "\n"


def make_huge_file(path):
    path.touch()
    os.truncate(path, 1 << 40)


class CacheTest(CliTest):
    def setUp(self):
        super().setUp()
        self.env = {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.write("app/a.py", "from package import value\nprint(value())\n")
        self.define(1)

    def define(self, number):
        self.write("app/package/__init__.py", f"{PADDING}def value():\n    return {number}\n")

    def output(self):
        return self.eml("run", "app/a.py", env=self.env).stdout

    def entries(self):
        return [path for path in (self.folder / "cache/eml/code").rglob("*") if path.is_file()]

    def test_a_change_shows_even_with_the_same_size_and_time(self):
        self.assertEqual(self.output(), "1\n")
        self.assertEqual(len(self.entries()), 1)
        module = self.folder / "app/package/__init__.py"
        before = module.stat()
        self.define(2)
        os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.output(), "2\n")
        self.assertFalse([name for name in self.files() if "__pycache__" in name])

    def test_damage_changes_nothing(self):
        self.output()
        [entry] = self.entries()
        whole = entry.read_bytes()
        for damaged in [b"", whole[:-1], whole[:20] + bytes([whole[20] ^ 1]) + whole[21:], whole + b"x"]:
            entry.write_bytes(damaged)
            self.assertEqual(self.output(), "1\n")
            self.assertEqual(entry.read_bytes(), whole)

    def test_other_things_in_an_entrys_place(self):
        self.output()
        [entry] = self.entries()
        for make in [os.mkfifo, lambda path: path.symlink_to(path), make_huge_file, os.mkdir]:
            entry.unlink()
            make(entry)
            self.assertEqual(self.output(), "1\n")

    def test_an_entry_under_the_name_of_another(self):
        self.define("__debug__")
        self.output()
        [entry] = self.entries()
        self.env["PYTHONOPTIMIZE"] = "1"
        self.output()
        [other] = set(self.entries()) - {entry}
        shutil.copy(entry, other)
        self.assertEqual(self.output(), "False\n")

    def test_sets_of_constants_keep_their_order(self):
        draw = random.Random(1)
        kinds = [str, "'{}'".format, "({}, None)".format]
        displays = [", ".join(map(draw.choice(kinds), draw.sample(range(99), size))) for size in range(1, 60)]
        self.define("[" + ", ".join(f"{{{items}}}, [item for item in {{{items}}}]" for items in displays) + "]")
        self.assertEqual(self.output(), self.output())
        self.assertEqual(len(self.entries()), 1)

    def test_a_disk_that_is_full(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

        self.assertEqual(self.eml("run", "app/a.py", env=self.env, preexec_fn=limit).stdout, "1\n")
        self.assertEqual(self.entries(), [])

    def test_a_cache_that_cannot_be_written(self):
        self.write("cache", "a file in the way")
        self.assertEqual(self.output(), "1\n")

    def test_many_runs_at_once(self):
        processes = [self.start("run", "app/a.py", env=self.env) for _ in range(6)]
        self.assertEqual([process.communicate(timeout=60) for process in processes], [("1\n", "")] * 6)
        self.assertEqual(len(self.entries()), 1)

    def test_each_level_of_optimisation_has_its_own_code(self):
        self.define("__debug__")
        self.assertEqual(self.output(), "True\n")
        self.env["PYTHONOPTIMIZE"] = "1"
        self.assertEqual(self.output(), "False\n")


class SearchPathTest(CliTest):
    def make_environment(self, folder):
        self.write(f"{folder}/pyvenv.cfg", "")
        self.write(f"{folder}/lib/python3.14/site-packages/origin.py", f"name = '{folder}'\n")

    def origin(self, **env):
        self.write("project/src/a.eml", "import origin\norigin.name^0\n")
        return self.eml("run", "project/src/a.eml", env=env).stdout.strip()

    def test_the_order_of_places(self):
        for folder in [".venv", "project/venv", "active"]:
            self.make_environment(folder)
        self.write("listed/origin.eml", "'listed' => name\n")
        active = str(self.folder / "active")
        self.assertEqual(self.origin(), "project/venv")
        self.assertEqual(self.origin(VIRTUAL_ENV=active), "active")
        self.assertEqual(self.origin(CONDA_PREFIX=active, CONDA_DEFAULT_ENV="work"), "active")
        self.assertEqual(self.origin(CONDA_PREFIX=active, CONDA_DEFAULT_ENV="base"), "project/venv")
        self.assertEqual(self.origin(VIRTUAL_ENV=active, PYTHONPATH="nowhere:listed"), "listed")

    def test_pth_files(self):
        self.write(".venv/pyvenv.cfg", "")
        lines = "\ufeff# note\r\n../../../../extra\r\nimport builtins; builtins.mark = 'ran'\r\n"
        self.write(".venv/lib/python3.12/site-packages/extra.pth", lines.encode())
        self.write("extra/origin.py", "name = mark\n")
        self.assertEqual(self.origin(), "ran")


@needs_library
class ExecutableTest(CliTest):
    def child(self, *words, env=None):
        code = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))"
        return self.eml("run", "-c", code, *words, env=env).stdout

    def test_it_takes_pythons_arguments(self):
        self.write("script", "import sys; print(sys.implementation.name, 3^2, sys.argv)\n")
        self.assertEqual(self.child("script", "-c"), "eml 1 ['script', '-c']\n")
        code = "import sys; print(sys.flags.isolated, __debug__, sys._xoptions, 'listed' in str(sys.path))"
        listed = {"PYTHONPATH": "listed"}
        self.assertEqual(self.child("-c", code, env=listed), "0 True {} True\n")
        isolated = self.child("-IO", "-X", "a=b", "-Xc", "-c", code, env=listed)
        self.assertEqual(isolated, "1 False {'a': 'b', 'c': True} False\n")
        self.assertEqual(self.child("-E", "-c", code, env=listed), "0 True {} False\n")

    def test_a_binary_that_was_copied_alone(self):
        shutil.copy(EML, self.folder / "eml")
        self.write("script.py", "print('child')\n")
        code = "import os, sys; os.execv(sys.executable, [sys.executable, 'script.py'])"
        env = {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.assertEqual(self.eml("run", "-c", code, env=env, executable=self.folder / "eml").stdout, "child\n")

    def test_the_encoding_of_the_streams(self):
        done = self.eml("run", "-c", "print('é')", env={"PYTHONIOENCODING": "ascii:backslashreplace"})
        self.assertEqual(done.stdout, "\\xe9\n")


@needs_library
class EndingTest(CliTest):
    def test_markers_suggestions_and_the_librarys_source(self):
        self.write("a.py", "import json\ntry:\n    json.loads('{')\nexcept ValueError:\n    print(1 + json.lods)\n")
        errors = self.eml("run", "a.py", status=1).stderr
        self.assertIn("    return _default_decoder.decode(s)\n", errors)
        self.assertIn("    print(1 + json.lods)\n              ^^^^^^^^^\n", errors)
        self.assertTrue(errors.endswith("Did you mean: 'loads'?\n"), errors)

    def test_the_order_of_the_last_things(self):
        self.write("a.py", """
            import atexit, sys, threading
            class Last:
                def __del__(self):
                    print("finalized", sys.is_finalizing())
            kept = Last()
            atexit.register(print, "exit function")
            threading.Thread(target=lambda: (threading.main_thread().join(), print("thread"))).start()
            sys.excepthook = lambda kind, error, traceback: print("hook", error)
            raise KeyError(1)
        """)
        self.assertEqual(self.eml("run", "a.py", status=1).stdout, "hook 1\nthread\nexit function\nfinalized True\n")


@needs_library
class ToolsTest(CliTest):
    PROGRAM = """
        import asyncio, dataclasses, re
        import installed, own.part

        @dataclasses.dataclass
        class Word:
            text: str

        async def first(text):
            await asyncio.sleep(0)
            return Word(re.match("[a-z]+", text)[0])

        asyncio.run(first(installed.lower(own.part.greet())))^0

    """

    def setUp(self):
        super().setUp()
        self.write(".venv/pyvenv.cfg", "")
        self.write(".venv/lib/python3.14/site-packages/installed.py", "def lower(text):\n    return text.lower()\n")
        self.write("own/part.eml", "def greet():\n    return 'Hello there'\n")
        self.write("a.eml", self.PROGRAM)

    def test_a_trace_holds_only_the_programs_own_code(self):
        events = [json.loads(line) for line in self.eml("trace", "a.eml").stdout.splitlines()]
        self.assertEqual([event["fn"] for event in events if event["type"] == "eml:call"], ["own.part.greet", "first"])
        self.assertEqual([event["text"] for event in events if event["type"] == "eml:output"], ["Word(text='hello')"])
        self.assertEqual(events[-1]["type"], "eml:run:done")

    def test_profile(self):
        done = self.eml("run", "--profile", "a.eml")
        self.assertEqual(done.stdout, "Word(text='hello')\n")
        self.assertNotIn("Traceback", done.stderr)

    def test_repl(self):
        done = self.eml("repl", stdin=self.read("a.eml"))
        self.assertEqual((done.stdout, done.stderr), ("Word(text='hello')\n", ""))
