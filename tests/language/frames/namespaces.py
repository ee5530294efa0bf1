# exec and eval with every kind of namespace, and one code object run in several.
code = compile("total = total + step\ndef get(): return total", "<shared>", "exec")
first, second = {"total": 1, "step": 1}, {"total": 100, "step": 10}
for _ in range(3):
    exec(code, first)
    exec(code, second)
print(first["get"](), second["get"](), first["get"].__code__ is second["get"].__code__)

own = {"total": 5}
exec(code, first, own)
print(own["total"], first["total"], own["get"]())


class Logged(dict):
    def __getitem__(self, name):
        print("read", name)
        return super().__getitem__(name)

    def __setitem__(self, name, value):
        print("write", name)
        super().__setitem__(name, value)


exec("a = len('ab'); b = a; del a", {}, Logged())


class Anything(dict):
    def __missing__(self, name):
        return name.upper()


print(type(lambda: 0)((lambda: (spam, eggs)).__code__, Anything())())  # noqa: F821

for source in ("len", "print(1)", "class A: pass", "import sys"):
    try:
        exec(source, {"__builtins__": {}})
    except (NameError, ImportError) as error:
        print(type(error).__name__, error)


def snapshot():
    x = 1
    exec("x = 2")
    seen = locals()
    seen["x"] = 3
    return x, sorted(seen), locals() is locals(), [sorted(locals()) for y in [0]]


print(snapshot())

value = "global"


def outer():
    value = "cell"

    class Body:
        before = value
        locals()["value"] = "mapping"
        after = value
        listed = [value for _ in "a"]

    return Body.before, Body.after, Body.listed


print(outer())
globals()["made"] = 7
print(made)  # noqa: F821
globals().pop("made")
try:
    made  # noqa: B018, F821
except NameError as error:
    print(error)
