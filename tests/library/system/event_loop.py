import asyncio
import contextvars
import gc
import os
import signal

who = contextvars.ContextVar("who", default="nobody")


async def after(steps, value):
    who.set(value)
    for _ in range(steps):
        await asyncio.sleep(0)
    if isinstance(value, Exception):
        raise value
    return who.get()


async def stubborn():
    try:
        await asyncio.Future()
    except asyncio.CancelledError as error:
        return error.args, asyncio.current_task().uncancel()


async def tasks():
    mixed = [after(2, "a"), after(0, KeyError(1)), after(1, (1, 2))]
    print(await asyncio.gather(*mixed, return_exceptions=True), who.get())
    print([await next_done for next_done in asyncio.as_completed([after(3, "slow"), after(1, "quick")])])
    task = asyncio.create_task(stubborn(), name="stubborn")
    await asyncio.sleep(0)
    print(repr(task._fut_waiter), len(asyncio.all_tasks()), task.cancel("why"), task.cancelling(), await task)
    try:
        async with asyncio.TaskGroup() as group:
            survivor = group.create_task(asyncio.sleep(60))
            group.create_task(after(1, ValueError("failed")))
    except* ValueError as errors:
        print(errors.exceptions, survivor.cancelled(), survivor.get_name())
    try:
        await asyncio.wait_for(asyncio.Event().wait(), 0.001)
    except TimeoutError:
        print("timed out")
    eager = asyncio.Task(after(0, "eager"), loop=asyncio.get_running_loop(), eager_start=True)
    print(eager.done(), eager.result(), eager.get_coro(), who.get())


async def futures():
    loop = asyncio.get_running_loop()
    future = loop.create_future()
    for callback in (print, id, print, lambda done: print("called with", done)):
        future.add_done_callback(callback)
    print(future.remove_done_callback(print))
    for _ in range(2):
        try:
            future.set_result([future.done()])
        except asyncio.InvalidStateError as error:
            print(error)
    await asyncio.sleep(0)
    loop.set_exception_handler(lambda loop, facts: print(facts["message"], repr(facts["exception"])))
    loop.create_future().set_exception(StopIteration)
    gc.collect()


async def echo(reader, writer):
    writer.writelines([b"echo ", await reader.readline()])
    writer.close()


async def outside():
    async with await asyncio.start_server(echo, "127.0.0.1", 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b"line\n")
        print(await reader.read())
        writer.close()
    child = await asyncio.create_subprocess_exec("tr", "a-z", "A-Z", stdin=-1, stdout=-1)
    print(await child.communicate(b"child"), child.returncode, await asyncio.to_thread(who.get))
    signalled = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, signalled.set)
    os.kill(os.getpid(), signal.SIGUSR1)
    print(await signalled.wait())


for part in (tasks, futures, outside):
    asyncio.run(part())
