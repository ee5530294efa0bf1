# Whatever way an object keeps its attributes, it must behave as if it had a dict.
class Plain:
    def method(self):
        return "class"


class Slotted:
    __slots__ = ("fixed", "__dict__")


class Text(str):
    pass


class Table(dict):
    pass


def function():
    pass


seed = 1


def pick(limit):
    global seed
    seed = (seed * 1103515245 + 12345) % 2**31
    return (seed >> 8) % limit


def exercise(subject, names):
    model = {}
    for step in range(1500):
        name = f"a{pick(names)}"
        choice = pick(40)
        if choice < 16:
            setattr(subject, name, step)
            model[name] = step
        elif choice < 20 and name in model:
            delattr(subject, name)
            del model[name]
        elif choice == 20 and step % 10 == 0:
            assert list(subject.__dict__.items()) == list(model.items())
        elif choice == 21:
            subject.a0 = model["a0"] = -step
        elif "a0" in model:
            assert subject.a0 == model["a0"]
        assert getattr(subject, name, None) == model.get(name)
    assert list(vars(subject).items()) == list(model.items())
    return len(model)


for names in (3, 12, 400):
    print([exercise(subject, names) for subject in (Plain(), Slotted(), Text("x"), Table(), ValueError(), lambda: 0)])

shadowed, held = Plain(), Plain()
view = held.__dict__
for step in range(600):
    if step == 300:
        shadowed.method = lambda: "own"
        view["method"] = lambda: "through the dict"
    if step == 500:
        del shadowed.method
    if step % 200 == 150:
        print(shadowed.method(), held.method(), Plain().method())
    else:
        shadowed.method(), held.method()
print(view is held.__dict__)

first, second = Plain(), Plain()
first.__dict__ = second.__dict__ = {"shared": 0}
for _ in range(500):
    first.shared += 1
print(second.shared)
del first.__dict__
print(vars(first), vars(second))

slotted = Slotted()
slotted.fixed, slotted.free = 1, 2
slotted.__dict__["fixed"] = "hidden"
print(slotted.fixed, vars(slotted), Slotted.fixed)
del slotted.fixed
try:
    slotted.fixed
except AttributeError as error:
    print(error)

Wide = type("Wide", (), {"__slots__": [f"s{number}" for number in range(100)]})
wide = Wide()
for number in range(100):
    setattr(wide, f"s{number}", number)
print(sum(getattr(wide, name) for name in Wide.__slots__))
