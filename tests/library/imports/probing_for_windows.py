# How portable packages ask ctypes whether they are on Windows.
import ctypes
from ctypes import LibraryLoader

print([hasattr(ctypes, name) for name in ("windll", "WinDLL", "oledll", "WINFUNCTYPE", "WinError", "get_last_error")])
try:
    LibraryLoader(ctypes.WinDLL)
except AttributeError as error:
    print(error)
try:
    from ctypes import windll
except ImportError:
    windll = None
print(windll)


def load(name):
    print("loading", name)
    if name == "absent":
        raise OSError(name)
    return [name]


loader = LibraryLoader(load)
print(loader.first is loader["first"], loader.LoadLibrary("first") is loader.first)
print(hasattr(loader, "absent"), hasattr(loader, "_private"), LibraryLoader[int])
