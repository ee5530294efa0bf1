"""`seams` at a terminal, as one Python file, and in its example."""

import ast
import os
import pty
import signal

from support import ROOT, WITH_PYTHON, CliTest, needs_library

EXAMPLE = ROOT / "examples/audit"
LONG_RUN = 'import seams\nseams.ledger({"copy": list, "again": list}, sum, range(20_000)).ok^0\n'


class SeamsTest(CliTest):
    def on_terminal(self, program):
        """What the program writes to a standard error that is a terminal."""
        outer, inner = pty.openpty()
        self.addCleanup(os.close, outer)
        self.addCleanup(os.close, inner)
        self.assertEqual(self.eml("run", self.write("a.eml", program), stderr=inner).stdout, "True\n")
        os.write(inner, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(outer, 4096)
        return shown[:-1].decode()

    def test_progress_is_shown_on_a_terminal_and_wiped(self):
        self.assertRegex(self.on_terminal(LONG_RUN), r"(?s)keeping the ledger, at again \(stage 2 of 2\).*\r +\r$")

    def test_progress_stays_out_of_a_pipe(self):
        self.assertEqual(self.eml("run", self.write("a.eml", LONG_RUN)).stderr, "")

    def test_an_interrupt_says_where_it_struck(self):
        self.write("a.eml", """
            import time
            import seams
            def waits(rows):
                if len(rows) = 2:
                    print("ready", flush=True)
                    time.sleep(60)
                return rows
            seams.audit({"copy": list, "waits": waits}, [1, 2, 3, 4], sizes=[2])
        """)
        process = self.start("run", "a.eml")
        self.assertEqual(process.stdout.readline(), "ready\n")
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=30)[1]
        self.assertIn("seams: interrupted while trying batch size 2, at waits (stage 2 of 2)\n", errors)
        self.assertIn("KeyboardInterrupt", errors)

    def test_the_parts_define_no_name_twice(self):
        names = []
        for node in ast.parse(self.eml("transpile", "--module", "seams").stdout).body:
            names += [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
            names += [target.id for target in getattr(node, "targets", []) if isinstance(target, ast.Name)]
        self.assertEqual(sorted(names), sorted(set(names)))
        self.assertIn("audit", names)

    def test_no_frame_library_is_imported(self):
        for name in ("pandas", "polars", "dask", "numpy"):
            self.write(f"{name}.py", "raise SystemExit('imported')\n")
        self.write("a.eml", 'import seams\nseams.audit({"copy": list}, [1, 2], sum, key=abs).to_html()\n')
        self.eml("run", "--engine=python", "a.eml", env=WITH_PYTHON)

    def audit(self, contents):
        return self.eml("run", EXAMPLE / "audit.eml", self.write("orders.csv", contents), status=1)

    @needs_library
    def test_the_example_reads_files_as_people_save_them(self):
        text = (EXAMPLE / "orders.csv").read_bytes()
        report = self.audit(text).stdout
        self.assertIn("dedup loses 4500 only after tidy", report)
        for variant in (
            b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
            b"Orders in March\n\n" + text.replace(b",", b";") + b";;\n",
            text.replace(b"order,customer", b"Order, Customer ").rstrip(),
        ):
            self.assertEqual(self.audit(variant).stdout, report)

    @needs_library
    def test_the_example_names_what_it_cannot_read(self):
        text = (EXAMPLE / "orders.csv").read_bytes()
        for variant, message in (
            (text.replace(b"4550", b"4.550"), "orders.csv:3: cents must be a whole number"),
            (text.replace(b"4550", b"4,550"), "orders.csv:3: there are more cells than columns"),
            (text.replace(b"Cafe", b"Caf\xe9"), "not UTF-8"),
            (b"", "no line names the columns"),
        ):
            self.assertIn(message, self.audit(variant).stderr)
