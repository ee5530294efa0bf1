"""EML from Python. `import eml.hook` makes .eml modules importable, and `%load_ext eml` gives IPython `%%eml` cells."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._binary import executable

__all__ = ["Result", "TranslationError", "compress", "executable", "run", "transpile"]


class TranslationError(SyntaxError):
    """The text has errors. `diagnostics` shows them all; `code`, `msg`, `lineno` and `offset` are the first one's."""

    code = ""
    diagnostics = ""


@dataclass(frozen=True)
class Result:
    """What a program wrote to its two streams, and its exit status."""

    output: str
    errors: str
    status: int

    @property
    def ok(self) -> bool:
        return self.status == 0


def transpile(text: str, *, comments: bool = False) -> str:
    """The Python for EML text. Raises TranslationError."""
    return _translate(["transpile", *["--comments"] * comments], text)


def compress(text: str) -> str:
    """The EML for Python text. Raises TranslationError."""
    return _translate(["compress"], text)


def run(
    text: str,
    arguments: Sequence[str] = (),
    *,
    stdin: str | None = None,
    sandbox: bool = False,
    timeout: float | None = None,
) -> Result:
    """Runs EML text in a process of its own, as `eml run` does. Its errors, those of syntax too, are in the result.

    Raises subprocess.TimeoutExpired after `timeout` seconds.
    """
    if isinstance(arguments, str):
        raise TypeError("arguments must be a sequence of strings, not one string")
    words = ["run", *["--sandbox"] * sandbox]
    if stdin is None:
        return _call([*words, "--", "-", *arguments], text, timeout)
    return _call([*words, *["--stdin"] * sandbox, "--eml", f"--command={text or ' '}", *arguments], stdin, timeout)


def load_ipython_extension(shell: Any) -> None:
    from ._notebook import CellRunner

    shell.register_magic_function(CellRunner(shell).run, magic_kind="cell", magic_name="eml")


def _call(words: list[str], stdin: str, timeout: float | None = None) -> Result:
    if not isinstance(stdin, str):
        raise TypeError(f"expected str, not {type(stdin).__name__}")
    done = subprocess.run(
        [executable(), *words],
        input=stdin.encode(errors="surrogatepass"),
        capture_output=True,
        timeout=timeout,
        # What cannot run natively goes to this Python, which has the caller's packages.
        env={"EML_PYTHON": sys.executable, **os.environ, "PYTHONIOENCODING": "utf-8"},
        check=False,
    )
    return Result(done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"), done.returncode)


def _translate(words: list[str], text: str) -> str:
    result = _call([*words, "-"], text)
    if not result.ok:
        raise _error_from(result.errors, "<string>", text)
    return result.output


def _error_from(diagnostics: str, name: str, source: str) -> TranslationError:
    first = re.search(r"^\S.*?:(\d+):(\d+): error (\w+): (.*)", diagnostics, re.MULTILINE)
    if first:
        lines, line = re.split(r"\r\n?|\n", source), int(first[1])
        error = TranslationError(first[4], (name, line, int(first[2]), "".join(lines[line - 1 : line])))
        error.code = first[3]
    else:
        error = TranslationError(diagnostics.strip())
    error.diagnostics = diagnostics
    return error
