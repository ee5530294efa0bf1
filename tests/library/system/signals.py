import _thread
import os
import signal
import sys
import threading
import time


class AlarmError(Exception):
    pass


def ring(number, frame):
    raise AlarmError


def note(number, frame):
    print(signal.Signals(number).name, threading.current_thread().name)


def spin():
    while True:
        pass


print(repr(signal.signal(signal.SIGUSR1, note)), signal.getsignal(signal.SIGUSR1) is note)
os.kill(os.getpid(), signal.SIGUSR1)
signal.raise_signal(signal.SIGUSR1)

# A handler that raises ends any kind of wait, and a loop.
signal.signal(signal.SIGALRM, ring)
reader, writer = os.pipe()
held = threading.Lock()
held.acquire()
for wait in (spin, lambda: time.sleep(60), lambda: os.read(reader, 1), held.acquire, signal.pause):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        wait()
    except AlarmError:
        print("interrupted", signal.getitimer(signal.ITIMER_REAL))

# After one that does not, the wait goes on.
signal.signal(signal.SIGALRM, lambda number, frame: os.write(writer, b"from the handler"))
signal.setitimer(signal.ITIMER_REAL, 0.01)
print(os.read(reader, 100))

os.set_blocking(writer, False)
print(signal.set_wakeup_fd(writer))
signal.raise_signal(signal.SIGUSR1)
print(os.read(reader, 1)[0] == signal.SIGUSR1, signal.set_wakeup_fd(-1) == writer)

signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
signal.raise_signal(signal.SIGUSR1)
print(signal.sigpending(), signal.sigwaitinfo({signal.SIGUSR1}).si_pid == os.getpid())
print(signal.sigtimedwait({signal.SIGUSR1}, 0))
signal.raise_signal(signal.SIGUSR1)
print(signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGUSR1}))


def from_another_thread():
    try:
        signal.signal(signal.SIGUSR1, note)
    except ValueError as error:
        print(error)
    held.acquire()
    _thread.interrupt_main()


signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=from_another_thread).start()
try:
    held.release()
    spin()
except KeyboardInterrupt:
    print("KeyboardInterrupt")

try:
    _thread.interrupt_main()
except KeyboardInterrupt:
    print("at once on the main thread")

# The signal comes while start() is still waiting, on a condition, for the thread to begin.
sys.setswitchinterval(1)
for _ in range(3):
    try:
        (thread := threading.Thread(target=_thread.interrupt_main)).start()
        spin()
    except KeyboardInterrupt:
        thread.join()

for number, handler in ((0, note), (signal.SIGKILL, note), (signal.SIGUSR2, 5)):
    try:
        signal.signal(number, handler)
    except (OSError, ValueError, TypeError) as error:
        print(type(error).__name__, error)
