"""Runs translated EML as `python -c THIS DESCRIPTOR FOLDER ARGUMENT...`, with the EML's files and lines.

The descriptor holds five NUL-ended fields for each module, `__main__` first: its name, path, source and translation,
and the source line of each translated line. This must also run on whatever older Python 3 the user has.
"""

import sys

# The working folder must not take the place of the modules below.
sys.path[:] = [entry for entry in sys.path if entry]

import ast
import linecache
import os
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

LAUNCHER = globals()


class Translation:
    """One module, and its loader."""

    def __init__(self, name: str, path: str, source: str, python: str, lines: str) -> None:
        self.name, self.path, self.source, self.python = name, path, source, python
        self.lines = [0, *map(int, lines.split())]

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        return ModuleSpec(name, self, origin=self.path) if name == self.name else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.path if self.path.startswith("<") else os.path.abspath(self.path)
        linecache.cache[self.path] = (0, None, [line + "\n" for line in self.source.split("\n")], self.path)
        if len(self.lines) == 1:
            exec(compile(self.python, self.path, "exec"), vars(module))
            return
        tree = ast.parse(self.python, f"<the translation of {self.path}>")
        added = ast.Module([statement for statement in tree.body if not self.lines[statement.lineno]], [])
        tree.body = [statement for statement in tree.body if self.lines[statement.lineno]]
        self.move_to_source_lines(tree)
        exec(compile(added, "<eml>", "exec"), vars(module))
        exec(compile(tree, self.path, "exec"), vars(module))

    def move_to_source_lines(self, tree: ast.AST) -> None:
        # The translation's columns mean nothing in the source, so tracebacks get none.
        for node in ast.walk(tree):
            fields = vars(node)
            if "lineno" in fields:
                line = self.lines[fields["lineno"]] or 1
                fields.update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)


def report(error: BaseException) -> None:
    """Prints the traceback without this file's frames, and keeps Python from printing it again."""
    kept = None
    frames = []
    entry = error.__traceback__
    while entry:
        frame = entry.tb_frame
        if frame.f_globals is not LAUNCHER and not frame.f_code.co_filename.startswith("<frozen importlib"):
            frames.append(entry)
        entry = entry.tb_next
    for entry in reversed(frames):
        entry.tb_next, kept = kept, entry
    sys.excepthook(type(error), error.with_traceback(kept), kept)
    sys.excepthook = lambda *_: None


def launch() -> None:
    with open(int(sys.argv[1]), encoding="utf-8", errors="surrogateescape", newline="") as payload:
        fields = payload.read().split("\0")
    main, *modules = [Translation(*fields[start : start + 5]) for start in range(0, len(fields) - 1, 5)]
    # A new interpreter could not import the program again, as the other ways of starting workers need.
    if "start_method" not in main.python and ("multiprocessing" in main.python or "ProcessPool" in main.python):
        __import__("multiprocessing").set_start_method("fork")

    sys.path.insert(0, sys.argv[2])
    sys.argv[:3] = ["-" if main.path == "<stdin>" else main.path]
    position = sys.meta_path.index(PathFinder)
    sys.meta_path[position:position] = modules
    module = sys.modules["__main__"] = ModuleType("__main__")
    try:
        main.exec_module(module)
    except SystemExit:
        raise
    except BaseException as error:
        report(error)
        raise


launch()
