import os
import signal
import subprocess
import sys

done = subprocess.run(["sh", "-c", "cat; echo $WORD >&2; exit 3"], input="in", capture_output=True, text=True,
                      env={"WORD": "é", "PATH": os.defpath})
print(done.returncode, done.stdout, done.stderr)
os.mkdir("inner")
print(subprocess.check_output("basename $(pwd); umask", shell=True, cwd="inner", umask=0o27))
print(subprocess.check_output([sys.executable, "-c", "import sys; print(sys.argv[1:])", "a b"]))

first = subprocess.Popen(["echo", "piped"], stdout=subprocess.PIPE)
print(subprocess.check_output(["tr", "a-z", "A-Z"], stdin=first.stdout), first.communicate(), first.returncode)

reader, writer = os.pipe()
for kept in ((), (writer,)):
    print(subprocess.run(["test", "-e", f"/dev/fd/{writer}"], pass_fds=kept, check=False).returncode)
subprocess.run(["true"], preexec_fn=lambda: os.write(writer, b"prepared"), check=True)
print(os.read(reader, 100))

for command, options in ((["./missing"], {}), (["true"], {"cwd": "missing"}), (["./inner"], {}),
                         (["true"], {"preexec_fn": lambda: 1 / 0})):
    try:
        subprocess.run(command, check=False, **options)
    except (OSError, subprocess.SubprocessError) as error:
        print(type(error).__name__, error)

with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as waiting:
    print(os.getsid(waiting.pid) == waiting.pid, waiting.poll())
    try:
        waiting.wait(0.01)
    except subprocess.TimeoutExpired:
        waiting.terminate()
    print(waiting.wait() == -signal.SIGTERM)

events = []
os.register_at_fork(before=lambda: events.append("before"), after_in_child=lambda: events.append("child"),
                    after_in_parent=lambda: events.append("parent"))
if (child := os.fork()) == 0:
    os.write(writer, repr(events).encode())
    os._exit(7)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), os.read(reader, 100), events)

child = os.posix_spawnp("echo", ["echo", "spawned"], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)])
print(os.waitid(os.P_PID, child, os.WEXITED).si_status, os.read(reader, 100), os.system("exit 2"))
