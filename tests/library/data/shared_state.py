"""The state that is copied or pickled is the object's `__dict__` itself, which other things may hold too."""

import copy
import pickle


class Plain:
    pass


class Slotted(Plain):
    __slots__ = ("slot",)


def record(kind=Plain):
    made = kind()
    made.items = [1]
    return made


def dict_then_owner():
    made = record()
    return [made.__dict__, made]


def two_owners():
    first, second = record(), Plain()
    second.__dict__ = first.__dict__
    return [first, second]


for duplicate in (copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
    attributes, owner = duplicate(dict_then_owner())
    print(attributes["items"] is owner.items, attributes is owner.__dict__)
    owner, attributes = duplicate(dict_then_owner()[::-1])
    print(attributes["items"] is owner.items, attributes is owner.__dict__)
    first, second = duplicate(two_owners())
    print(first.items is second.items, first.__dict__ is second.__dict__)
print(pickle.dumps(two_owners(), 2))

plain = record()
del plain.__getstate__()["items"]
print(vars(plain), plain.__getstate__())
slotted = record(Slotted)
slotted.slot = 2
print(slotted.__getstate__(), slotted.__getstate__()[0] is slotted.__dict__)
