"""Runs a program that may be or import EML, as `python -c THIS DESCRIPTOR ARGUMENT...`, with the EML's files and lines.

The descriptor holds NUL-ended fields: the seven of `Run`, a translation of the main program, and then a path and a
translation for each module that is translated already. A translation is three fields: the source, the Python, and the
source line of each line of that. This must also run on whatever older Python 3 the user has.
"""

import sys

# The modules below must be the standard ones, and must not take the place of the program's own of the same names.
PATH_AT_START = sys.path[:]
MODULES_AT_START = set(sys.modules)
sys.path[:] = [entry for entry in sys.path if entry and entry != globals().get("program_folder")]

import importlib.machinery as machinery
import importlib.util
import linecache
import os
import runpy
from types import CodeType, ModuleType

# The engine puts that file in place of this line.
from translation import loaders_with, read_fields, translate, translated_tree

LAUNCHER = globals()
# A worker process imports the main program under this name.
MAIN_ALIAS = "__eml_main__"


class Run:
    """What the engine says of this run."""

    def __init__(self, fields: "list[str]") -> None:
        self.fields = fields
        self.launcher, self.eml, self.start, self.target, self.has_folder, self.folder, self.absolute = fields[:7]
        self.main = fields[7:10]
        self.translations = {fields[at]: fields[at + 1 : at + 4] for at in range(10, len(fields) - 1, 4)}
        self.main_file = os.path.abspath(self.target) if self.start == "file" and self.target != "<stdin>" else None

    def translation_of(self, path: str) -> "list[str]":
        if path not in self.translations:
            self.translations[path] = translate(self.eml, path)
        return self.translations[path]

    def shown_name(self, path: str) -> str:
        top = os.path.join(self.absolute or os.getcwd(), "")
        return os.path.normpath(os.path.join(self.folder, path[len(top) :])) if path.startswith(top) else path

    def __reduce__(self) -> "tuple[object, ...]":
        """Unpickled in a worker process, it does there what it does here."""
        code = f"{self.launcher}\ninstall(Run(fields))"
        return exec, (code, {"__name__": "launcher", "fields": self.fields, "program_folder": self.absolute})


def compile_translation(name: str, source: str, python: str, line_numbers: str) -> CodeType:
    if name != "<string>":
        linecache.cache[name] = (0, None, [line + "\n" for line in source.split("\n")], name)
    if not line_numbers:
        return compile(python, name, "exec", dont_inherit=True)
    return compile(translated_tree(name, python, line_numbers), name, "exec", dont_inherit=True)


def install(run: Run) -> None:
    """Makes EML importable, here and in worker processes."""

    class EmlLoader(machinery.SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            if fullname == MAIN_ALIAS:
                return compile_translation(run.target, *run.main)
            return compile_translation(run.shown_name(self.path), *run.translation_of(self.path))

    class Finder(machinery.FileFinder):
        def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> "machinery.ModuleSpec | None":
            spec = super().find_spec(fullname, target)
            # The translation of numpy.eml could have any name, so its `import numpy` does not mean itself.
            if spec and spec.origin and spec.origin == run.main_file and spec.origin.endswith(".eml"):
                return machinery.FileFinder(self.path, *loaders[1:]).find_spec(fullname, target)
            return spec

    class WorkerLoader(machinery.SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            adapt_workers(module, run)

    class SpecialFinder:
        @staticmethod
        def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
            if name == MAIN_ALIAS:
                file = run.main_file or run.target
                return importlib.util.spec_from_file_location(name, file, loader=EmlLoader(name, file))
            if name == "seams":
                return machinery.PathFinder.find_spec(name) or machinery.ModuleSpec(name, EmlLoader(name, "<seams>"))
            spec = machinery.PathFinder.find_spec(name, path) if name in WORKER_MODULES else None
            if spec and spec.origin and spec.origin.endswith(".py"):
                spec.loader = WorkerLoader(name, spec.origin)
            return spec

    loaders = loaders_with(EmlLoader)
    sys.path_hooks.insert(len(sys.path_hooks) - 1, Finder.path_hook(*loaders))
    sys.path_importer_cache.clear()
    sys.meta_path.insert(sys.meta_path.index(machinery.PathFinder), SpecialFinder)  # type: ignore[arg-type]
    for name in WORKER_MODULES:
        if name in sys.modules:
            adapt_workers(sys.modules[name], run)

    sys.path[:] = PATH_AT_START
    for name in set(sys.modules) - MODULES_AT_START:
        stem = os.path.join(run.absolute, name.partition(".")[0])
        endings = (".py", ".eml", "/__init__.py", "/__init__.eml")
        if run.has_folder and any(os.path.exists(stem + ending) for ending in endings):
            del sys.modules[name]


WORKER_MODULES = ("multiprocessing.context", "multiprocessing.spawn")


def adapt_workers(module: ModuleType, run: Run) -> None:
    if module.__name__ == "multiprocessing.context":
        module._default_context._default_context = module._concrete_contexts["fork"]
        return
    describe_process = module.get_preparation_data

    def get_preparation_data(name: str) -> "dict[str, object]":
        data: "dict[str, object]" = describe_process(name)
        if data.get("init_main_from_path") and run.start == "file" and run.main[2]:
            del data["init_main_from_path"]
            data["init_main_from_name"] = MAIN_ALIAS
        return {"eml": run, **data}

    vars(module)["get_preparation_data"] = get_preparation_data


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


def run_main(run: Run) -> None:
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module)["__builtins__"] = sys.modules["builtins"]
    if run.start in ("module", "folder"):
        vars(runpy)["_run_module_as_main"](run.target if run.start == "module" else "__main__", run.start == "module")
        return
    name = "<string>" if run.start == "command" else run.target
    if run.start == "file":
        module.__file__ = run.main_file or name
        if not run.main[2] and run.main_file:
            name = run.main_file
            vars(module).update(__loader__=machinery.SourceFileLoader("__main__", name), __cached__=None)
    exec(compile_translation(name, *run.main), vars(module))


def launch() -> None:
    run = Run(read_fields(int(sys.argv[1])))
    install(run)
    sys.path[:] = [run.absolute] * bool(run.has_folder) + [entry for entry in sys.path if entry]
    first = {"command": "-c", "module": "-m"}.get(run.start, "-" if run.target == "<stdin>" else run.target)
    sys.argv[:2] = [first]
    try:
        run_main(run)
    except SystemExit:
        raise
    except BaseException as error:
        report(error)
        raise


if __name__ == "__main__":
    launch()
