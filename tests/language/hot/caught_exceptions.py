# Compiled code catches these without making them. In a late round each handler looks, and must find them whole.
import sys

ROUNDS = 6000


def describe(error):
    places = []
    link = error.__traceback__
    while link:
        frame = link.tb_frame
        names = {name: value for name, value in frame.f_locals.items() if isinstance(value, (int, float, tuple))}
        places.append((frame.f_code.co_name, link.tb_lineno, frame.f_back.f_code.co_name, names))
        link = link.tb_next
    print(repr(error), repr(error.__context__), places)


def missing_key():
    table, misses = {0: 1, 2: 1}, 0
    for i in range(ROUNDS):
        try:
            table[i % 4]
        except (IndexError, KeyError):
            misses += 1
            if i == ROUNDS - 3:
                describe(sys.exception())
    return misses, sys.exception()


def innermost(n, scale):
    pair = (n, scale * 2)
    if n % 3 == 0:
        raise ValueError(n, pair)
    return n


def middle(n):
    half = n / 2
    return [half, innermost(n + 1, half)][1]


def from_calls():
    total = 0
    for i in range(ROUNDS):
        try:
            total += middle(i)
        except KeyError:
            print("never")
        except ValueError as error:
            total -= 1
            if i == ROUNDS - 4:
                describe(error)
    return total


def lookup(thing, name, is_curious):
    try:
        return getattr(thing, name)
    except AttributeError:
        if is_curious:
            error = sys.exception()
            print(error, error.name, error.obj)
        return 0


def attributes():
    return sum(lookup(i, "real" if i % 2 else "unreal", i == ROUNDS - 2) for i in range(ROUNDS))


def from_native_code():
    bad = 0
    for text in ["1", "x"] * ROUNDS + ["last"]:
        try:
            int(text)
        except ValueError:
            bad += 1
            if text == "last":
                raise


class Refusal(Exception):
    def __init__(self, code):
        self.code = code


KEPT = Refusal(0)


def give(is_kept):
    return KEPT if is_kept else Refusal(1)


def held_elsewhere():
    for i in range(ROUNDS):
        try:
            raise give(i > ROUNDS - 3)
        except Refusal:
            pass
    return KEPT.__traceback__.tb_lineno, KEPT.__traceback__.tb_next.tb_next


def returned(table, key):
    try:
        return table[key]
    except KeyError as error:
        return error


def escapes():
    return {type(returned({1: 2}, i % 2)).__name__ for i in range(ROUNDS)} == {"int", "KeyError"}


class Witness:
    def __del__(self):
        print("freed while handling", repr(sys.exception()))


def finalizer_in_handler(items):
    for i in range(len(items)):
        try:
            raise StopIteration
        except StopIteration:
            items[i] = None


def holds_until_handled(item):
    raise LookupError


def lifetime(items):
    count = 0
    while items:
        try:
            holds_until_handled(items.pop())
        except LookupError:
            count += 1
    return count


class Named:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        if self.name:
            print("freed", self.name)


def raises_with(variable, arguments):
    raise ValueError(arguments.pop())


def order_of_release():
    variables, arguments = ([Named(name)] + [Named("") for _ in range(ROUNDS)] for name in ("variable", "argument"))
    while variables:
        try:
            raises_with(variables.pop(), arguments)
        except ValueError:
            pass


class Introspective(Exception):
    lines = set()

    def __del__(self):
        self.lines.add(self.__traceback__ and self.__traceback__.tb_lineno)


def own_finalizer():
    for _ in range(ROUNDS):
        try:
            raise Introspective()
        except Introspective:
            pass
    return Introspective.lines


def second_error(divisors):
    for divisor in divisors:
        try:
            {}[divisor]
        except KeyError:
            divisor = 1 // divisor


def in_generator(table):
    for i in range(ROUNDS):
        try:
            yield table[i % 2]
        except KeyError:
            pass


def changing_bases():
    class Old(Exception): ...
    class New(Exception): ...
    class Error(Old): ...
    counts = [0, 0]
    for i in range(ROUNDS):
        try:
            raise Error(i)
        except Old:
            counts[0] += 1
        except New:
            counts[1] += 1
        if i == ROUNDS - 10:
            Error.__bases__ = (New,)
    return counts


def main():
    print(missing_key())
    try:
        raise OSError("outer")
    except OSError:
        print(missing_key(), from_calls())
    print(attributes(), held_elsewhere(), escapes())
    finalizer_in_handler([[] for _ in range(ROUNDS)] + [Witness(), []])
    print(lifetime([[], Witness()] + [[] for _ in range(ROUNDS)]))
    order_of_release()
    for failing in from_native_code, lambda: second_error([1] * ROUNDS + [0]):
        try:
            failing()
        except Exception as error:
            describe(error)
    print(sum(in_generator({0: 1})), changing_bases(), own_finalizer())


main()
