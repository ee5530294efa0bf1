# What a write to f_locals replaces lives as long as the frame, unless a cell held it.
import sys


class Noted:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("freed", self.name)


def write(name, value):
    sys._getframe(1).f_locals[name] = value


def work():
    plain, shared = Noted("first"), Noted("shared")
    write("plain", Noted("second"))
    write("plain", Noted("last"))
    write("shared", None)
    print("written", (lambda: shared)(), plain.name)


work()
print("returned")
