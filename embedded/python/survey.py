"""Run as `python -c THIS MODULE...`: prints this Python's folders and version, and whether it has each module.

It must also run on whatever older Python 3 the user has.
"""

import sys

# Nothing in the working folder may run, or count as installed.
sys.path[:] = [entry for entry in sys.path if entry]

import importlib.util
import os
import site


def verdict(name: str) -> str:
    try:
        spec = importlib.util.find_spec(name)
    except Exception:
        spec = None
    if spec is None:
        return "missing"
    origin = spec.origin or ""
    is_standard = origin.startswith(os.path.dirname(os.__file__)) and "-packages" not in origin
    return "standard" if is_standard or origin in ("built-in", "frozen") else "installed"


# Some of these come into being with the first package that is installed.
for folder in [*sys.path, *site.getsitepackages(), site.getusersitepackages()]:
    print("folder", folder)
print("version", ".".join(map(str, sys.version_info[:3])))
for module in sys.argv[1:]:
    print(verdict(module), module)
