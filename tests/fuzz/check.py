"""Runs one program every way that eml can, and says where the ways disagree with CPython."""

import json
import os
import tempfile
from pathlib import Path

from processes import run, run_forked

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


def traced_output(trace):
    events = [json.loads(line) for line in trace.split("\n") if line.endswith("}")]
    return "".join(event["text"] + event["end"] for event in events if event["type"] == "eml:output")


def difference(expected, status, output, errors):
    if status == 0 and output == expected:
        return None
    pairs = zip(expected.split("\n"), output.split("\n"), strict=False)
    wanted, got = next(((wanted, got) for wanted, got in pairs if wanted != got), ("", ""))
    return f"status {status}, printed {got[:200]!r} for {wanted[:200]!r} {errors[-300:]}"


def oracle_output(source, seconds):
    status, output, errors = run_forked(source, seconds)
    if status != 0:
        raise InvalidProgram(f"status {status} {errors[-600:]}")
    if " at 0x" in output:
        raise InvalidProgram("it prints an address")
    return output


def translate(command, origin, result, seconds):
    status, text, errors = run([EML, command, origin], seconds, {})
    if status != 0:
        raise InvalidProgram(f"{command}: status {status} {errors[-300:]}")
    result.write_text(text, encoding="utf-8")
    return text


def check(source, as_eml, ways=WAYS, seconds=60):
    """Returns the first way that goes wrong and how, or None.

    With `as_eml` the source is compressed to EML, which is what runs, and CPython runs the translation of that. It
    moves lines, so it does not suit a program that reads their numbers.
    """
    with tempfile.TemporaryDirectory() as scratch:
        program = python = Path(scratch, "source.py")
        python.write_text(source, encoding="utf-8")
        if as_eml:
            program = Path(scratch, "program.eml")
            try:
                translate("compress", python, program, seconds)
                translation = translate("transpile", program, Path(scratch, "translation.py"), seconds)
                expected = oracle_output(translation, seconds)
            except InvalidProgram as error:
                # If CPython runs the source itself, it is the translation that is at fault.
                oracle_output(source, seconds)
                return "round-trip", str(error)
        else:
            expected = oracle_output(source, seconds)
        cache = {"XDG_CACHE_HOME": scratch}
        for way in ways:
            if way == "round-trip":
                status, output, errors = run([EML, "roundtrip", python], seconds, cache)
                fault = f"status {status} {(output + errors)[-300:]}" if status != 0 else None
            elif way == "traced":
                status, trace, errors = run([EML, "trace", "--only", "eml:output", program], seconds, cache)
                fault = difference(expected, status, traced_output(trace), errors)
            else:
                command = [EML, "run", "--engine=native", program]
                fault = difference(expected, *run(command, seconds, cache | TIERS[way]))
            if fault:
                return way, fault
    return None
