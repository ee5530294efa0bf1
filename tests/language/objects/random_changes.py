# Random changes to classes and instances, between reads at sites that stay warm. A checksum records all that is read.
import zlib

seed = 7


def pick(choices):
    global seed
    seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
    return choices[(seed >> 33) % len(choices)]


class Getter:
    def __get__(self, instance, owner):
        return "getter"


class Setter(Getter):
    def __set__(self, instance, value):
        log.append("set")


class Meta(type):
    pass


class A(metaclass=Meta):
    pass


class B(A):
    def above(self):
        return super().x


class C(A):
    pass


class D(B, C):
    pass


class E(C, dict):
    pass


class F(metaclass=Meta):
    __slots__ = ("x", "__dict__")


class G(F):
    pass


classes = [A, B, C, D, E, F, G]
objects = [kind() for kind in classes * 2]
dicts, log = [], []


def value(step):
    kinds = [step] * 6 + [lambda *_: step, staticmethod(lambda: step), classmethod(lambda cls: cls.__name__)]
    return pick(kinds + [property(lambda self: -step), Getter(), Setter()])


def store_x(target, new):
    target.x = new


def store_y(target, new):
    target.y = new


def change(step):
    item, name = pick(objects), pick("xyzw")
    match pick(range(16)):
        case 0 | 1 | 2:
            pick([store_x, store_y])(pick(classes), value(step))
        case 3 | 4 | 5:
            pick([store_x, store_y])(item, step)
        case 6:
            setattr(item, name, step)
        case 7 | 8:
            delattr(pick([item, pick(classes[:5]), Meta]), name)
        case 9:
            dicts.append(vars(item))
        case 10:
            dicts.pop()[name] = step
        case 11:
            item.__class__ = pick(classes)
        case 12:
            objects[pick(range(len(objects)))] = pick(classes)()
        case 13:
            setattr(Meta, name, pick([step, step, step, lambda cls: step, property(lambda cls: "meta")]))
        case 14:
            D.__bases__ = pick([(B, C), (C, B), (C,)])
        case 15:
            kind = pick(classes)
            if "__getattr__" in vars(kind):
                del kind.__getattr__
            else:
                kind.__getattr__ = lambda self, name: name


readers = [lambda o: o.x, lambda o: o.y, lambda o: o.z, lambda o: o.y(), lambda o: type(o).x, lambda o: type(o).y()]
readers.append(B.above)
checksum = 0
for step in range(1200):
    try:
        change(step)
    except (AttributeError, TypeError, IndexError) as error:
        log.append(type(error).__name__)
    for item in (pick(objects), pick(objects), objects[3]):
        for read in readers:
            try:
                found = read(item)
                log.append(str(found) if isinstance(found, (int, str)) else type(found).__name__)
            except (AttributeError, TypeError) as error:
                log.append(type(error).__name__)
    checksum = zlib.crc32(" ".join(log).encode(), checksum)
    log.clear()
    if step % 200 == 199:
        print(step, checksum)
