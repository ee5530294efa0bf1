"""Runs one program every way that eml can, and says where the ways disagree with CPython."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

EML = str(Path(os.environ.get("EML", Path(__file__).resolve().parents[2] / "build/eml")).resolve())
TIERS = {
    "interpreter": {"EML_JIT": "off"},
    "jit": {"EML_JIT": "on"},
    "jit-always": {"EML_JIT": "always"},
    "jit-failing-guards": {"EML_JIT": "always", "EML_JIT_STRESS": "guards"},
}
WAYS = ["round-trip", *TIERS, "traced"]


class InvalidProgram(Exception):
    """CPython itself does not run it to its end, or to the same result each time."""


def run(command, seconds, environment=None):
    """Returns the exit status, or "timeout", and both outputs."""
    try:
        done = subprocess.run(
            command,
            env=os.environ | (environment or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return "timeout", "", ""
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def traced_output(trace):
    events = [json.loads(line) for line in trace.split("\n") if line.endswith("}")]
    return "".join(event["text"] + event["end"] for event in events if event["type"] == "eml:output")


def difference(expected, status, output, errors):
    if status == 0 and output == expected:
        return None
    pairs = zip(expected.split("\n"), output.split("\n"), strict=False)
    wanted, got = next(((wanted, got) for wanted, got in pairs if wanted != got), ("", ""))
    return f"status {status}, printed {got[:200]!r} for {wanted[:200]!r} {errors[-300:]}"


def oracle_output(path, seconds):
    status, output, errors = run([sys.executable, "-S", "-X", "utf8", "-W", "ignore", path], seconds)
    if status != 0:
        raise InvalidProgram(f"status {status} {errors[-600:]}")
    if " at 0x" in output:
        raise InvalidProgram("it prints an address")
    return output


def check(source, ways=WAYS, seconds=60):
    """Returns the first way that goes wrong and how, or None.

    The Python source is compressed to EML, which is what runs. CPython runs the translation of that EML.
    """
    with tempfile.TemporaryDirectory() as scratch:
        python, program, translation = (Path(scratch, name) for name in ("source.py", "program.eml", "translation.py"))
        python.write_text(source, encoding="utf-8")
        try:
            for command, origin, result in (("compress", python, program), ("transpile", program, translation)):
                status, text, errors = run([EML, command, origin], seconds)
                if status != 0:
                    raise InvalidProgram(f"{command}: status {status} {errors[-300:]}")
                result.write_text(text, encoding="utf-8")
            expected = oracle_output(translation, seconds)
        except InvalidProgram as error:
            # If CPython runs the source itself, it is the translation that is at fault.
            oracle_output(python, seconds)
            return "round-trip", str(error)
        for way in ways:
            if way == "round-trip":
                status, output, errors = run([EML, "roundtrip", python], seconds)
                fault = f"status {status} {(output + errors)[-300:]}" if status != 0 else None
            elif way == "traced":
                status, trace, errors = run([EML, "trace", "--only", "eml:output", program], seconds)
                fault = difference(expected, status, traced_output(trace), errors)
            else:
                fault = difference(expected, *run([EML, "run", "--engine=native", program], seconds, TIERS[way]))
            if fault:
                return way, fault
    return None
