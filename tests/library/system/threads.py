import atexit
import os
import queue
import sys
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor


def run_all(count, target):
    threads = [threading.Thread(target=target, args=(index,)) for index in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


sys.setswitchinterval(1e-4)
lock, total = threading.Lock(), 0


def count(_):
    global total
    for _ in range(5000):
        with lock:
            seen = total
            total = sum([seen, 1])


run_all(4, count)
print(total)

# Loops that never wait still take turns.
turn = 0


def take_turns(index):
    global turn
    for _ in range(5):
        while turn % 2 != index:
            pass
        turn += 1


run_all(2, take_turns)
print(turn)

# Each thread has its own exception, depth and attributes, which go when it ends.
barrier, results = threading.Barrier(3), {}


class Own(threading.local):
    def __init__(self, first):
        self.items = {first}


def depth():
    try:
        return depth() + 1
    except RecursionError:
        return 0


def keep_apart(index):
    own.items.add(index)
    try:
        raise KeyError(index)
    except KeyError:
        barrier.wait()
        results[index] = (sorted(own.items), sys.exception(), depth() > 900, weakref.ref(own.items))


own = Own(9)
run_all(3, keep_apart)
print([(*results[index][:3], results[index][3]()) for index in range(3)], own.items)

with open("shared", "wb", buffering=50) as shared:
    run_all(4, lambda index: [shared.write(b"%d" % index * 9 + b"\n") for _ in range(300)])
with open("shared", "rb") as shared:
    lines = shared.readlines()
print(len(lines), sorted(set(lines)))

jobs, answers = queue.SimpleQueue(), queue.Queue(2)
with ThreadPoolExecutor(3) as pool:
    for _ in range(3):
        pool.submit(lambda: [answers.put(job * job) for job in iter(jobs.get, None)])
    for job in [*range(50), None, None, None]:
        jobs.put(job)
    print(sum(answers.get() for _ in range(50)), repr(pool.submit(int, "x").exception())[:10])

recursive = threading.RLock()
with recursive, recursive:
    run_all(1, lambda _: print(recursive.acquire(timeout=0.01), recursive.locked()))
threading.excepthook = lambda failure: print("hook", repr(failure.exc_value))
run_all(1, lambda index: 1 / index)

# The child of a fork has only the thread that forked.
stop = threading.Event()
other = threading.Thread(target=stop.wait)
other.start()
warnings.simplefilter("ignore", DeprecationWarning)
if (child := os.fork()) == 0:
    other.join()
    run_all(2, count)
    os._exit(threading.active_count() + 10 * (total == 30000))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
stop.set()


def spin():
    while True:
        pass


atexit.register(print, "exit function")
threading.Thread(target=spin, daemon=True).start()
threading.Thread(target=lambda: (threading.main_thread().join(), print("awaited"))).start()
print("main ends")
