import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import shared_memory


def square(number):
    return number * number


def add_up(memory, lock, results, end):
    for _ in range(100):
        with lock:
            memory.buf[0] += 1
    results.put(end.recv().upper())


if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.map(square, range(6)))
            try:
                pool.apply(square, ("text",))
            except TypeError as error:
                print(error, flush=True)

    context = multiprocessing.get_context("fork")
    memory, lock, results = shared_memory.SharedMemory(create=True, size=1), context.RLock(), context.Queue()
    pipes = [context.Pipe() for _ in range(2)]
    workers = [context.Process(target=add_up, args=(memory, lock, results, far)) for _, far in pipes]
    for worker, (near, _), word in zip(workers, pipes, ("one", "two"), strict=True):
        worker.start()
        near.send(word)
    print(sorted(results.get() for _ in workers), [worker.join() or worker.exitcode for worker in workers], flush=True)
    print(memory.buf[0], context.Semaphore(0).acquire(timeout=0.01), flush=True)
    memory.close()
    memory.unlink()

    with ProcessPoolExecutor(2, context) as executor:
        print(list(executor.map(square, range(4))))
