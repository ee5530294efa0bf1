# Variables that inner functions share come after the others, by name. A frame lets go of them first.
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
