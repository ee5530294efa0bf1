"""Programs with arguments and packages under `trace`, `bugs`, `case` and the profiler, and what those must not lose."""

import json
import re
import signal

from support import WITH_PYTHON, CliTest, needs_library

ECHO = "import sys\nsys.argv[1:]^0\n"


class UnderToolsTest(CliTest):
    def write_package(self):
        self.write("shop/__init__.eml", "")
        self.write("shop/prices.eml", "def share(n):\n    return 12 // n\n")
        self.write("shop/__main__.eml", "# Shares.\nimport sys\nfrom .prices import share\nshare(int(sys.argv[1]))^0\n")

    def events(self, *words, **options):
        return [json.loads(line) for line in self.eml("trace", *words, **options).stdout.splitlines()]

    def test_trace_passes_arguments_to_both_runs(self):
        events = self.events(self.write("a.eml", ECHO), "--run", "--", "--out", "x", env=WITH_PYTHON)
        (comparison,) = [event for event in events if event["type"] == "eml:equiv"]
        self.assertEqual((comparison["ok"], comparison["expected"]), (True, "['--out', 'x']\n"))
        self.assertIn("go after `--`", self.eml("trace", "a.eml", "x", status=1).stderr)

    @needs_library
    def test_trace_of_a_module(self):
        self.write_package()
        events = self.events("-m", "shop", "--only=run,call,output", "--", "4")
        self.assertEqual(
            [event["type"] for event in events], ["eml:run:start", "eml:call", "eml:output", "eml:run:done"]
        )
        self.assertEqual((events[0]["file"], events[2]["text"]), ("__main__.eml", "3"))
        self.assertIn("no module named shop.nothing", self.eml("trace", "-m", "shop.nothing", status=1).stderr)

    @needs_library
    def test_bugs_of_a_module(self):
        self.write_package()
        self.assertEqual(self.eml("bugs", "--run", "-m", "shop", "--", "4").stdout, "__main__.eml: no bugs found\n")
        (bug,) = json.loads(self.eml("bugs", "--run", "--json", "-m", "shop", "--", "0", status=1).stdout)["bugs"]
        self.assertEqual((bug["code"], bug["eml"]["line"]), ("RUNTIME_ZeroDivisionError", 4))

    def test_bugs_says_how_the_run_ended(self):
        self.write(
            "a.eml", "import sys\nif not sys.argv[1:]:\n    print('usage: a N', file=sys.stderr)\n    sys.exit(2)\n"
        )
        text = self.eml("bugs", "--run", "a.eml").stdout
        self.assertIn("exited with status 2, after writing:\n  | usage: a N\n", text)
        self.assertNotIn("no bugs found", text)
        report = json.loads(self.eml("bugs", "--run", "--json", "a.eml").stdout)
        self.assertEqual(report["exit"], {"status": 2, "lastOutput": "usage: a N"})
        self.assertEqual(self.eml("bugs", "--run", "a.eml", "--", "1").stdout, "a.eml: no bugs found\n")
        self.write("b.py", "import sqlite3, sys\nsys.exit('usage: b ' + sys.argv[1])\n")
        self.assertIn("| usage: b x\n", self.eml("bugs", "--run", "b.py", "--", "x", env=WITH_PYTHON).stdout)

    def test_a_case_page_records_the_arguments(self):
        self.eml("case", self.write("a.eml", ECHO), "--out=a.md", "--", "two words", "```")
        self.assertIn("['two words', '```']\n", self.read("a.md"))
        self.eml("case", "--check=a.md")
        self.eml("case", "--check=a.md", "a.eml")
        self.assertIn("stale: Run with", self.eml("case", "--check=a.md", "a.eml", "--", "other", status=1).stderr)

    @needs_library
    def test_case_of_a_module(self):
        self.write_package()
        self.eml("case", "-m", "shop", "--out=shop.md", "--", "4")
        self.assertRegex(self.read("shop.md"), r"(?s)^# Shares\..*from \.prices import share.*```text\n3\n```")
        self.eml("case", "--check=shop.md")
        self.write("shop/prices.eml", "def share(n):\n    return 0\n")
        self.assertIn("stale: stdout", self.eml("case", "--check=shop.md", status=1).stderr)

    def test_folded_stacks(self):
        self.write(
            "a.py",
            """
            import time
            def inner():
                total = 0
                for i in range(5000):
                    total += i * i % 7
                return total
            def outer():
                end = time.process_time() + 0.3
                while time.process_time() < end:
                    inner()
            outer()
            """,
        )
        for mode in ["off", "on"]:
            with self.subTest(mode):
                done = self.eml("run", "--profile=out/a.folded", f"--jit={mode}", "a.py")
                rows = [line.rpartition(" ") for line in self.read("out/a.folded").splitlines()]
                counts = {stack: int(count) for stack, _, count in rows}
                self.assertEqual(max(counts, key=counts.get), "<module> (a.py);outer (a.py);inner (a.py)")
                self.assertEqual(sum(counts.values()), int(re.match(r"profile: (\d+) samples", done.stderr)[1]))
        self.assertIn("overwrite", self.eml("run", "--profile=a.py", "a.py", status=1).stderr)

    def test_an_interrupted_trace_keeps_the_old_file(self):
        self.write("a.eml", "import sys, time\nprint('ready', file=sys.stderr)\ntime.sleep(50)\n")
        self.write("a.jsonl", "old\n")
        process = self.start("trace", "a.eml", "--out=a.jsonl")
        self.assertEqual(process.stderr.readline(), "ready\n")
        process.send_signal(signal.SIGINT)
        self.assertIn("left as it was", process.communicate()[1])
        self.assertEqual((process.returncode, self.read("a.jsonl"), self.files()), (1, "old\n", ["a.eml", "a.jsonl"]))

    def test_crystallize_runs_at_once_lose_nothing(self):
        names = [self.write(f"p{n}.eml", f"@cold\ndef f(x):\n    return x + {n}\n") for n in range(24)]
        for process in [self.start("crystallize", name) for name in names]:
            self.assertEqual(process.communicate()[1], "")
        self.assertEqual(len(json.loads(self.read(".eml-cache/crystal.json"))["entries"]), 24)
