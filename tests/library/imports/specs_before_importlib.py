# Specs that are taken before importlib is imported are the real ones afterwards.
import math, sys, textwrap

spec, loader = textwrap.__spec__, textwrap.__loader__
print(spec.name, spec.origin == textwrap.__file__, spec.loader is loader, __spec__, __loader__.name)
print(sys.__spec__.origin, sys.__loader__.__name__)

import importlib.machinery, importlib.util, inspect, pkgutil

print(type(spec) is importlib.machinery.ModuleSpec, spec is textwrap.__spec__, spec.parent == "", spec.has_location)
print(isinstance(loader, importlib.machinery.SourceFileLoader), sys.__loader__ is importlib.machinery.BuiltinImporter)
print(type(__loader__).__name__, repr(sys), importlib.util.find_spec("json.tool").name)
print(inspect.getsource(textwrap.dedent).splitlines()[0], "def dedent" in loader.get_source("textwrap"))
print([module.name for module in pkgutil.iter_modules(__import__("json").__path__)])
print(importlib.reload(textwrap) is textwrap, importlib.util.find_spec("no_such_module"))

import os

with open(textwrap.__file__, "rb") as file:
    print(len(file.read()) == os.stat(textwrap.__file__).st_size, os.path.isfile(textwrap.__file__ + "x"))
