"""What programs' files and standard streams do when the system gets in the way."""

import os
import signal
import subprocess
import time
import unittest

from support import EML, CliTest, needs_library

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

    def test_a_second_interrupt_ends_one_long_operation(self):
        process = self.start("run", self.write("a.py", 'print("ready", flush=True)\nbase = 9\nbase ** 9 ** 9\n'))
        self.assertEqual(process.stdout.readline(), "ready\n")
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.01)
        self.assertEqual(process.returncode, 130)

    def test_input_that_came_non_blocking_is_waited_for(self):
        reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.write("a.py", 'import sys\nprint("ready", flush=True)\nprint([input(), sys.stdin.read()])\n')
        with subprocess.Popen([EML, "run", "a.py"], cwd=self.folder, stdin=reader, stdout=subprocess.PIPE) as process:
            os.close(reader)
            process.stdout.readline()
            for part in (b"one\n", b"two"):
                time.sleep(0.05)
                os.write(writer, part)
            os.close(writer)
            self.assertEqual(process.stdout.read(), b"['one', 'two']\n")

    def test_the_encoding_of_the_streams_can_be_chosen(self):
        self.write("a.py", 'import sys\nprint("é€", sys.stdout.encoding, sys.stdin.errors)\n')
        done = self.eml("run", "a.py", env={"PYTHONIOENCODING": "ascii:backslashreplace"})
        self.assertEqual(done.stdout, "\\xe9\\u20ac ascii backslashreplace\n")

    def test_a_file_in_a_dead_cycle_loses_no_output(self):
        self.write("a.py", """
            import gc
            file = open("out", "w")
            file.write("kept")
            file.buffer.raw.owner = file
            del file
            gc.collect()
            print(open("out").read())
        """)
        self.assertEqual(self.eml("run", "a.py").stdout, "kept\n")

    @unittest.skipIf("EML_SANITIZED" in os.environ, "the sanitizers' realloc always copies")
    def test_reading_a_whole_file_needs_its_size_once(self):
        size = 48 << 20
        self.write("large", b"a line\r\n" * (size // 8))
        for mode in ("rb", "r"):
            self.write("a.py", f"""
                def peak():
                    return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) << 10
                before = peak()
                content = open("large", "{mode}").read()
                print(peak() - before)
            """)
            self.assertLess(int(self.eml("run", "a.py").stdout), 1.3 * size)

    @needs_library
    def test_a_daemon_thread_that_is_printing_does_not_spoil_the_exit(self):
        self.write("a.py", """
            import itertools, threading, time
            def count():
                for number in itertools.count():
                    print(number, end="\\n", flush=True)
            threading.Thread(target=count, daemon=True).start()
            time.sleep(0.02)
        """)
        done = self.eml("run", "a.py", env=BUFFERED)
        numbers = done.stdout.split()
        self.assertEqual((numbers, done.stderr), ([str(number) for number in range(len(numbers))], ""))

    @needs_library
    def test_a_gap_in_a_thread_wakes_and_ends_the_main_one(self):
        self.write("a.py", """
            import threading
            def load():
                import sqlite3
            threading.Thread(target=load).start()
            threading.Event().wait()
        """)
        self.assertIn("not available natively", self.eml("run", "--engine=native", "a.py", status=1).stderr)
