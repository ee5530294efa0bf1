"""What scenes are about. `base.py` lists the holes that all topics share."""

from . import (
    base,
    containers,
    coroutines,
    cycles,
    escapes,
    evaluation,
    exceptions,
    finalizers,
    frames,
    generators,
    growth,
    lifetimes,
    metaclasses,
    patching,
    protocols,
    tasks,
    threads,
)

BASE = base.TOPIC
CYCLES = cycles.TOPIC
# Endings run in this order, so builtins are put back first.
TOPICS = {
    module.__name__.rpartition(".")[2]: module.TOPIC
    for module in (
        patching, exceptions, generators, lifetimes, growth, escapes, metaclasses, evaluation, frames, coroutines,
        tasks, threads, finalizers, protocols, containers,
    )
}  # fmt: skip
