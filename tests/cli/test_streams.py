"""What programs' files and standard streams do when the system gets in the way."""

import signal
import subprocess

from support import CliTest

BUFFERED = {"PYTHONUNBUFFERED": ""}


class Streams(CliTest):
    def test_a_full_disk_fails_however_the_file_ends(self):
        for name, text in {
            "closed.py": 'with open("/dev/full", "w") as file:\n    file.write("a")\n',
            "dropped.py": 'open("/dev/full", "w").write("a")\n',
            "left_open.py": 'file = open("/dev/full", "wb")\nfile.write(b"a")\n',
        }.items():
            with self.subTest(name):
                self.assertIn("No space left on device", self.eml("run", self.write(name, text), status=1).stderr)

    def test_a_full_disk_on_standard_output(self):
        with open("/dev/full", "w") as full:
            done = self.eml("run", self.write("a.eml", "1^0"), stdout=full, status=1, env=BUFFERED)
        self.assertIn("No space left on device", done.stderr)

    def test_files_left_open_are_written_after_an_exception(self):
        self.write("a.py", 'files = [open("out", "w")]\nfiles.append(files)\nfiles[0].write("kept")\n1 / 0\n')
        self.eml("run", "a.py", status=1)
        self.assertEqual(self.read("out"), "kept")

    def test_a_bad_encoding_does_not_empty_the_file(self):
        self.write("out", "precious")
        self.eml("run", self.write("a.py", 'open("out", "w", encoding="nonsense")'), status=1)
        self.assertEqual(self.read("out"), "precious")

    def test_another_real_encoding_is_a_gap(self):
        self.write("a.py", 'try:\n    "a".encode("shift_jis")\nexcept LookupError:\n    print("caught")\n')
        done = self.eml("run", "a.py", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("--engine=python", done.stderr)

    def test_output_to_a_pipe_waits_unless_told_not_to(self):
        self.write("a.py", 'import sys\nprint("out")\nprint("error", file=sys.stderr)\n')
        for setting, expected in (("", "error\nout\n"), ("1", "out\nerror\n")):
            done = self.eml("run", "a.py", stderr=subprocess.STDOUT, env={"PYTHONUNBUFFERED": setting})
            self.assertEqual(done.stdout, expected)

    def test_an_interrupt_wakes_a_read_or_a_sleep(self):
        for waiting in ("input()", "time.sleep(60)"):
            with self.subTest(waiting):
                self.write(
                    "a.py",
                    f"""
                    import time
                    try:
                        print("ready", flush=True)
                        {waiting}
                    except KeyboardInterrupt:
                        print("woken")
                """,
                )
                process = self.start("run", "a.py")
                self.assertEqual(process.stdout.readline(), "ready\n")
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(timeout=20), 0)
                self.assertEqual(process.stdout.read(), "woken\n")
