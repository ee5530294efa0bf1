import os
import pty
import select
import signal

from support import EML, CliTest


class ReplTest(CliTest):
    def open_terminal(self):
        """Starts plain `eml` on a pseudo-terminal."""
        environment = self.environment({"XDG_STATE_HOME": str(self.folder), "TERM": "xterm", "LC_ALL": "C"})
        self.child, self.terminal = pty.fork()
        if self.child == 0:
            os.chdir(self.folder)
            os.execve(EML, [EML], environment)
        self.addCleanup(os.close, self.terminal)
        self.type("")

    def type(self, keys, until="eml> "):
        """Returns what appears up to the next prompt."""
        os.write(self.terminal, keys.encode())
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
