import re
import signal
import subprocess

from support import ROOT, WITH_PYTHON, CliTest, needs_library, needs_sandbox


class BothEngines:
    """What a user must not be able to tell apart."""

    def run_file(self, *words, **options):
        return self.eml("run", f"--engine={self.engine}", *words, env=WITH_PYTHON, **options)

    def test_arguments_input_and_status(self):
        self.write("a.eml", "import sys\n[sys.argv, input(), __name__]^0\nsys.exit(7)\n")
        done = self.run_file("a.eml", "--jit=off", "x", "--jit=on", "-h", stdin="é\n", status=7)
        self.assertEqual(done.stdout, "[['a.eml', 'x', '--jit=on', '-h'], 'é', '__main__']\n")
        self.assertEqual(self.files(), ["a.eml"])

    def test_exit_with_a_message(self):
        self.write("a.eml", "import sys\nsys.exit('no good')\n")
        self.assertEqual(self.run_file("a.eml", status=1).stderr, "no good\n")

    def test_program_on_standard_input(self):
        done = self.run_file("-", stdin="1^0\n\n1 / 0 => x\n", status=1)
        self.assertEqual(done.stdout, "1\n")
        self.assertIn('File "<stdin>", line 3, in <module>', done.stderr)

    def test_modules_beside_the_program(self):
        self.write("my app/first.eml", "import second\ndef twice(n):\n    return second.BASE * n\n__name__^0\n")
        self.write("my app/second.py", "import third\nBASE = third.one + 1\n")
        self.write("my app/third.eml", "1 => one\n")
        self.write("my app/main.eml", "from first import twice\nimport seams\n[twice(21), seams.row_count([], [])]^0\n")
        before = self.files()
        self.assertEqual(self.run_file("my app/main.eml").stdout, "first\n[42, True]\n")
        self.assertEqual(self.files(), before)

    def test_traceback_shows_eml_files_and_lines(self):
        self.write("helper.eml", "# A comment.\n\n\ndef share(n):\n    10 / n => part\n    return part\n")
        self.write("a.eml", """
            # Another.

            import helper
            try:
                helper.share(0)^0
            except ZeroDivisionError as error:
                raise KeyError("share") from error
        """)
        # Only the native engine knows the columns to put markers under.
        self.assertEqual(re.sub(r"(?m)^ +[~^]+\n", "", self.run_file("a.eml", status=1).stderr), (
            'Traceback (most recent call last):\n  File "a.eml", line 5, in <module>\n    helper.share(0)^0\n'
            '  File "helper.eml", line 5, in share\n    10 / n => part\nZeroDivisionError: division by zero\n\n'
            "The above exception was the direct cause of the following exception:\n\n"
            'Traceback (most recent call last):\n  File "a.eml", line 7, in <module>\n'
            "    raise KeyError(\"share\") from error\nKeyError: 'share'\n"
        ))

    def test_files_as_people_save_them(self):
        self.write("dossier é/a b.eml", b'\xef\xbb\xbfif True:\r\n\t"\xc3\xa9"^0\r\n1 / 0')
        done = self.run_file("dossier é/a b.eml", status=1)
        self.assertEqual(done.stdout, "é\n")
        self.assertIn('a b.eml", line 3', done.stderr)

    def test_an_error_in_a_module_stops_everything(self):
        self.write("helper.eml", "x = 5\n")
        done = self.run_file(self.write("a.eml", "1^0\nimport helper\n"), status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("helper.eml:1:", done.stderr)

    @needs_library
    def test_worker_processes(self):
        self.write("shapes/__init__.eml", "def cube(n):\n    return n^3\n")
        self.write("a.eml", """
            import multiprocessing
            from shapes import cube
            def square(n):
                return n^2
            if __name__ = "__main__":
                multiprocessing.get_start_method()^0
                for method in ["fork", "spawn", "forkserver"]:
                    with multiprocessing.get_context(method).Pool(1) as pool:
                        (pool.map(square, [1:3]) + pool.map(cube, [2]))^0
        """)
        self.assertEqual(self.run_file("a.eml").stdout, "fork\n" + "[1, 4, 9, 8]\n" * 3)

    def test_files_that_have_the_names_of_standard_modules(self):
        for name in ["ast.py", "types.py", "heapq.eml", "time.py", "abc.py"]:
            self.write(name, "print('mine')\n" if name.endswith(".py") else "'mine'^0\n")
        self.write("a.eml", "import ast, types, heapq, time\n")
        self.assertEqual(self.run_file("a.eml").stdout, "mine\n" * 3)

    @needs_library
    def test_a_module_a_command_and_a_folder(self):
        self.write("tool/__init__.py", "BASE = 3\n")
        self.write("tool/__main__.eml", "import sys, tool\n[__name__, tool.BASE^2, sys.argv[1:]]^0\n")
        shown = "['__main__', 9, ['--jit=off', '-m']]\n"
        self.assertEqual(self.run_file("-m", "tool", "--jit=off", "-m").stdout, shown)
        self.write("app/__main__.eml", "from sibling import x\nx^0\n")
        self.write("app/sibling.py", "x = 5\n")
        self.assertEqual(self.run_file("app").stdout, "5\n")
        self.assertEqual(self.run_file("-c", "import sys; print(3^2, sys.argv)", "-x").stdout, "1 ['-c', '-x']\n")
        self.assertEqual(self.run_file("--eml", "-c", "print(3^2)").stdout, "9\n")
        self.assertIn("No module named absent", self.run_file("-m", "absent", status=1).stderr)

    def test_new_flags_after_the_file_are_the_programs(self):
        self.write("a.eml", "import sys\nsys.argv[1:]^0\n")
        self.assertEqual(self.run_file("a.eml", "-m", "x", "--eml").stdout, "['-m', 'x', '--eml']\n")

    def test_a_declared_encoding(self):
        self.write("helper.py", b"# coding: cp1252\nsign = '\x80'\n")
        self.write("a.py", b"# -*- coding: latin-1 -*-\nimport helper\nprint('\xe9', helper.sign)\n")
        self.assertEqual(self.run_file("a.py").stdout, "é €\n")


class NativeTest(BothEngines, CliTest):
    engine = "native"

    def test_interrupt(self):
        self.write("a.eml", "try:\n    print('go', flush=True)\n    while True:\n        pass\nfinally:\n    'end'^0\n")
        process = self.start("run", "a.eml")
        self.assertEqual(process.stdout.readline(), "go\n")
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=30)
        self.assertEqual((process.returncode, output), (130, "end\n"))
        self.assertTrue(errors.endswith("KeyboardInterrupt\n"))

    def test_closed_pipe_ends_it_quietly(self):
        for command in ["run", "trace"]:
            process = self.start(command, self.write("a.eml", "while True:\n    1^0\n"))
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.wait(timeout=30), process.stderr.read()), (1, ""))

    def test_repeated_frames_are_counted(self):
        done = self.run_file(self.write("a.eml", "def f():\n    f()\nf()\n"), status=1)
        self.assertRegex(done.stderr, r"\[Previous line repeated 99\d more times\]\nRecursionError")

    def test_examples_run(self):
        for example in [*ROOT.glob("examples/*.eml"), *ROOT.glob("examples/python/*.py")]:
            with self.subTest(example.name):
                done = self.run_file(example)
                self.assertEqual((bool(done.stdout), done.stderr), (True, ""))

    @needs_library
    def test_the_audit_example_prints_what_its_page_shows(self):
        shown = (ROOT / "docs/seams.md").read_text(encoding="utf-8").split("orders.csv\n")[1].split("```")[0]
        done = self.run_file(ROOT / "examples/audit/audit.eml", ROOT / "examples/audit/orders.csv", status=1)
        self.assertEqual(done.stdout, shown)
        self.assertIn("dedup loses 4500 only after tidy", self.read("audit.html"))

    def test_seams_written_out_works_in_plain_python(self):
        self.eml("transpile", "--module", "seams", "--out", "seams.py")
        code = "import seams; print(seams.ledger({'drop': lambda rows: rows[1:]}, sum, [2, 3]).lost)"
        self.assertEqual(subprocess.check_output([WITH_PYTHON["EML_PYTHON"], "-c", code], cwd=self.folder), b"2\n")


class PythonTest(BothEngines, CliTest):
    engine = "python"

    def test_a_signal_passes_through(self):
        self.run_file(self.write("a.eml", "import os\nos.kill(os.getpid(), 15)\n"), status=-signal.SIGTERM)

    def test_the_working_folder_does_not_hide_modules(self):
        self.write("ast.py", "raise SystemExit(9)\n")
        self.assertEqual(self.run_file(self.write("app/a.eml", "1^0\n")).stdout, "1\n")


@needs_sandbox
class SandboxTest(CliTest):
    def sandboxed(self, code, status=1):
        return self.eml("run", "--sandbox", self.write("a.eml", code), status=status, env=WITH_PYTHON)

    def test_an_ordinary_program(self):
        done = self.sandboxed("import json, sys\njson.dumps([2**70])^0\nprint('e', file=sys.stderr)\nsys.exit(4)\n", 4)
        self.assertEqual((done.stdout, done.stderr), (f"[{2**70}]\n", "e\n"))

    def test_limits_keep_the_output_so_far(self):
        for code, complaint in [
            ("while True:\n    pass", "StepLimitExceeded"),
            ("'x' * 10**11", "MemoryError"),
            ("[bytes(10**6) + bytes(1) for _ in [1:1000]]", "MemoryError"),
            ("while True:\n    'x' * 1000^0", "1 MiB of output"),
            ("sum(range(10**15))", "5 seconds"),
        ]:
            with self.subTest(code):
                done = self.sandboxed(f"'so far'^0\n{code}\n")
                self.assertTrue(done.stdout.startswith("so far\n"))
                self.assertLessEqual(len(done.stdout), 1 << 20)
                self.assertIn(complaint, done.stderr)

    def test_no_files_modules_or_python(self):
        self.write("helper.eml", "1^0\n")
        self.assertIn("PermissionError", self.sandboxed("open('helper.eml').read()^0\n").stderr)
        self.assertIn("PermissionError", self.sandboxed("open('new.txt', 'w')\n").stderr)
        for module in ["helper", "sqlite3"]:
            self.assertIn("the sandbox has no Python", self.sandboxed(f"import {module}\n").stderr)
        self.assertEqual(self.files(), ["a.eml", "helper.eml"])

    @needs_library
    def test_the_library_reaches_no_file_process_or_network(self):
        self.write("secret.py", "print('read')\n")
        for attempt in [
            "os.listdir('.')", "os.stat('secret.py')", "os.open('new', os.O_CREAT)", "os.mkdir('new')", "os.fork()",
            "os.system('true')", "subprocess.run(['true'])", "socket.socket()", "pathlib.Path('secret.py').read_text()",
            f"_eml.load_code('{self.folder}/secret.py')", "os.kill(os.getppid(), 0)",
        ]:
            with self.subTest(attempt):
                done = self.sandboxed(f"import _eml, os, pathlib, socket, subprocess\n{attempt}\n")
                self.assertIn("PermissionError", done.stderr)
        done = self.sandboxed(f"import sys\nsys.path.append('{self.folder}')\nif True:\n    import secret\n")
        self.assertIn("ModuleNotFoundError", done.stderr)
        self.assertEqual(self.files(), ["a.eml", "secret.py"])

    @needs_library
    def test_threads_and_asyncio_work(self):
        done = self.sandboxed("""
            import asyncio, re
            async def main():
                return await asyncio.to_thread(re.sub, "a+", "-", "baaad")
            asyncio.run(main())^0
        """, 0)
        self.assertEqual((done.stdout, done.stderr), ("b-d\n", ""))
