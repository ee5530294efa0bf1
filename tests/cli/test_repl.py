import os
import pty
import select
import signal
import subprocess
import textwrap

from support import EML, CliTest, needs_library


class ReplTest(CliTest):
    def open_terminal(self, locale="C"):
        """Starts plain `eml` on a pseudo-terminal."""
        environment = self.environment({"XDG_STATE_HOME": str(self.folder), "TERM": "xterm", "LC_ALL": locale})
        self.child, self.terminal = pty.fork()
        if self.child == 0:
            os.chdir(self.folder)
            os.execve(EML, [EML], environment)
        self.addCleanup(os.close, self.terminal)
        self.type("")

    def type(self, keys, until="eml> "):
        """Returns what appears up to the next prompt."""
        os.write(self.terminal, keys.encode(errors="surrogateescape"))
        seen = b""
        while until.encode() not in seen:
            self.assertTrue(select.select([self.terminal], [], [], 30)[0], f"waiting for {until!r} after {seen!r}")
            seen += os.read(self.terminal, 4096)
        return seen.decode().replace("\r", "")

    def leave(self, keys="\x04"):
        os.write(self.terminal, keys.encode())
        ending = os.pidfd_open(self.child)
        self.addCleanup(os.close, ending)
        if not select.select([ending], [], [], 30)[0]:
            os.kill(self.child, signal.SIGKILL)
            self.fail(f"the REPL did not leave after {keys!r}")
        return os.waitstatus_to_exitcode(os.waitpid(self.child, 0)[1])

    def test_values_blocks_and_python(self):
        self.open_terminal()
        self.assertIn("\n55\n", self.type("Σ(i, i in [1:10])\r"))
        self.assertIn("\nsum(i for i in range(1, 11))\n", self.type(":python\r"))
        self.type("def twice(n):\r", until="...  ")
        self.type("\treturn n * 2\r", until="...  ")
        self.type("\r")
        self.assertIn("\n'aa'\n", self.type("twice('a')\r"))
        self.type("x^+1\r")
        self.assertIn("\nx += 1\n", self.type(":python x^+1\r"))
        self.assertEqual(self.leave(), 0)

    def test_state_survives_errors_and_interrupts(self):
        self.open_terminal()
        self.type("7 => kept\r")
        self.assertIn("ZeroDivisionError", self.type("failed^+1 / 0\r"))
        self.assertIn("E_PARSE", self.type("kept = 5 5\r"))
        self.assertIn("not available natively", self.type("import sqlite3\r"))
        self.type("half typed", until="typed")
        self.type("\x03")
        self.type("while print('go' * 2) or True:\r", until="...  ")
        self.type("  while True: pass\r", until="...  ")
        self.type("\r", until="gogo")
        self.assertIn("KeyboardInterrupt", self.type("\x03"))
        self.type("failed^+2\r")
        self.assertIn("\n14\n", self.type("kept * failed\r"))
        self.assertEqual(self.leave("raise SystemExit(3)\r"), 3)

    def test_completion_editing_and_history(self):
        self.open_terminal()
        self.type("'abc' => greeting\r")
        self.assertIn("\n'ABC'\n", self.type("gree\t.upp\t()\r"))
        self.assertIn("\n120\n", self.type("20\x011\r"))
        self.leave()
        self.open_terminal()
        self.assertIn("\n120\n", self.type("\x1b[A\r"))
        self.leave()

    def test_piped_input_has_no_prompts(self):
        self.write("helper.eml", "5 => five\n")
        done = self.eml("repl", stdin="import helper\nhelper.five\nNone\nfor i in [1:2]:\n    i^0")
        self.assertEqual(done.stdout, "5\n1\n2\n")

    def test_a_variable_named_list_outlives_its_input(self):
        done = self.eml("repl", stdin="list^+[1]\nlist^0\nlist^+(list + [2])\ndel list\nlist\n")
        self.assertEqual(done.stdout, "[1]\n[1, 2]\n<class 'list'>\n")
        self.assertEqual(self.eml("repl", stdin="1 => lst\n2 => `list`\nlist\n").stdout, "2\n")

    def test_the_last_value(self):
        self.assertEqual(self.eml("repl", stdin="6 * 7\nNone\n_ + 1\n1 => _\n9\n_\n").stdout, "42\n43\n9\n1\n")

    @needs_library
    def test_help(self):
        text = "help\ndef f(a, b=2):\n    'Adds up.'\n\nhelp(f)\n3 => help\nhelp\nexit\n1\n"
        done = self.eml("repl", stdin=text)
        self.assertRegex(done.stdout, r"(?s):python CODE.*f\(a, b=2\)\n +Adds up\..*\n3\n$")

    PASTED = (
        "class A:\n    def f(self):\n        return 1\n\n    # more\n    \n    def g(self):\n"
        "        return 'a\tb'\n\n\nif 0:\n    pass\n\nelse:\n    len(A().g()) * 111 + A().f()^0\n\n"
    )

    def test_blank_lines_inside_a_pasted_block(self):
        self.open_terminal()
        self.assertNotIn("E_", self.type(self.PASTED.replace("\n", "\r"), until="334"))
        # The prompt may not be back yet, and the terminal would swallow a Ctrl-D typed before it.
        self.leave("raise SystemExit\r")

    def test_blank_lines_inside_a_piped_block(self):
        text = self.PASTED + "for i in [1:1]:\n    input()^0\n\nits input\n"
        self.assertEqual(self.eml("repl", stdin=text).stdout, "334\nits input\n")
        with open(self.folder / self.write("lines", text.encode())) as file:
            done = subprocess.run([EML, "repl"], stdin=file, capture_output=True, check=True, timeout=60)
        self.assertEqual(done.stdout, b"334\nits input\n")

    @needs_library
    def test_top_level_await(self):
        done = self.eml("repl", stdin=textwrap.dedent("""
            import asyncio
            async def later():
                return asyncio.create_task(asyncio.sleep(0.01, 7))

            await later() => task
            await task * 6
            await asyncio.wait_for(asyncio.sleep(50), 0)
            async with asyncio.Lock():
                _^0

            def f():
                await task

            """))
        self.assertEqual(done.stdout, "42\n42\n")
        self.assertRegex(done.stderr, "(?s)TimeoutError.*'await' belongs inside")

    def test_starting_with_a_file(self):
        self.write("lib/helper.eml", "5 => five\n")
        self.write("lib/a.eml", "import sys\ncount^+len(sys.argv)\n1 / 0\n")
        done = self.eml("repl", "lib/a.eml", "--", "x", stdin="count^+1\nimport helper\ncount * helper.five\n")
        self.assertEqual(done.stdout, "15\n")
        self.assertIn("ZeroDivisionError", done.stderr)
        self.assertEqual(self.eml("repl", self.write("b.py", "x = 5 ^ 3\n"), stdin="x^+1\nx\n").stdout, "7\n")
        self.assertIn("E_PARSE", self.eml("repl", self.write("c.eml", "x = 1\n"), status=1).stderr)

    def test_only_a_full_disk_spoils_the_status(self):
        self.eml("repl", stdin="raise ValueError('[Errno 28] said a log')\n")
        done = self.eml("repl", stdin="with open('/dev/full', 'w') as file:\n    file.write('a')\n\n7\n", status=1)
        self.assertEqual(done.stdout, "7\n")

    def test_a_refused_import_spoils_nothing(self):
        self.write("matrix.eml", "<M>([[1]]) => m\n")
        self.write("late.eml", "__import__('_sql' + 'ite3')\n")
        self.write("direct.eml", "import sqlite3\n")
        for module in ["matrix", "late", "direct", "sqlite3"]:
            with self.subTest(module):
                done = self.eml("repl", stdin=f"import {module}\nimport math\nmath.isqrt(49)\nimport {module}\n8\n")
                self.assertEqual((done.stdout, done.stderr.count("not available natively")), ("7\n8\n", 2))

    @needs_library
    def test_text_survives_any_locale(self):
        for locale in ["POSIX", "xx_XX.ISO-8859-1"]:
            with self.subTest(locale):
                self.open_terminal(locale)
                self.type("import locale; locale.setlocale(locale.LC_ALL, 'C') => _\r")
                self.assertIn(r"'\xe9\xd7\u03a3\U0001f600'", self.type("ascii('é×Σ😀')^0\r"))
                self.assertIn("\n233\n", self.type("ord('\udce9')\r"))
                self.leave()
