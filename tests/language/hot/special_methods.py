# Compiled code inlines these special methods. In the last rounds each answers in a way that needs more than that.
ROUNDS = 3000


def outcomes(operation, *answers):
    """Gives the operation an object whose methods return True, and at last each of the answers."""
    found = []
    subject = Echo()
    for answer in [True] * ROUNDS + list(answers):
        subject.answer = answer
        try:
            found.append(operation(subject))
        except Exception as error:
            found.append(f"{type(error).__name__}: {error}")
    print(found[ROUNDS - 1 :])


class Loud:
    def __bool__(self):
        print("asked for truth")
        return False

    def __repr__(self):
        return "Loud"


class Echo:
    def __lt__(self, other): return self.answer
    def __gt__(self, other): return "mirrored"
    def __eq__(self, other): return self.answer
    def __bool__(self): return self.answer
    def __contains__(self, item): return self.answer
    def __neg__(self): return self.answer
    def __rsub__(self, other): return self.answer
    def __len__(self): return 1 if self.answer is True else self.answer


class Sized:
    def __len__(self):
        return 1 if self.size is True else self.size


def is_sized(echo, sized=Sized()):
    sized.size = echo.answer
    return "yes" if sized else "no"


odd = False, NotImplemented, Loud(), None, 0, -1, 2**70, [0]
outcomes(lambda x: x < x, *odd)
outcomes(lambda x: "yes" if x < 1 else "no", *odd)
outcomes(lambda x: "yes" if x == x else "no", *odd)
outcomes(lambda x: "no" if not x else "yes", *odd)
outcomes(lambda x: "no" if 1 not in x else "yes", *odd)
outcomes(lambda x: (-x, 1.5 - x), *odd)
outcomes(lambda x: len(x), *odd)
outcomes(is_sized, *odd)


class Countdown:
    def __init__(self, left, ending):
        self.left, self.ending = left, ending

    def __iter__(self):
        return self

    def __next__(self):
        if self.left == 0:
            if self.ending is None:
                raise StopIteration
            self.ending()
        self.left -= 1
        return self.left


def loops(endings):
    total = 0
    for ending in endings:
        try:
            for number in Countdown(2, ending):
                total += number
            total += 10
        except (StopIteration, KeyError):
            total += 1_000_000
    return total


print(loops([None] * ROUNDS + [iter(()).__next__, {}.popitem, None]))


class Proxy:
    def __init__(self, target):
        self.target = target

    def __getattr__(self, name):
        if self.target is None:
            raise AttributeError("no target")
        return getattr(self.target, name)


class Stored:
    def __get__(self, instance, owner):
        return getattr(instance, "_kept", owner.__name__)

    def __set__(self, instance, value):
        setattr(instance, "_kept", value)


class Record:
    __slots__ = "size", "__dict__"
    field = Stored()

    def __init__(self, size):
        super().__init__()
        object.__setattr__(self, "size", size)


def attributes():
    seen = set()
    for i in range(ROUNDS):
        record = Record(2)
        if i != ROUNDS - 9:
            record.field = 3
        if i == ROUNDS - 8:
            del record.size
        if i == ROUNDS - 7:
            Record.extra = "from the class"
        if i == ROUNDS - 6:
            Stored.__get__ = lambda *arguments: "replaced"
        try:
            size = Proxy(record if i != ROUNDS - 5 else None).size
        except AttributeError as error:
            size = error.name, type(error.obj).__name__
        seen.add(repr((record.field, size, hasattr(record, "size"), getattr(record, "extra", None))))
    print(*sorted(seen), sep="\n")


attributes()


def shown(*arguments, **keywords):
    return arguments, keywords


def forwarding(*arguments, **keywords):
    return shown(0, *arguments, *arguments, last=1, **keywords)


def spreading():
    for i in range(ROUNDS):
        result = forwarding(i, 0.5, first=[i])
        if i == ROUNDS - 1:
            print(result)
            forwarding(last=2)


try:
    spreading()
except TypeError as error:
    print(error)
