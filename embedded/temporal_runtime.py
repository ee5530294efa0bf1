# EML's temporal runtime, placed here because a function uses @temporal_loop.
import asyncio as _asyncio
import builtins as _builtins
import contextvars as _contextvars
import functools as _functools
import json as _json
import sys as _sys
import time as _time
import typing as _typing

_TemporalFunction = _typing.Callable[..., _typing.Coroutine[_typing.Any, _typing.Any, _typing.Any]]


class TemporalTimeout(Exception):
    """A wait reached its loop's deadline."""


class DelayedDecisionQueue:
    """The decisions that are still waiting, oldest first."""

    def __init__(self) -> None:
        self._items: list[dict[str, object]] = []

    def add(self, name: str, deadline: float) -> dict[str, object]:
        self._items.append({"name": name, "deadline": deadline})
        return self._items[-1]

    def remove(self, item: dict[str, object]) -> None:
        if item in self._items:
            self._items.remove(item)

    def pending(self) -> list[dict[str, object]]:
        return self._items[:]


_temporal_queue = DelayedDecisionQueue()
# The deadline and interval of the innermost loop. Each task has its own.
_temporal_limits: _contextvars.ContextVar[tuple[float, float]] = _contextvars.ContextVar("temporal_limits")


def _temporal_event(kind: str, **fields: object) -> None:
    event = {"stream": "eml", "proto": "eml-trace-v1", "type": f"eml:temporal:{kind}", **fields}
    _builtins.print(_json.dumps(event), file=_sys.stderr, flush=True)


def temporal_loop(
    max_wait: float = 3600, check_interval: float = 60, timeout_action: str = "raise"
) -> _typing.Callable[[_TemporalFunction], _TemporalFunction]:
    def decorate(function: _TemporalFunction) -> _TemporalFunction:
        @_functools.wraps(function)
        async def loop(*args: object, **kwargs: object) -> object:
            _temporal_event("start", fn=function.__name__, max_wait=max_wait, check_interval=check_interval)
            outer = _temporal_limits.set((_time.monotonic() + max_wait, check_interval))
            try:
                result = await function(*args, **kwargs)
            except TemporalTimeout:
                _temporal_event("timeout", fn=function.__name__, ok=False)
                if timeout_action == "return":
                    return None
                raise
            finally:
                _temporal_limits.reset(outer)
            _temporal_event("done", fn=function.__name__, ok=True)
            return result

        return loop

    return decorate


async def temporal_wait(condition: _typing.Any, name: str = "condition") -> bool:
    deadline, interval = _temporal_limits.get((_time.monotonic() + 3600, 60))
    waiting = _temporal_queue.add(name, deadline)
    try:
        while not (condition() if _builtins.callable(condition) else condition):
            left = deadline - _time.monotonic()
            if left <= 0:
                _temporal_event("timeout", name=name, ok=False)
                raise TemporalTimeout(name)
            _temporal_event("wait", name=name, check_interval=interval)
            await _asyncio.sleep(_builtins.min(interval if interval > 0 else 0.05, left))
    finally:
        _temporal_queue.remove(waiting)
    _temporal_event("resolved", name=name, ok=True)
    return True


def run_temporal(fn: _TemporalFunction, /, *args: object, **kwargs: object) -> object:
    return _asyncio.run(fn(*args, **kwargs))
