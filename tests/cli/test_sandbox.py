"""The sandbox's flags, and MCP as bytes on a pipe. tests/clients/mcp.test.mjs uses the official clients."""

import json
import resource
import signal
import subprocess
from pathlib import Path

from support import CPYTHON, CliTest, needs_cpython, needs_library, needs_sandbox

PATIENT = "--timeout=50"


@needs_sandbox
class SandboxFlagsTest(CliTest):
    def sandboxed(self, code, *flags, **options):
        return self.eml("run", "--sandbox", *flags, self.write("a.py", code), **options)

    def test_steps(self):
        code = "for i in range(1000): pass\nprint('end')\n"
        self.assertIn("StepLimitExceeded", self.sandboxed(code, "--max-steps=100", status=1).stderr)
        self.assertEqual(self.sandboxed(code, "--max-steps", "5000").stdout, "end\n")
        self.sandboxed("for i in range(2100000): pass\n", "--max-steps=9000000", PATIENT)

    def test_time(self):
        done = self.sandboxed("import time\ntime.sleep(40)\n", "--timeout=0.25", status=1)
        self.assertIn("limit of 0.25 seconds", done.stderr)

    def test_memory(self):
        code = "print(len(b'x' * (40 << 20)))\n"
        self.assertIn("MemoryError", self.sandboxed(code, "--memory=16", PATIENT, status=1).stderr)
        self.assertEqual(self.sandboxed(code, "--memory=64", PATIENT).stdout, f"{40 << 20}\n")

    def test_output(self):
        self.assertEqual(self.sandboxed("print('x' * 9)\n", "--max-output=10").stdout, "x" * 9 + "\n")
        done = self.sandboxed("print('x' * 11)\n", "--max-output=10", status=1)
        self.assertEqual(done.stdout, "x" * 10)
        self.assertIn("10 bytes of output", done.stderr)
        self.assertEqual(len(self.sandboxed("print('x' * 3000000)\n", "--max-output=4000000", PATIENT).stdout), 3000001)

    def test_bad_flags(self):
        for flag in [
            "--timeout=0",
            "--timeout=nan",
            "--timeout=1s",
            "--memory=0",
            "--max-steps=x",
            "--max-output=1k",
            "--file=missing",
            "--file=.",
        ]:
            with self.subTest(flag):
                self.assertRegex(
                    self.sandboxed("print(1)\n", flag, status=1).stderr, "must be|cannot read|regular file"
                )
        self.assertIn("goes with --sandbox", self.eml("run", "--timeout=1", "a.py", status=1).stderr)
        self.assertIn("--stdin", self.eml("run", "--sandbox", "--stdin", "-", status=1).stderr)

    def test_an_ordinary_run_leaves_those_flags_to_the_program(self):
        self.write("a.py", "import sys\nprint(sys.argv[1:])\n")
        self.assertEqual(self.eml("run", "a.py", "--file", "x", "--stdin").stdout, "['--file', 'x', '--stdin']\n")

    @needs_library
    def test_files(self):
        self.write("data/a.txt", "one\ntwo\n")
        self.write("data/secret.txt", "hidden")
        done = self.sandboxed(
            f"""
            import os, pathlib
            first, second = open("data/a.txt", "rb", 0), open("./data/../data/a.txt", "rb", 0)
            print(first.read(2), second.read(5), first.read(1), first.seek(-2, 2), first.read(), second.tell())
            path = pathlib.Path({str(self.folder)!r}, "data", "a.txt")
            print(path.read_text().split(), path.is_file(), os.path.getsize(path), os.path.exists("data/secret.txt"))
            for _ in range(200):
                open(os.path.abspath("data/a.txt")).close()
            for name, mode in [("data/secret.txt", "r"), (path, "w"), (path, "r+"), (path, "a")]:
                try:
                    open(name, mode)
                except PermissionError:
                    print("refused")
            """,
            "--file",
            "data/a.txt",
            PATIENT,
        )
        self.assertEqual(
            done.stdout, "b'on' b'one\\nt' b'e' 6 b'o\\n' 5\n['one', 'two'] True 8 False\n" + "refused\n" * 4
        )
        self.assertEqual(self.read("data/a.txt"), "one\ntwo\n")

    @needs_library
    def test_the_library_finds_no_home(self):
        done = self.sandboxed(
            "import os, sysconfig\nsysconfig.get_paths()\nprint(os.path.expanduser('~'), os.getuid(), os.getcwd())\n",
            PATIENT,
        )
        self.assertEqual(done.stdout, "~ 65534 /\n")

    def test_input_is_passed_only_on_request(self):
        code = "import sys\nprint(len(sys.stdin.read()))\n"
        self.assertEqual(self.sandboxed(code, stdin="abc").stdout, "0\n")
        self.assertEqual(self.sandboxed(code, "--stdin", PATIENT, stdin="é" * 300000).stdout, "300000\n")

    def test_output_streams(self):
        process = self.start(
            "run", "--sandbox", "--stdin", PATIENT, self.write("a.py", "print('name?')\nprint(input() * 2)\n")
        )
        self.assertEqual(process.stdout.readline(), "name?\n")
        self.assertEqual(process.communicate("ab\n"), ("abab\n", ""))

    def test_ignored_sigchld(self):
        def ignore():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        self.assertEqual(self.sandboxed("print(1)\nraise SystemExit(3)\n", status=3, preexec_fn=ignore).stdout, "1\n")
        self.write("t/a.eml", "1^0\nraise SystemExit(3)\n")
        self.write("t/a.out", "1\n")
        self.assertIn("status 3", self.eml("test", "--dir=t", status=1, preexec_fn=ignore).stdout)

    def test_a_limit_on_data(self):
        for mebibytes in [70, 140, 270, 520]:

            def limit(size=mebibytes << 20):
                resource.setrlimit(resource.RLIMIT_DATA, (size, size))

            with self.subTest(mebibytes):
                self.assertEqual(
                    self.sandboxed("print(len('x' * 20000000))\n", PATIENT, preexec_fn=limit).stdout, "20000000\n"
                )


def request(number, method, **parameters):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}) + "\n"


def python_call(number, source):
    return request(number, "tools/call", name="run_python", arguments={"source": source})


def cancellation(number):
    return json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}) + "\n"


@needs_sandbox
class McpTest(CliTest):
    def replies(self, lines, *flags):
        return [json.loads(line) for line in self.eml("mcp", *flags, stdin="".join(lines)).stdout.split("\n")[:-1]]

    def test_cancelled_calls_get_no_reply(self):
        process = self.start("mcp", "--timeout=600")
        process.stdin.write(
            python_call(1, "while True: pass") + python_call("1", "while True: pass") + request(2, "ping")
        )
        process.stdin.flush()
        self.assertEqual(json.loads(process.stdout.readline())["id"], 2)
        output, _ = process.communicate(
            cancellation("1") + cancellation(99) + cancellation(1) + python_call(3, "6 * 7"), 50
        )
        reply = json.loads(output)
        self.assertEqual((reply["id"], reply["result"]["structuredContent"]["result"]["value"]), (3, "42"))

    def test_lone_surrogates(self):
        sources = ["'\ud83d'", "raise ValueError('\\ud83d')", "class A:\n    def __repr__(self): return '\\udc00'\nA()"]
        replies = self.replies([python_call(*each) for each in enumerate(sources)] + [request(3, "\ud83d")], PATIENT)
        json.dumps(replies, ensure_ascii=False).encode()
        envelopes = [reply["result"]["structuredContent"] for reply in replies[:3]]
        self.assertEqual([envelope["errors"][0]["code"] for envelope in envelopes[:2]], ["SyntaxError", "ValueError"])
        self.assertEqual(envelopes[2]["result"]["value"], "\ufffd")
        self.assertEqual((replies[3]["id"], replies[3]["error"]["code"]), (3, -32601))

    def test_revisions(self):
        old = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
        replies = self.replies(request(1, "initialize", protocolVersion=revision) for revision in [*old, "1999-01-01"])
        self.assertEqual([reply["result"]["protocolVersion"] for reply in replies], [*old, old[-1]])
        key = "io.modelcontextprotocol/protocolVersion"
        future, bare = self.replies(
            request(1, "tools/list", _meta={key: each}) for each in ["2099-01-01", "2026-07-28"]
        )
        self.assertEqual((future["error"]["code"], future["error"]["data"]["supported"]), (-32022, ["2026-07-28"]))
        self.assertEqual(bare["error"]["code"], -32602)

    @needs_cpython
    @needs_library
    def test_snippets_give_what_cpython_gives(self):
        """A model wrote these before any was run."""
        parts = (Path(__file__).parent / "snippets.txt").read_text(encoding="utf-8").split("# --- ")[1:]
        snippets = dict(part.split("\n", 1) for part in parts)
        process = self.start("mcp", PATIENT)
        for name, source in snippets.items():
            with self.subTest(name):
                process.stdin.write(python_call(name, source))
                process.stdin.flush()
                envelope = json.loads(process.stdout.readline())["result"]["structuredContent"]
                if "zoneinfo" in source and not Path("/usr/share/zoneinfo/Asia/Tokyo").exists():
                    self.skipTest("needs the system's time zones")
                if "import sqlite3" in source:
                    self.assertEqual(envelope["errors"][0]["code"], "E_UNSUPPORTED")
                    continue
                expected = subprocess.run([CPYTHON, "-I", "-c", source], capture_output=True, check=True).stdout
                self.assertEqual(envelope["result"]["output"], expected.decode(), envelope["result"]["errors"])
                self.assertEqual(envelope["result"]["status"], 0)
