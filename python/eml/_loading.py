"""Loads .eml files as modules."""

import ast
import contextlib
import importlib.abc
import importlib.machinery
import importlib.util
import marshal
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from . import _error_from
from ._binary import executable
from ._translation import loaders_with, translate, translated_tree


def tree_of(path: str, name: str, *variables: str) -> ast.Module:
    """The translation of a file, with its lines. Errors call it `name`."""
    try:
        _, python, lines = translate(executable(), path, *variables)
    except SyntaxError as error:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            raise _error_from(error.msg, name, file.read()) from None
    return translated_tree(name, python, lines)


class ModuleName(str):
    """An EML module's `__name__`. Pickle finds a function or class by it, so a worker that reads it gets the hook."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return with_hook, (str(self),)


def with_hook(name: str) -> str:
    install()
    return name


class EmlLoader(importlib.abc.FileLoader):
    """It is no SourceFileLoader, as other import hooks take that to mean Python source."""

    def exec_module(self, module: ModuleType) -> None:
        module.__name__ = ModuleName(module.__name__)
        exec(self.get_code(self.name), vars(module))

    def is_package(self, fullname: str) -> bool:
        return os.path.basename(self.path) == "__init__.eml" and fullname.rpartition(".")[2] != "__init__"

    def get_source(self, fullname: str) -> str:
        with open(self.path, encoding="utf-8-sig") as file:
            return file.read()

    def get_code(self, fullname: str) -> CodeType:
        cache = importlib.util.cache_from_source(self.path + ".py")
        stamp = self._stamp()
        with contextlib.suppress(OSError):
            cached = self.get_data(cache)
            body = cached[2 * len(stamp) :]
            if cached.startswith(stamp + importlib.util.source_hash(body)):
                code: CodeType = marshal.loads(body)
                return code
        code = compile(tree_of(self.path, self.path), self.path, "exec", dont_inherit=True)
        # The file may have been saved again while it was translated.
        if not sys.dont_write_bytecode and stamp == self._stamp():
            body = marshal.dumps(code)
            _store(cache, stamp + importlib.util.source_hash(body) + body, os.stat(self.path).st_mode)
        return code

    def _stamp(self) -> bytes:
        """A hash of all that the code depends on. It is keyed by this Python's bytecode version."""
        binary = os.stat(executable())
        return importlib.util.source_hash(
            ascii((self.path, binary.st_size, binary.st_mtime_ns)).encode() + self.get_data(self.path)
        )


def _store(path: str, contents: bytes, source_mode: int) -> None:
    temporary = f"{path}.{os.getpid()}.{threading.get_ident()}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, source_mode & 0o666), "wb") as file:
            file.write(contents)
        os.replace(temporary, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(temporary)


class EmlFinder(importlib.machinery.FileFinder):
    """Python's finder for a folder, with one more suffix."""


def _modules_in(finder: EmlFinder, prefix: str = "") -> Iterator[tuple[str, bool]]:
    found = dict(vars(pkgutil)["iter_importer_modules"](importlib.machinery.FileFinder(finder.path)))
    with contextlib.suppress(OSError):
        for entry in os.listdir(finder.path):
            name = entry.removesuffix(".eml")
            if os.path.isfile(os.path.join(finder.path, entry, "__init__.eml")):
                found[entry] = True
            elif name not in (entry, "__init__"):
                found.setdefault(name, False)
    return ((prefix + name, found[name]) for name in sorted(found) if "." not in name)


_PATH_HOOK = EmlFinder.path_hook(*loaders_with(EmlLoader))


def install() -> None:
    # eml's own engine imports EML already.
    if _PATH_HOOK in sys.path_hooks or ".eml" in importlib.machinery.SOURCE_SUFFIXES:
        return
    for_folders = [at for at, hook in enumerate(sys.path_hooks) if "FileFinder" in getattr(hook, "__name__", "")]
    sys.path_hooks.insert(min(for_folders, default=len(sys.path_hooks)), _PATH_HOOK)
    sys.path_importer_cache.clear()
    vars(pkgutil)["iter_importer_modules"].register(EmlFinder, _modules_in)
