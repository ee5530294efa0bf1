import copy
import json
import time
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple


class Node:
    def __init__(self, value):
        self.value = value
        self.links = []


class Slotted:
    __slots__ = ("items",)


class Custom:
    def __init__(self, owner):
        self.owner = owner

    def __deepcopy__(self, memo):
        return Custom(copy.deepcopy(self.owner[0], memo))


class Stateful:
    def __getstate__(self):
        return [1]

    def __setstate__(self, state):
        self.restored = state


shared = [1]
clone = copy.deepcopy({"a": shared, "b": (shared, 2), "c": (1, "x")})
print(clone, clone["a"] is clone["b"][0], clone["a"] is shared)

node = Node(1)
node.links.append(node)
deep, shallow = copy.deepcopy(node), copy.copy(node)
print(deep.links[0] is deep, shallow.links is node.links, shallow is node)

looped = ([],)
looped[0].append(looped)
clone = copy.deepcopy(looped)
print(clone, clone[0][0] is clone, clone is looped)

# The hook asks for a list that was copied earlier, and that only its parent holds.
parent = [[5]]
parent.append(Custom(parent))
clone = copy.deepcopy(parent)
print(clone[1].owner is clone[0], clone[0] is parent[0])

slotted = Slotted()
slotted.items = [2]
print(copy.deepcopy(slotted).items, copy.copy(Stateful()).restored)
Pair = namedtuple("Pair", "left right")
for value in (Counter("aab"), OrderedDict(a=[1]), defaultdict(list, a=[1]), deque([[1]], 3), Pair([1], 2), {1}, KeyError([1])):
    print(repr(copy.copy(value)), repr(copy.deepcopy(value)), copy.deepcopy(value) is value)
print(copy.replace(Pair(1, 2), right=5))


class Keyed:
    def __new__(cls, *, items):
        print("made with", items)
        return super().__new__(cls)

    def __getnewargs_ex__(self):
        return (), {"items": [1]}


class Forwarding:
    def __init__(self):
        self.target = 1

    def __getattr__(self, name):
        print("asked for", name)
        raise AttributeError(name)


for value in (Keyed(items=0), Forwarding(), json.JSONDecodeError("bad", "x", 0)):
    print(type(copy.copy(value)).__name__, type(copy.deepcopy(value)).__name__)


class Restored(Slotted):
    def __setstate__(self, state):
        print("state", state)


restored = Restored()
restored.items = [1]
copy.copy(restored)
restored.extra = 2
copy.deepcopy(restored)
print(copy.deepcopy(time.gmtime(0)).tm_gmtoff)
