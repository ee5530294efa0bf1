"""Coroutines as asyncio's tasks. Nothing waits for a time, so the order of their steps is fixed."""

from .topic import Topic, rules

PRELUDE = """\
import asyncio
import contextvars
setting = contextvars.ContextVar("setting", default=0)
event_loop = asyncio.new_event_loop()
event_loop.set_exception_handler(lambda loop, context: None)
async def settled(coroutine):
    try:
        return await coroutine
    except (Exception, GeneratorExit, asyncio.CancelledError) as error:
        return repr(error)
async def together(*coroutines):
    return await asyncio.gather(*map(settled, coroutines))
async def cancelled(coroutine, steps):
    task = asyncio.create_task(coroutine)
    for _ in range(steps):
        await asyncio.sleep(0)
    events.append((task.cancel("enough"), task.cancelling()))
    return await settled(task), task.cancelled()
async def piped(stream):
    queue = asyncio.Queue(1)
    async def produce():
        try:
            async for value in stream:
                await queue.put(value)
        finally:
            await queue.put(None)
    task = asyncio.create_task(settled(produce()))
    while note(await queue.get()) is not None:
        pass
    return await task
async def finished(coroutine):
    result = await settled(coroutine)
    for _ in range(8):
        await asyncio.sleep(0)
    return result
def complete(coroutine):
    if not event_loop.is_running():
        events.append(event_loop.run_until_complete(finished(coroutine)))
"""

TOPIC = Topic(
    PRELUDE,
    rules=rules(
        job="2* together($coroutine, $coroutine) ;; 2* cancelled($coroutine, $n % 4) ;; piped($stream)",
        int="setting.get()",
        simple="6* if $rare: |>     complete($job) ;; 2* setting.set($n)",
        use_coroutine="3* if $rare: |>     complete($job)",
    ),
    ending="setting.set(0)",
    needs=("coroutines",),
)
