# Each thing that compiled code assumes is made untrue while that code is on the stack: by a callee, by a finalizer
# and by an import.
import builtins
import sys

ROUNDS = 2400
AT = 2000

SETTING = """
SCALE = 2

def helper(x, step=1, *, extra=0):
    return x + step + extra

def other(x, step=1, *, extra=0):
    return x - 7

class Base:
    LIMIT = 3
    def size(self):
        return 1
    @property
    def shown(self):
        return 5
    def __add__(self, number):
        return number + 1

class Thing(Base):
    def __init__(self):
        self.x = 4
    def inherited(self):
        return super().size()

class Stranger:
    x = 90
    def size(self):
        return 40

thing = Thing()
items = [1, 2, 3]
table = {"k": 1}
counter = 0

def inner(act, i):
    before = USE
    act(i)
    return before + USE

def run(act):
    global counter
    total = 0
    for i in range(ROUNDS):
        counter += 1
        total += inner(act, i)
        total += USE
    return total, counter
"""

CASES = [
    ("SCALE", "SCALE = 100"),
    ("SCALE", "globals().update(SCALE=2.5)"),
    ("counter", "counter = -5"),
    ("counter", "globals().update({str(n): n for n in range(200)})"),
    ("len(items)", "len = lambda x: 50"),
    ("len(items)", "builtins.len = lambda x: 60"),
    ("len(items)", "items.append(0)"),
    ("items[0]", "items[0] = 2 ** 70"),
    ("table['k']", "table['k'] = 8"),
    ("sum(n for n in items)", "sum = max"),
    ("helper(1)", "helper = other"),
    ("helper(1)", "helper.__code__ = other.__code__"),
    ("helper(1)", "helper.__defaults__ = (30,)"),
    ("helper(1)", "helper.__kwdefaults__['extra'] = 9"),
    ("thing.x", "thing.x = 0.5"),
    ("thing.x", "thing.__dict__['x'] = 11"),
    ("thing.x", "thing.__dict__ = {'x': 12}"),
    ("thing.x", "Base.x = property(lambda self: 13)"),
    ("thing.x", "Base.__getattribute__ = lambda self, name: 14"),
    ("thing.x", "del thing.x; thing.__class__ = Stranger"),
    ("thing.LIMIT", "Base.LIMIT = 15"),
    ("Thing.LIMIT", "Thing.LIMIT = 16"),
    ("thing.size()", "Base.size = lambda self: 17"),
    ("thing.size()", "thing.size = lambda: 18"),
    ("thing.size()", "Thing.__bases__ = (Stranger,)"),
    ("thing.inherited()", "Base.size = lambda self: 19"),
    ("thing.shown", "Base.shown = 20"),
    ("(thing + 1)", "Base.__add__ = lambda self, number: 21"),
    ("(1 if thing else 22)", "Base.__bool__ = lambda self: False"),
    ("Thing().x", "Thing.__init__ = lambda self: setattr(self, 'x', 23)"),
    ("Thing().x", "Thing.__new__ = lambda cls: Stranger()"),
    ("Thing().x * SCALE", "Thing.__del__ = lambda self: globals().update(SCALE=3)"),
    ("isinstance(thing, Base)", "thing.__class__ = Stranger"),
]


def change():
    exec(breakage, space)


def by_callee(i):
    if i == AT:
        change()


class Trap:
    def __del__(self):
        change()


traps = []


def by_finalizer(i):
    traps[i] = None


def by_import(i):
    if i == AT:
        import late_change


with open("late_change.py", "w") as file:
    file.write("import __main__\n__main__.change()\n")
sys.path.insert(0, ".")
real_len = len

for use, breakage in CASES:
    results = []
    for act in by_callee, by_finalizer, by_import:
        space = {"ROUNDS": ROUNDS, "builtins": builtins, "__name__": "case"}
        exec(SETTING.replace("USE", use), space)
        if act is by_finalizer:
            traps[:] = [[] for _ in range(ROUNDS)]
            traps[AT] = Trap()
        results.append(space["run"](act))
        builtins.len = real_len
        sys.modules.pop("late_change", None)
    print(f"{use} after {breakage}:", *results)

# A plain dict becomes the globals of some code between two stores.
looping = compile("r = 0\nfor _ in range(n): r += x", "looping", "exec")


def twice(i):
    names = {"x": 0}
    names["n"] = 2000 if i == ROUNDS - 1 else 0
    exec(looping, names)
    names["x"] = 1
    exec(looping, names)
    return names["r"]


print(sum([twice(i) for i in range(ROUNDS)]))
