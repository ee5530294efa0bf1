"""Runs a command, or a program under this CPython, within a limit of processor time.

Each returns the exit status and both outputs. A limit on the clock alone would fail on a busy machine.
"""

import contextlib
import gc
import importlib
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings

PATIENCE = 20  # Seconds on the clock for each of the processor's, which ends a deadlock.


def run(command, seconds, environment):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, seconds))
        try:
            output, errors = process.communicate(timeout=seconds * PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            output, errors = process.communicate()
    return process.returncode, output.decode(errors="replace"), errors.decode(errors="replace")


def become(source, seconds, output, errors):
    status = 1
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        signal.alarm(seconds * PATIENCE)
        sys.stdout, sys.stderr = output, errors
        warnings.simplefilter("ignore")
        gc.freeze()
        # The program may go as deep as it could by itself.
        sys.setrecursionlimit(sys.getrecursionlimit() + len(traceback.extract_stack()))
        exec(compile(source, "program", "exec"), {"__name__": "__main__"})
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        output.flush()
        errors.flush()
        os._exit(status)


def run_forked(source, seconds):
    """A fork starts CPython, and imports each module, only once for all programs."""
    for name in re.findall(r"(?m)^import (\w+)$", source):
        importlib.import_module(name)
    text = {"mode": "w+", "encoding": "utf-8", "newline": ""}
    with tempfile.TemporaryFile(**text) as output, tempfile.TemporaryFile(**text) as errors:
        child = os.fork()
        if child == 0:
            become(source, seconds, output, errors)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        errors.seek(0)
        return status, output.read(), errors.read()
