# Variables that inner functions share come after the others, by name. A frame lets go of them first.
import sys


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("gone", self.name)


def mixed(shared_parameter):
    zebra = Noisy("zebra")
    plain = Noisy("plain")
    apple = Noisy("apple")
    last = Noisy("last")
    print(len((lambda: (zebra, apple, shared_parameter))()), list(locals()))


mixed(Noisy("parameter"))
print(mixed.__code__.co_varnames, mixed.__code__.co_cellvars)


def hidden_by_comprehensions():
    shared = 5

    def inner():
        print(shared, [locals()["shared"] for shared in range(2)])
        print([sys._getframe().f_locals["shared"] for shared in range(2)], locals())

    print([sys._getframe().f_locals["shared"] for shared in range(2)], [locals()["shared"] for shared in range(2)])
    print([(lambda: shared, sys._getframe().f_locals["shared"])[1] for shared in range(2)])
    print([[locals()["shared"] for shared in "ab"] + [locals()["shared"]] for shared in range(2)], locals()["shared"])
    inner()


hidden_by_comprehensions()
