"""What the system modules do in the sandbox. Every attempt is aimed at something that the test itself has made."""

import socket

from support import CliTest, needs_library, needs_sandbox

PRELUDE = """
import _io, fcntl, mmap, os, pwd, resource, select, signal, socket, termios
left, right = socket.socketpair()
for attempt in ATTEMPTS:
    try:
        eval(attempt)
        print("allowed:", attempt)
    except OSError as error:
        # The kernel's filter would say "Operation not permitted".
        if error.strerror != "Permission denied":
            print("not refused in time:", attempt, error)
"""


@needs_sandbox
@needs_library
class Walls(CliTest):
    def sandboxed(self, code):
        return self.eml("run", "--sandbox", self.write("a.py", code))

    def test_the_modules_refuse_before_the_kernel_has_to(self):
        server = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(server.close)
        server.setblocking(False)
        self.write("own", "kept")
        attempts = [
            "_io.FileIO('own')", "os.scandir()", "os.unlink('own')", "os.truncate('own', 0)", "os.stat('own')",
            "os.posix_spawnp('touch', ['touch', 'new'], {})", "os.execv('own', ['own'])", "pwd.getpwuid(0)",
            "socket.socketpair(type=socket.SOCK_DGRAM)", "left.bind('new')", "left.sendmsg([b'a'], [], 0, 'own')",
            f"socket.create_connection({server.getsockname()})", "signal.alarm(0)",
            "resource.getrlimit(resource.RLIMIT_CPU)",
            # The descriptor 3 carries the sandbox's verdict to its parent.
            "os.write(3, b'a')", "os.read(3, 1)", "os.close(3)", "os.dup(3)", "os.fstat(3)", "open(3, 'w')",
            "socket.socket(fileno=3)", "select.select([], [3], [], 0)", "select.epoll().register(3)", "mmap.mmap(3, 1)",
            "fcntl.fcntl(3, fcntl.F_GETFL)", "termios.tcgetattr(3)", "socket.send_fds(left, [b'a'], [3])",
        ]
        done = self.sandboxed(PRELUDE.replace("ATTEMPTS", repr(attempts)))
        self.assertEqual((done.stdout, done.stderr), ("", ""))
        self.assertEqual((self.files(), self.read("own")), (["a.py", "own"], "kept"))
        self.assertRaises(BlockingIOError, server.accept)

    def test_what_stays_inside_works(self):
        done = self.sandboxed("""
            import asyncio, logging, mmap, os, socket, time, uuid
            from concurrent.futures import ThreadPoolExecutor
            async def main():
                left, right = socket.socketpair()
                reader, spare = await asyncio.open_connection(sock=left)
                _, writer = await asyncio.open_connection(sock=right)
                writer.writelines([b"two ", b"parts"])
                writer.close()
                print(await reader.read(), await asyncio.sleep(0.001, "slept"))
                spare.close()
            asyncio.run(main())
            reader, writer = os.pipe()
            with open(writer, "w") as file, ThreadPoolExecutor(8) as pool:
                print(*pool.map(lambda number: time.sleep(0.001) or number, range(8)), file=file)
            print(open(reader).read(), dict(os.environ), mmap.mmap(-1, 3)[:], uuid.uuid4().version,
                  os.path.exists("a.py"))
        """)
        self.assertEqual(done.stdout, "b'two parts' slept\n0 1 2 3 4 5 6 7\n {} b'\\x00\\x00\\x00' 4 False\n")
