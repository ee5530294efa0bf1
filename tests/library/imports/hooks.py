import builtins, importlib.util, os, py_compile, sys, zipfile


class Finder:
    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_loader(name, self) if name.startswith("made") else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.value = module.__name__.upper()


sys.meta_path.insert(0, Finder())
from made_first import value
print(value)
del sys.meta_path[0]


def hook(entry):
    if entry != "virtual":
        raise ImportError
    finder = Finder()
    finder.find_spec = lambda name, target=None: Finder.find_spec(finder, name, None)
    return finder


sys.path_hooks.insert(0, hook)
sys.path.append("virtual")
import made_second
print(made_second.value)
del sys.path_hooks[0]
import made_third
print(made_third.value)

with zipfile.ZipFile("modules.zip", "w") as archive:
    archive.writestr("zipped/__init__.py", "from .part import value")
    archive.writestr("zipped/part.py", "value = 'from a zip file'")
with open("source.py", "w") as file:
    file.write("value = 'from bytecode'")
py_compile.compile("source.py", "compiled.pyc")
sys.path += [os.path.abspath("modules.zip"), os.getcwd()]
import compiled, zipped
print(zipped.value, compiled.value)

with open("replacer.py", "w") as file:
    file.write("import sys\nsys.modules[__name__] = 42")
importlib.invalidate_caches()
import replacer
print(replacer)

sys.modules["blocked"] = None
try:
    import blocked
except ModuleNotFoundError as error:
    print(error, error.name)

original = builtins.__import__
builtins.__import__ = lambda name, globals, locals, fromlist, level: print(name, fromlist, level) or os
from ..anything import sep
builtins.__import__ = original
