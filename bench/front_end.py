"""Times the front end. Run it under CPython 3.14, with the binary in $EML."""

import ast
import json
import os
import resource
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import IO

EML = os.environ.get("EML", str(Path(__file__).resolve().parents[1] / "build/eml"))
RUNS = 5
EDITS = 50
FUNCTION = """def step{0}(rows, limit):
    total^+0
    for i in [0:len(rows) - 1]:
        if rows[i] > limit and i % 2 = 0:
            total^+rows[i] * 2  # weighted
    Σ(k^2, k in [1:limit]) => bound
    f"{{total}} of {{bound}}"^0
    return total > bound ? bound : total

step{0}([1, 2, 3], {0}) => result{0}
"""


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compress_library(scratch: Path) -> None:
    skipped = shutil.ignore_patterns("site-packages", "test", "idle_test", "__pycache__", "*.so", "*.a")
    shutil.copytree(sysconfig.get_path("stdlib"), scratch / "python", ignore=skipped)
    sources = [path.read_bytes() for path in (scratch / "python").rglob("*.py")]
    ours, theirs = [], []
    for run in range(RUNS):
        start = child_seconds()
        subprocess.run([EML, "compress", "python", "--out", f"eml{run}"], cwd=scratch, check=True, capture_output=True)
        ours.append(child_seconds() - start)
        start = time.process_time()
        for source in sources:
            ast.parse(source)
        theirs.append(time.process_time() - start)
    print(
        f"compress, {len(sources)} files: {min(ours):.2f} s of CPU; ast.parse {min(theirs):.2f} s; "
        f"ratio {min(ours) / min(theirs):.2f}"
    )


def exchange(requests: IO[bytes], replies: IO[bytes], message: dict[str, object]) -> float:
    """The seconds from sending a message to having read the next one."""
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    start = time.perf_counter()
    requests.write(b"Content-Length: %d\r\n\r\n" % len(body) + body)
    requests.flush()
    length = int(replies.readline().split(b":")[1])
    replies.read(2 + length)
    return time.perf_counter() - start


def edit_large_file() -> None:
    text = "".join(FUNCTION.format(number) for number in range(1000))
    document = {"uri": "file:///large.eml", "languageId": "eml", "version": 1}
    with subprocess.Popen([EML, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        pipes = server.stdin, server.stdout
        exchange(*pipes, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        exchange(*pipes, {"method": "textDocument/didOpen", "params": {"textDocument": {**document, "text": text}}})
        times = []
        for edit in range(EDITS):
            changed = text.replace("=> result500", "=> result500\n" + "step1(reslt2, 3)^0"[: edit % 18 + 1])
            params = {"textDocument": document, "contentChanges": [{"text": changed}]}
            times.append(exchange(*pipes, {"method": "textDocument/didChange", "params": params}) * 1000)
    print(
        f"diagnostics after an edit to {text.count(chr(10))} lines: median {statistics.median(times):.0f} ms, "
        f"slowest {max(times):.0f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compress_library(Path(folder))
    edit_large_file()
